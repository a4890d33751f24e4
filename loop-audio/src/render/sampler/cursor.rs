use std::{ops::Range, sync::Arc};

use super::context::Playback;
use crate::{
    dsp::{Chunk, Playhead, Resampler, StereoBlock},
    link::{Feed, Feeds},
    prepared::Stream,
};

/// Whether a voice has the chunks that it is about to need. Of several, the greatest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChunkStatus {
    Ready,
    /// A read failed, so they will never come.
    Failed,
    /// They are on their way.
    Pending,
}

/// The chunk of a stream that a voice is in.
pub(super) struct Cursor {
    stream: Arc<Stream>,
    number: usize,
    feed: Option<Box<Feed>>,
    /// Whether the voice is fading for want of chunks, and so needs no more.
    pub starved: bool,
}

impl Cursor {
    pub fn new(stream: &Arc<Stream>) -> Self {
        Self { stream: Arc::clone(stream), number: 0, feed: None, starved: false }
    }

    /// A playhead on the stream's first frame.
    pub fn playhead(&self, pitch: f64, playback: &Playback) -> Playhead {
        playback.resampler.chunk_playhead(&self.stream.head[0], pitch, playback.horizon())
    }

    /// Asks for a feed if it has none, and says whether the next `frames` can be played.
    pub fn chunk_status(
        &mut self,
        playhead: &Playhead,
        frames: usize,
        rate: f32,
        feeds: &mut Feeds,
    ) -> ChunkStatus {
        if self.starved {
            return ChunkStatus::Ready;
        }
        if self.feed.is_none() {
            self.feed = feeds.open(&self.stream, playhead.speed() * f64::from(rate));
        }
        // In this order, a feed that has stopped is seen with all that it ever sent.
        let stopped = self.feed.as_ref().is_some_and(|feed| feed.has_stopped());
        let fed = self.feed.as_ref().map_or(0, |feed| feed.len());
        let needed = (self.number + playhead.chunks_read(frames)).min(self.stream.chunks());
        match self.number.max(self.stream.head.len()) + fed >= needed {
            true => ChunkStatus::Ready,
            false if stopped => ChunkStatus::Failed,
            false => ChunkStatus::Pending,
        }
    }

    /// Adds the next frames to `out`, without moving on.
    pub fn play(
        &self,
        playhead: Playhead,
        gains: Range<[f32; 2]>,
        frames: Range<usize>,
        resampler: &mut Resampler,
        out: &mut StereoBlock,
    ) {
        for chunk in self.chunks().take(playhead.chunks_read(frames.len())).enumerate() {
            resampler.play_chunk(chunk, playhead, gains.clone(), frames.clone(), out);
        }
    }

    pub fn advance(&mut self, playhead: &mut Playhead, frames: usize) {
        for _ in 0..playhead.advance_in_chunks(frames) {
            if let Some(feed) = &mut self.feed
                && self.number >= self.stream.head.len()
            {
                feed.pass();
            }
            self.number += 1;
        }
    }

    pub fn has_finished(&self, playhead: &Playhead) -> bool {
        self.stream.length().is_some_and(|frames| playhead.has_passed(self.number, frames))
    }

    /// The greatest level in the rest of the head, or else in this chunk. Later chunks are left
    /// out, since which of them have arrived is a matter of timing.
    pub fn peak_ahead(&self) -> f32 {
        let certain = self.stream.head.len().saturating_sub(self.number).max(1);
        self.chunks().take(certain).map(Chunk::peak).fold(0.0, f32::max)
    }

    pub fn close(&mut self, feeds: &mut Feeds) {
        self.feed.take().into_iter().for_each(|feed| feeds.close(feed));
    }

    /// This chunk, and the later ones that are at hand.
    fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        let head = self.stream.head.get(self.number..).unwrap_or_default();
        head.iter().chain(self.feed.iter().flat_map(|feed| feed.chunks()))
    }
}
