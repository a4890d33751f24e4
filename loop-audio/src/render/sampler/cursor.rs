use std::{ops::Range, sync::Arc};

use super::context::Playback;
use crate::{
    dsp::{Chunk, Playhead, Resampler, StereoBlock},
    link::{Feed, Feeds},
    prepared::Stream,
};

/// The availability of the chunks that a voice is about to need. The variants are ordered so that
/// the status of several voices is the maximum of theirs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChunkStatus {
    Ready,
    /// A read failed, so the chunks will never arrive.
    Failed,
    /// The chunks are still being read.
    Pending,
}

/// A voice's current chunk in a stream, and its feed of later chunks.
pub(super) struct Cursor {
    stream: Arc<Stream>,
    number: usize,
    feed: Option<Box<Feed>>,
    /// True if the voice is fading out because its chunks were late. It then needs no more.
    pub starved: bool,
}

impl Cursor {
    pub fn new(stream: &Arc<Stream>) -> Self {
        Self { stream: Arc::clone(stream), number: 0, feed: None, starved: false }
    }

    /// Returns a playhead on the stream's first frame.
    pub fn playhead(&self, pitch: f64, playback: &Playback) -> Playhead {
        playback.resampler.chunk_playhead(&self.stream.head[0], pitch, playback.horizon())
    }

    /// Opens a feed if the cursor has none, and returns whether the next `frames` can be played.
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
        // Check for a stop before counting, so that the count includes a stopped feed's last chunk.
        let stopped = self.feed.as_ref().is_some_and(|feed| feed.has_stopped());
        let fed = self.feed.as_ref().map_or(0, |feed| feed.len());
        let needed = (self.number + playhead.chunks_read(frames)).min(self.stream.chunks());
        match self.number.max(self.stream.head.len()) + fed >= needed {
            true => ChunkStatus::Ready,
            false if stopped => ChunkStatus::Failed,
            false => ChunkStatus::Pending,
        }
    }

    /// Adds the next frames to `out`, without advancing.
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
                feed.discard_first();
            }
            self.number += 1;
        }
    }

    pub fn has_finished(&self, playhead: &Playhead) -> bool {
        self.stream.length().is_some_and(|frames| playhead.has_passed(self.number, frames))
    }

    /// Returns the peak level of the rest of the head, or of the current chunk once the head is
    /// over. Later chunks are ignored, because their arrival depends on thread timing.
    pub fn peak_ahead(&self) -> f32 {
        let certain = self.stream.head.len().saturating_sub(self.number).max(1);
        self.chunks().take(certain).map(Chunk::peak).fold(0.0, f32::max)
    }

    pub fn close(&mut self, feeds: &mut Feeds) {
        self.feed.take().into_iter().for_each(|feed| feeds.close(feed));
    }

    /// Returns the current chunk, and the later chunks that are in memory.
    fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        let head = self.stream.head.get(self.number..).unwrap_or_default();
        head.iter().chain(self.feed.iter().flat_map(|feed| feed.chunks()))
    }
}
