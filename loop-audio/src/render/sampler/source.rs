use std::{ops::Range, sync::Arc};

use super::{
    context::Playback,
    cursor::{ChunkStatus, Cursor},
};
use crate::{
    dsp::{BLOCK, ExactWave, Kernel, Resampler, Row, Task, WeightBatch, Weights},
    prepared::Sound,
};

/// A voice's sample, with its playback position and speed.
pub(super) enum Source {
    Wave(Cursor),
    Exact { wave: Arc<ExactWave>, position: f64, step: f64 },
}

impl Source {
    /// Starts on the first frame of a sound, to play it at `pitch` times its own frequency. That
    /// pitch decides which copy of the sample plays, until a bend changes it.
    #[inline(always)]
    pub fn new(sound: &Sound, pitch: f64, playback: &Playback) -> Self {
        match sound {
            Sound::Waves(waves) => Self::Wave(Cursor::new(waves, pitch, &playback.resampler)),
            Sound::Exact(wave) => Self::Exact {
                wave: Arc::clone(wave),
                position: 0.0,
                step: wave.step(pitch, playback.rate),
            },
        }
    }

    /// Returns the frame of the sample that is playing, in any pass of its loop.
    pub fn frame(&self) -> f64 {
        match self {
            Self::Wave(cursor) => cursor.frame(),
            Self::Exact { wave, position, .. } => wave.leave_loop(*position),
        }
    }

    /// Moves a source that has just been made to a frame of its sample.
    pub fn seek(&mut self, frame: f64) {
        match self {
            Self::Wave(cursor) => cursor.seek(frame),
            Self::Exact { wave, position, .. } => *position = wave.wrapped(frame),
        }
    }

    /// Returns the frames of output until the sound ends, which are infinite if it loops.
    pub fn frames_left(&self) -> f64 {
        match self {
            Self::Wave(cursor) => cursor.frames_left(),
            Self::Exact { wave, .. } if wave.loops() => f64::INFINITY,
            Self::Exact { wave, position, step } => (wave.frames() as f64 - position) / step,
        }
    }

    /// Moves on by any number of frames of output.
    pub fn skip(&mut self, frames: f64) {
        match self {
            Self::Wave(cursor) => cursor.skip(frames),
            Self::Exact { wave, position, step } => {
                *position = wave.wrapped(*position + frames * *step)
            }
        }
    }

    /// Asks for the chunks that the source would need after a [`skip`](Self::skip), and returns
    /// whether they are there.
    pub fn chunk_status_after(self, frames: f64, playback: &mut Playback) -> ChunkStatus {
        match self {
            Self::Wave(cursor) => cursor.chunk_status_after(frames, playback),
            Self::Exact { .. } => ChunkStatus::Ready,
        }
    }

    /// Adapts to a new output rate. The pitch must be set afterwards.
    pub fn set_rate(&mut self, playback: &Playback) {
        if let Self::Wave(cursor) = self {
            cursor.set_rate(&playback.resampler);
        }
    }

    /// Continues from the same position at another pitch.
    #[inline(always)]
    pub fn set_pitch(&mut self, pitch: f64, playback: &Playback) {
        match self {
            Self::Wave(cursor) => cursor.set_pitch(pitch),
            Self::Exact { wave, step, .. } => *step = wave.step(pitch, playback.rate),
        }
    }

    /// Changes to the copy of the sample that suits a bent pitch.
    #[inline(always)]
    pub fn follow_bend(&mut self, playback: &Playback) {
        if let Self::Wave(cursor) = self {
            cursor.follow_bend(&playback.resampler);
        }
    }

    /// Overwrites `frames` of one row for each channel with the next frames, and advances past
    /// them. The rest of each row is silent.
    #[inline(always)]
    pub fn read(
        &mut self,
        kernel: impl Kernel,
        frames: Range<usize>,
        resampler: &mut Resampler,
        weights: Option<&Weights>,
        rows: &mut [Row],
    ) {
        match self {
            Self::Wave(cursor) => {
                cursor.read(kernel, resampler, weights, rows);
                cursor.advance(frames.len());
            }
            Self::Exact { wave, position, step } => {
                kernel.run(ReadExact(wave, (*position, *step), rows));
                *position = wave.wrapped(*position + frames.len() as f64 * *step);
            }
        }
        if frames != (0..BLOCK) {
            for row in rows {
                row.copy_within(..frames.len(), frames.start);
                row[..frames.start].fill(0.0);
                row[frames.end..].fill(0.0);
            }
        }
    }

    /// Starts on the work for the next [`read`](Self::read), as a batch's `voice`.
    #[inline(always)]
    pub fn prepare<const N: usize>(
        &self,
        kernel: impl Kernel,
        batch: &mut WeightBatch<N>,
        voice: usize,
    ) {
        if let Self::Wave(cursor) = self {
            cursor.prepare(kernel, batch, voice);
        }
    }

    #[inline(always)]
    pub fn has_finished(&self) -> bool {
        match self {
            Self::Wave(cursor) => cursor.has_finished(),
            Self::Exact { wave, position, step } => wave.has_finished(*position, *step),
        }
    }

    /// Returns the peak level of the rest of the sound.
    pub fn peak_ahead(&self) -> f32 {
        match self {
            Self::Wave(cursor) => cursor.peak_ahead(),
            Self::Exact { wave, .. } => wave.peak(),
        }
    }

    /// Keeps a stream's chunks coming, and returns whether it has those that the next block needs.
    #[inline(always)]
    pub fn chunk_status(&mut self, playback: &mut Playback) -> ChunkStatus {
        if let Self::Wave(cursor) = self {
            cursor.chunk_status(playback)
        } else {
            ChunkStatus::Ready
        }
    }

    /// Marks a stream as starved, so that it stops waiting for more chunks.
    pub fn starve(&mut self) {
        if let Self::Wave(cursor) = self {
            cursor.starved = true;
        }
    }
}

/// The reading of a block in high quality. As a task of its own, it adds nothing to the usual path.
struct ReadExact<'a>(&'a ExactWave, (f64, f64), &'a mut [Row]);

impl Task for ReadExact<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self(wave, (position, step), rows) = self;
        wave.read(kernel, position, step, rows);
    }
}
