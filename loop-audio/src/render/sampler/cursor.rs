use std::{ops::Range, sync::Arc};

use super::context::Playback;
use crate::{
    dsp::{
        BLOCK, Band, Chunk, HalfBand, Kernel, MAX_SHUFFLED_STEP, POINT, Resampler, Row, Task,
        WeightBatch, Weights,
    },
    prepared::{MARK_INTERVAL, SECONDS_AHEAD, SlotState, Wave},
};

/// The greatest step, which is seven octaves above the pitches that a wave is made for. It keeps a
/// note's first two blocks within the shortest head.
const MAX_STEP: i64 = 256 * POINT;
/// The furthest that a voice looks ahead, in chunks, beyond what its next block and a fade need.
const MAX_CHUNKS_AHEAD: i64 = 16;

/// A bend goes this far below a copy's range, which is a semitone, before it changes to a wider
/// one. A vibrato then does not change copies on every swing.
const COPY_MARGIN: f64 = 0.944;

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

/// A voice's place in a wave, and its speed.
///
/// The fields that every block reads come first, so that they share a cache line.
#[repr(C)]
pub(super) struct Cursor {
    chunk: Chunk,
    /// The position, counted from the start of `chunk`.
    position: i64,
    step: i64,
    /// The position at which the chunk or the wave ends.
    limit: i64,
    /// The greatest step at which a block can be read straight from `chunk`.
    max_direct_step: i64,
    /// The frame of output on which the cursor must next look ahead in a stream.
    next_look: u64,
    has_finished: bool,
    /// True if the voice is fading out because a read was late or failed. It then waits no more.
    pub starved: bool,
    /// The step for a pitch of 1.
    unit_step: f64,
    /// The greatest step that the last look ahead allowed for.
    max_looked_step: i64,
    /// The greatest step that needs no half-band filter.
    max_clean_step: i64,
    /// The position in the wave at which `chunk` starts.
    origin: i64,
    /// The steps within which a bend need not look for another copy.
    copy_steps: Range<i64>,
    /// The index in `waves` of the copy that plays.
    copy: usize,
    waves: Arc<[Arc<Wave>]>,
}

impl Cursor {
    /// Starts on the first frame of the wave that suits `pitch`.
    #[inline(always)]
    pub fn new(waves: &Arc<[Arc<Wave>]>, pitch: f64, resampler: &Resampler) -> Self {
        let bands = waves.iter().map(|wave| wave.layout.band);
        let copy = Band::choose(bands, resampler.output, pitch);
        let wave = &waves[copy];
        let mut cursor = Self {
            chunk: wave.first_chunk().clone(),
            position: wave.layout.position_of(0.0),
            step: 0,
            limit: wave.layout.span.min(wave.layout.end),
            max_direct_step: 0,
            next_look: u64::MAX,
            has_finished: false,
            starved: false,
            unit_step: 0.0,
            max_looked_step: if wave.stream.is_some() { 0 } else { i64::MAX },
            max_clean_step: 0,
            origin: 0,
            copy_steps: 0..0,
            copy,
            waves: Arc::clone(waves),
        };
        cursor.set_rate(resampler);
        cursor.set_pitch(pitch);
        cursor
    }

    /// Returns the copy of the sample that plays.
    #[inline(always)]
    fn wave(&self) -> &Arc<Wave> {
        &self.waves[self.copy]
    }

    /// Adapts to the resampler's output rate. The pitch must be set afterwards.
    #[inline(always)]
    pub fn set_rate(&mut self, Resampler { output, .. }: &Resampler) {
        let band = self.wave().layout.band;
        self.unit_step = band.rate() / output.rate * POINT as f64;
        self.max_clean_step = (band.highest_clean_pitch(*output) * self.unit_step) as i64;
        self.max_direct_step = self.max_clean_step.min(MAX_SHUFFLED_STEP);
        self.copy_steps = 0..0;
    }

    #[inline(always)]
    pub fn set_pitch(&mut self, pitch: f64) {
        self.step = ((pitch * self.unit_step) as i64).clamp(1, MAX_STEP);
        if self.step > self.max_looked_step {
            self.next_look = 0;
        }
    }

    /// Moves to the copy that suits the pitch, once a bend has left this one's range.
    #[inline(always)]
    pub fn follow_bend(&mut self, resampler: &Resampler) {
        if !self.copy_steps.contains(&self.step) {
            self.choose_copy(resampler);
        }
    }

    #[inline(never)]
    fn choose_copy(&mut self, resampler: &Resampler) {
        if self.has_finished || self.waves.iter().any(|wave| wave.can_stream) {
            self.copy_steps = 0..i64::MAX;
            return;
        }
        let pitch = self.step as f64 / self.unit_step;
        let lowest_pitch = |it: &Self| match it.copy {
            0 => 0.0,
            copy => it.waves[copy].layout.band.lowest_pitch(resampler.output) * COPY_MARGIN,
        };
        if self.step > self.max_direct_step || pitch < lowest_pitch(self) {
            let mut other = Self::new(&self.waves, pitch, resampler);
            if other.copy != self.copy {
                other.seek(self.frame());
                *self = other;
            }
        }
        // A pitch that no copy suits is looked at again once it has moved on a little.
        let [below, above] = [0.99, 1.01].map(|it| (self.step as f64 * it) as i64);
        let lowest = (lowest_pitch(self) * self.unit_step) as i64;
        let highest = if self.step > self.max_direct_step { above } else { self.max_direct_step };
        self.copy_steps = if self.step < lowest { below } else { lowest }..highest + 1;
    }

    /// Returns the frame of the sample that is playing.
    pub fn frame(&self) -> f64 {
        self.wave().layout.frame_at(self.origin + self.position)
    }

    /// Moves to a frame of the sample. In a stream, it must be near the start.
    pub fn seek(&mut self, frame: f64) {
        self.position = self.wave().layout.position_of(frame) - self.origin;
        self.advance(0);
    }

    /// Returns the frames of output until the wave ends, which are infinite if it loops.
    pub fn frames_left(&self) -> f64 {
        let layout = &self.wave().layout;
        let points = (layout.end - self.origin - self.position) as f64;
        layout.period.map_or(points / self.step as f64, |_| f64::INFINITY)
    }

    /// Moves on by any number of frames of output. In a stream, the chunk there must be in memory.
    pub fn skip(&mut self, frames: f64) {
        self.position = self.position_after(frames) - self.origin;
        self.advance(0);
    }

    /// Does what [`chunk_status`](Self::chunk_status) would do after a [`skip`](Self::skip).
    pub fn chunk_status_after(mut self, frames: f64, playback: &mut Playback) -> ChunkStatus {
        self.position = self.position_after(frames) - self.origin;
        self.chunk_status(playback)
    }

    fn position_after(&self, frames: f64) -> i64 {
        let layout = &self.wave().layout;
        // After days of a loop, the distance no longer fits in an integer.
        let past_end =
            (self.origin + self.position - layout.end) as f64 + frames * self.step as f64;
        let past_end = layout
            .period
            .map_or(past_end.min(0.0), |period| past_end.min(past_end % period as f64));
        layout.wrap(layout.end + past_end as i64)
    }

    /// Overwrites one row for each of the wave's channels with the next block, without advancing.
    #[inline(always)]
    pub fn read(
        &self,
        kernel: impl Kernel,
        resampler: &mut Resampler,
        weights: Option<&Weights>,
        rows: &mut [Row],
    ) {
        if self.step <= self.max_direct_step {
            resampler.read(kernel, &self.chunk, (self.position, self.step), weights, rows);
        } else {
            kernel.run(ReadHigh { cursor: self, resampler, rows });
        }
    }

    /// Reads a block and advances past it, as long as the cursor needs no other work before the
    /// next block, which starts on `frame`. Otherwise does nothing and returns false.
    #[inline(always)]
    pub fn read_uneventful_block(
        &mut self,
        kernel: impl Kernel,
        frame: u64,
        resampler: &mut Resampler,
        weights: Option<&Weights>,
        rows: &mut [Row],
    ) -> bool {
        let next = self.position + self.step * BLOCK as i64;
        let is_uneventful =
            next < self.limit && self.step <= self.max_direct_step && frame < self.next_look;
        if is_uneventful {
            let position = std::mem::replace(&mut self.position, next);
            resampler.read(kernel, &self.chunk, (position, self.step), weights, rows);
        }
        is_uneventful
    }

    /// Prefetches the next block's points, and adds the cursor to a batch as its `voice`.
    #[inline(always)]
    pub fn prepare<const N: usize>(
        &self,
        kernel: impl Kernel,
        batch: &mut WeightBatch<N>,
        voice: usize,
    ) {
        batch.add(kernel, voice, (self.position, self.step));
        self.chunk.prefetch((self.position >> 32) as usize);
    }

    #[inline(always)]
    pub fn advance(&mut self, frames: usize) {
        self.position += self.step * frames as i64;
        if self.position >= self.limit {
            self.enter_next_chunk();
        }
    }

    #[inline(never)]
    fn enter_next_chunk(&mut self) {
        let layout = &self.waves[self.copy].layout;
        let position = layout.wrap(self.origin + self.position);
        if !(self.origin..self.origin + self.limit).contains(&position) {
            let number = position / layout.span;
            let chunk =
                (position < layout.end).then(|| self.wave().chunk(number as usize)).flatten();
            let Some(chunk) = chunk else {
                (self.position, self.has_finished) = (self.limit, true);
                return;
            };
            (self.chunk, self.origin) = (chunk, number * layout.span);
            self.limit = layout.span.min(layout.end - self.origin);
        }
        self.position = position - self.origin;
    }

    #[inline(always)]
    pub fn has_finished(&self) -> bool {
        self.has_finished
    }

    /// Returns an estimate of the peak level from here on. It does not depend on which chunks are
    /// in memory.
    pub fn peak_ahead(&self) -> f32 {
        let position = self.origin + self.position;
        let here = if self.wave().is_in_head(position) { 0.0 } else { self.chunk.peak() };
        self.wave().peak_from(position).max(here)
    }

    /// Keeps a stream's next chunks coming, and returns whether the next block can be played. Call
    /// it between blocks.
    #[inline(always)]
    pub fn chunk_status(&mut self, playback: &mut Playback) -> ChunkStatus {
        if playback.frame < self.next_look { ChunkStatus::Ready } else { self.look_ahead(playback) }
    }

    /// Marks the chunks that the voice will soon play, and asks for those that are missing.
    #[inline(never)]
    fn look_ahead(&mut self, playback: &mut Playback) -> ChunkStatus {
        let (layout, now, step) = (&self.wave().layout, playback.frame, self.step);
        let reach = if step > self.max_clean_step { HalfBand::MAX_REACH as i64 } else { 0 };
        let needed = (playback.horizon() as i64 + 2 * reach) * step;
        // The voice may speed up to twice this step before it has to look again.
        let until_next_look =
            (MARK_INTERVAL as i64 + 2 * HalfBand::MAX_REACH as i64) * 2 * step + 2 * needed;
        let ahead = (SECONDS_AHEAD * f64::from(playback.rate)) as i64 * step;
        let distance = ahead.max(until_next_look).min(needed + MAX_CHUNKS_AHEAD * layout.span);

        let (mut status, mut ready_for) = (ChunkStatus::Ready, distance);
        for (number, away) in
            layout.chunks_ahead(self.origin + self.position, reach * step, distance)
        {
            let state =
                playback.requester.want(self.wave(), number, now, now + (away / step) as u64);
            if state != SlotState::Ready {
                ready_for = ready_for.min(away);
                if away <= needed && !self.starved {
                    let has_failed = state == SlotState::Failed;
                    status = status.max(if has_failed {
                        ChunkStatus::Failed
                    } else {
                        ChunkStatus::Pending
                    });
                }
            }
        }
        // A bend that turns the filter on reads behind the voice, so it too needs another look.
        self.max_looked_step =
            if reach > 0 { 2 * step } else { (2 * step).min(self.max_clean_step) };
        // Look again before a voice at twice this step could run out of chunks.
        let frames = (ready_for / 2 - needed) / step - 2 * HalfBand::MAX_REACH as i64;
        self.next_look = now + frames.clamp(0, MARK_INTERVAL as i64 - BLOCK as i64) as u64;
        status
    }

    /// Reads frames from `position` on into the rows, from as many chunks as it takes.
    #[inline(always)]
    fn read_across_chunks(
        &self,
        (kernel, resampler): (impl Kernel, &mut Resampler),
        (position, step): (i64, i64),
        frames: usize,
        out: &mut [[f32; 4 * BLOCK]],
    ) {
        let (layout, rows) = (&self.wave().layout, &mut [[0.0; BLOCK]; 2][..out.len()]);
        let frames_in = |distance: i64| (distance as u64).div_ceil(step as u64) as usize;
        let mut done = if position < 0 { frames_in(-position) } else { 0 };
        while done < frames {
            let at = layout.wrap(position + done as i64 * step);
            let other;
            let (chunk, origin) = if (self.origin..self.origin + self.limit).contains(&at) {
                (&self.chunk, self.origin)
            } else {
                other = (at < layout.end).then(|| self.wave().chunk((at / layout.span) as usize));
                let Some(Some(chunk)) = &other else { break };
                (chunk, at - at % layout.span)
            };
            resampler.read_at_any_step(kernel, chunk, (at - origin, step), rows);
            let room = (origin + layout.span).min(layout.end) - at;
            let count = if step <= MAX_SHUFFLED_STEP { BLOCK } else { frames_in(room) };
            let count = count.min(BLOCK).min(frames - done);
            for (out, row) in out.iter_mut().zip(&*rows) {
                out[done..][..count].copy_from_slice(&row[..count]);
            }
            done += count;
        }
    }
}

/// The reading of a block at a pitch that is too high for its wave.
struct ReadHigh<'a> {
    cursor: &'a Cursor,
    resampler: &'a mut Resampler,
    rows: &'a mut [Row],
}

impl Task for ReadHigh<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { cursor, resampler, rows } = self;
        let (position, step) = (cursor.origin + cursor.position, cursor.step);
        let is_filtered = step > cursor.max_clean_step;
        let doubled = &mut [[0.0; 4 * BLOCK]; 2][..rows.len()];
        let start = position - HalfBand::MAX_REACH as i64 * step;
        let (run, count) =
            if is_filtered { ((start, step / 2), 4 * BLOCK) } else { ((position, step), BLOCK) };
        cursor.read_across_chunks((kernel, resampler), run, count, doubled);
        for (row, frames) in rows.iter_mut().zip(doubled) {
            if is_filtered {
                resampler.half_band.decimate(kernel, frames, row);
            } else {
                row.copy_from_slice(&frames[..BLOCK]);
            }
        }
    }
}
