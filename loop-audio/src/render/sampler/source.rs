use std::{ops::Range, sync::Arc};

use super::{
    context::Playback,
    cursor::{ChunkStatus, Cursor},
};
use crate::{
    dsp::{BLOCK, Chunk, ExactWave, Playhead, Resampler, Row, StereoBlock, Wave},
    prepared::Sound,
};

/// A voice's sample, with its playback position and speed.
pub(super) enum Source {
    Resident(Arc<Wave>, Playhead),
    Streamed(Cursor, Playhead),
    Exact { wave: Arc<ExactWave>, position: f64, step: f64 },
}

impl Source {
    /// Starts on the first frame of a sound, to play it at `pitch` times its own frequency.
    #[inline(always)]
    pub fn new(sound: &Sound, pitch: f64, playback: &Playback) -> Self {
        match sound {
            Sound::Resident(wave) => {
                Self::Resident(Arc::clone(wave), playback.resampler.playhead(wave, pitch))
            }
            Sound::Streamed(stream) => {
                let cursor = Cursor::new(stream);
                let playhead = cursor.playhead(pitch, playback);
                Self::Streamed(cursor, playhead)
            }
            Sound::Exact(wave) => Self::Exact {
                wave: Arc::clone(wave),
                position: 0.0,
                step: wave.step(pitch, playback.rate),
            },
        }
    }

    /// Starts `frames` frames into the sample. A stream skips one chunk at most, so that the rest
    /// of its head gives the first reads time to arrive.
    pub fn skip(&mut self, frames: usize) {
        match self {
            Self::Resident(_, playhead) => playhead.skip(frames),
            Self::Streamed(_, playhead) => playhead.skip(frames.min(Chunk::FRAMES)),
            Self::Exact { position, .. } => *position += frames as f64,
        }
        self.advance(0);
    }

    /// Continues from the same place in `unlooped`, which is the same sample without its loop.
    pub fn leave_loop(&mut self, unlooped: &Sound) {
        match (self, unlooped) {
            (Self::Resident(wave, playhead), Sound::Resident(whole)) => {
                playhead.leave_loop(wave);
                *wave = Arc::clone(whole);
            }
            (Self::Exact { wave, position, .. }, Sound::Exact(whole)) => {
                (*position, *wave) = (wave.leave_loop(*position), Arc::clone(whole));
            }
            _ => debug_assert!(false, "a loop that the release ends is never streamed"),
        }
    }

    /// Returns the gain that restores the sample's original level, as [`Sound::scale`] does.
    pub fn scale(&self) -> f32 {
        if let Self::Resident(wave, _) = self { wave.scale() } else { 1.0 }
    }

    /// Continues from the same position at another pitch, or at a new output rate.
    pub fn retune(&mut self, pitch: f64, playback: &Playback) {
        let resampler = &playback.resampler;
        match self {
            Self::Resident(wave, playhead) => {
                resampler.retune(playhead, resampler.playhead(wave, pitch));
            }
            Self::Streamed(cursor, playhead) => {
                resampler.retune(playhead, cursor.playhead(pitch, playback));
            }
            Self::Exact { wave, step, .. } => *step = wave.step(pitch, playback.rate),
        }
    }

    /// Works like [`retune`](Self::retune), for a pitch that changes in every block.
    #[inline(always)]
    pub fn bend(&mut self, pitch: f64, playback: &Playback) {
        match self {
            Self::Resident(wave, playhead) => playback.resampler.bend(playhead, wave, pitch),
            _ => self.retune(pitch, playback),
        }
    }

    /// Turns the half-band filter off. Call this before the output rate changes, because the
    /// position depends on the filter's length, which changes with the rate.
    pub fn before_rate_change(&mut self, playback: &Playback) {
        if let Self::Resident(_, playhead) | Self::Streamed(_, playhead) = self {
            playback.resampler.unfilter(playhead);
        }
    }

    /// Adds the next frames to `out`, without advancing.
    #[inline(always)]
    pub fn play(
        &self,
        gains: Range<[f32; 2]>,
        frames: Range<usize>,
        resampler: &mut Resampler,
        out: &mut StereoBlock,
    ) {
        match self {
            Self::Resident(wave, playhead) => resampler.play(wave, playhead, gains, frames, out),
            Self::Streamed(cursor, playhead) => {
                cursor.play(*playhead, gains, frames, resampler, out);
            }
            Self::Exact { wave, position, step } => wave.play(*position, *step, gains, frames, out),
        }
    }

    /// Overwrites one row for each channel with the next frames, at unit gain and without
    /// advancing. The rows are silent outside `frames`.
    #[inline(always)]
    pub fn fill(&self, frames: Range<usize>, resampler: &mut Resampler, rows: &mut [Row]) {
        match self {
            Self::Resident(wave, playhead) if frames == (0..BLOCK) => {
                resampler.fill(wave, playhead, rows)
            }
            _ => self.fill_through_a_block(frames, resampler, rows),
        }
    }

    #[inline(never)]
    fn fill_through_a_block(
        &self,
        frames: Range<usize>,
        resampler: &mut Resampler,
        rows: &mut [Row],
    ) {
        let mut block = StereoBlock::SILENT;
        self.play([1.0; 2]..[1.0; 2], frames, resampler, &mut block);
        for (row, channel) in rows.iter_mut().zip([&block.left, &block.right]) {
            row.as_flattened_mut().copy_from_slice(channel);
        }
    }

    #[inline(always)]
    pub fn advance(&mut self, frames: usize) {
        match self {
            Self::Resident(wave, playhead) => playhead.advance_in_wave(wave, frames),
            Self::Streamed(cursor, playhead) => cursor.advance(playhead, frames),
            Self::Exact { wave, position, step } => {
                *position = wave.wrapped(*position + frames as f64 * *step);
            }
        }
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        if let Self::Resident(wave, playhead) = self {
            playhead.prefetch(wave);
        }
    }

    #[inline]
    pub fn has_finished(&self) -> bool {
        match self {
            Self::Resident(wave, playhead) => playhead.has_finished(wave),
            Self::Streamed(cursor, playhead) => cursor.has_finished(playhead),
            Self::Exact { wave, position, .. } => wave.has_finished(*position),
        }
    }

    /// Returns the peak level of the rest of the sound, before [`Sound::scale`] is applied.
    pub fn peak_ahead(&self) -> f32 {
        match self {
            Self::Resident(wave, playhead) => playhead.peak_ahead(wave),
            Self::Streamed(cursor, _) => cursor.peak_ahead(),
            Self::Exact { wave, .. } => wave.peak(),
        }
    }

    pub fn is_streamed(&self) -> bool {
        matches!(self, Self::Streamed(..))
    }

    /// Returns whether the source has the chunks that the next block needs.
    pub fn chunk_status(&mut self, playback: &mut Playback) -> ChunkStatus {
        let Self::Streamed(cursor, playhead) = self else { return ChunkStatus::Ready };
        cursor.chunk_status(playhead, playback.horizon(), playback.rate, &mut playback.feeds)
    }

    /// Marks a stream as starved, so that it stops waiting for more chunks.
    pub fn starve(&mut self) {
        if let Self::Streamed(cursor, _) = self {
            cursor.starved = true;
        }
    }

    /// Sends a stream's feed back to the worker, because the audio thread must not free it. Call
    /// this before the source is dropped.
    pub fn close(&mut self, playback: &mut Playback) {
        if let Self::Streamed(cursor, _) = self {
            cursor.close(&mut playback.feeds);
        }
    }
}
