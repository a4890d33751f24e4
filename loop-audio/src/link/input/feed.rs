//! Converts the input to the output's rate and clock.

use std::{
    fmt,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use ringbuf::{
    HeapProd, HeapRb,
    traits::{Producer, Split},
};

use super::{
    FeedEnd, FeedState, InputBlock, OutputProgress, QUEUE_SECONDS,
    arrivals::{Arrival, Arrivals},
};
use crate::{
    dsp::{BLOCK, InstructionSet, Sinc, SincRead},
    link::{ClockSource, HostTime},
};

/// The frames of the input that are kept for the resampler. This covers a piece and the filter's
/// reach, even from 384 kHz down to 8 kHz.
const RECENT_FRAMES: usize = 16_384;
/// A long write is converted in pieces of this many frames.
const PIECE_FRAMES: usize = 1024;
/// Samples beyond this level are clipped.
const LOUDEST_SAMPLE: f32 = 16.0;
/// The time constant with which the resampler corrects its position. A slow correction keeps the
/// jitter of the arrivals out of the pitch.
const STEERING_SECONDS: f64 = 2.0;
/// The resampler never runs faster or slower by more than this share, which is 3.5 cents.
const MOST_STEERING: f64 = 0.002;
/// A greater error than this means that frames were lost, so the position jumps.
const LOST_SECONDS: f64 = 0.01;
/// While the first arrivals are measured, the position jumps to correct even this error.
const SETTLING_ERROR_SECONDS: f64 = 0.0003;
const SETTLING_SECONDS: f64 = 0.5;

/// Feeds audio from the game's own callback to an engine. Get one from
/// [`AudioInput::open`](crate::AudioInput::open), and drop it to close the input.
///
/// The feed converts the audio to the output's rate, and follows the output's clock however far the
/// two drift apart. Writing never allocates, locks or waits. A write may be up to a second late, as
/// after a long video frame, and no audio is lost.
pub struct InputFeed {
    blocks: HeapProd<InputBlock>,
    output: triple_buffer::Output<Option<OutputProgress>>,
    state: Arc<FeedState>,
    clock: Arc<dyn ClockSource>,
    rate: f64,
    channels: usize,
    /// The last frames of each channel, as a ring.
    recent: Box<[[f32; RECENT_FRAMES]]>,
    /// The number of frames that have been written.
    written: i64,
    arrivals: Arrivals,
    /// The place that the conversion has reached, once the output has run.
    cursor: Option<Cursor>,
    sinc: Sinc,
    instruction_set: InstructionSet,
}

#[derive(Clone, Copy)]
struct Cursor {
    /// The output's rate.
    rate: u32,
    /// The number of the first frame of the next block.
    next: i64,
    /// The place in the input that this frame is read from.
    position: f64,
    /// The share by which the input's clock has been found to run fast.
    drift: f64,
    /// The seconds that have been converted.
    age: f64,
}

impl InputFeed {
    pub(crate) fn connect(
        (rate, channels): (u32, usize),
        output_rate: u32,
        clock: Arc<dyn ClockSource>,
    ) -> (Self, FeedEnd) {
        let (blocks, blocks_out) =
            HeapRb::new(QUEUE_SECONDS * output_rate as usize / BLOCK).split();
        let (output_in, output) = triple_buffer::triple_buffer(&None);
        let feed = Self {
            blocks,
            output,
            state: Arc::default(),
            clock,
            rate: rate.into(),
            channels,
            recent: vec![[0.0; _]; channels].into(),
            written: 0,
            arrivals: Arrivals::default(),
            cursor: None,
            sinc: Sinc::new(),
            instruction_set: InstructionSet::best(),
        };
        (feed, FeedEnd { blocks: blocks_out, output: output_in, is_stereo: channels == 2 })
    }

    /// Adds interleaved frames, of which the last has only just been captured.
    pub fn write(&mut self, samples: &[f32]) {
        self.add(samples, None, None);
    }

    /// Adds interleaved frames that arrived at `now`. `latency` is the time from the capture of the
    /// first of them until `now`.
    pub fn write_timed(&mut self, samples: &[f32], now: impl Into<HostTime>, latency: Duration) {
        self.add(samples, Some(now.into()), Some(latency));
    }

    /// Closes the input because its device has failed. Unlike a drop, this ends a take of audio, and
    /// the input is [lost](crate::InputState::Lost) for this reason.
    pub fn fail(self, reason: &str) {
        let _ = self.state.problem.set(reason.into());
    }

    /// Returns the number of samples in a frame.
    pub fn channels(&self) -> usize {
        self.channels
    }

    pub(crate) fn state(&self) -> &Arc<FeedState> {
        &self.state
    }

    fn add(&mut self, samples: &[f32], now: Option<HostTime>, latency: Option<Duration>) {
        let frames = samples.len() / self.channels;
        let Some(output) = self.output.read().filter(|_| frames > 0) else { return };
        let origin = self.observe(frames, output, now, latency);
        for piece in samples[..frames * self.channels].chunks(PIECE_FRAMES * self.channels) {
            for frame in piece.chunks_exact(self.channels) {
                for (recent, &sample) in self.recent.iter_mut().zip(frame) {
                    let sample = if sample.is_nan() {
                        0.0
                    } else {
                        sample.clamp(-LOUDEST_SAMPLE, LOUDEST_SAMPLE)
                    };
                    recent[self.written as usize % RECENT_FRAMES] = sample;
                }
                self.written += 1;
            }
            while self.convert_block(origin, output.rate) {}
        }
    }

    /// Times a write. Returns the frame of the output on which the input's frame 0 falls.
    fn observe(
        &mut self,
        frames: usize,
        output: OutputProgress,
        now: Option<HostTime>,
        latency: Option<Duration>,
    ) -> f64 {
        if self.cursor.is_some_and(|cursor| cursor.rate != output.rate) {
            (self.cursor, self.arrivals) = Default::default();
        }
        let timed = output.clock.map(|clock| (clock, now.unwrap_or_else(|| self.clock.now())));
        let running =
            timed.filter(|(clock, now)| clock.standstill(*now, output.delivered).is_none());
        let now = running.map_or(output.delivered.0 as f64, |(clock, now)| clock.frame_at(now));

        let (rate, seconds) = (f64::from(output.rate), frames as f64 / self.rate);
        let origin = now - (self.written as f64 / self.rate + seconds) * rate;
        let age_of_last = latency.map_or(0.0, |it| (it.as_secs_f64() - seconds).max(0.0));
        let (captured, latest_origin) = (origin - age_of_last * rate, origin + seconds * rate);
        let best = self.arrivals.observe(now, rate, Arrival { origin, captured, latest_origin });

        let filter_seconds = Sinc::reach(self.rate / rate) / self.rate;
        self.state.latency.store((best.origin - best.captured) / rate, Ordering::Relaxed);
        self.state
            .lateness
            .store((best.latest_origin - best.origin) / rate + filter_seconds, Ordering::Relaxed);
        best.origin
    }

    /// Sends the next block, and returns false if its input has not all been written yet.
    fn convert_block(&mut self, origin: f64, rate: u32) -> bool {
        let (usual_step, block) = (self.rate / f64::from(rate), BLOCK as f64);
        let wanted = |next: i64| (next as f64 - origin) * usual_step;
        let block_at =
            |position: f64| ((origin + position / usual_step) / block).ceil() as i64 * BLOCK as i64;
        let cursor = self.cursor.get_or_insert_with(|| {
            let next = block_at((self.written - PIECE_FRAMES as i64).max(0) as f64);
            Cursor { rate, next, position: wanted(next), drift: 0.0, age: 0.0 }
        });

        let mut error = (wanted(cursor.next) - cursor.position) / self.rate;
        if error.abs()
            > if cursor.age < SETTLING_SECONDS { SETTLING_ERROR_SECONDS } else { LOST_SECONDS }
        {
            // A feed that is behind skips input. One that is ahead leaves a gap, as sent blocks are final.
            cursor.next = cursor.next.max(block_at(cursor.position));
            (cursor.position, error) = (wanted(cursor.next), 0.0);
        }
        let steering =
            (cursor.drift + error / STEERING_SECONDS).clamp(-MOST_STEERING, MOST_STEERING);
        let step = usual_step * (1.0 + steering);
        if cursor.position + block * step + Sinc::reach(step) >= self.written as f64 {
            return false;
        }

        let mut rows = [[0.0; BLOCK]; 2];
        for (recent, out) in self.recent.iter().zip(&mut rows) {
            let frame = |at: i64| if at < 0 { 0.0 } else { recent[at as usize % RECENT_FRAMES] };
            self.instruction_set.run(SincRead {
                sinc: self.sinc,
                frame,
                at: (cursor.position, step),
                out,
            });
        }
        // The queue is full only while the output is not running, and then no take needs the block.
        let _ = self.blocks.try_push(InputBlock { first: cursor.next, rows });

        // This gain for the drift makes the correction critically damped.
        let seconds = block / f64::from(rate);
        let learned = error * seconds / (2.0 * STEERING_SECONDS).powi(2);
        cursor.drift = (cursor.drift + learned).clamp(-MOST_STEERING, MOST_STEERING);
        cursor.position += block * step;
        cursor.next += BLOCK as i64;
        cursor.age += seconds;
        true
    }
}

impl Drop for InputFeed {
    fn drop(&mut self) {
        self.state.is_dropped.store(true, Ordering::Release);
    }
}

impl fmt::Debug for InputFeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("InputFeed");
        fields.field("rate", &self.rate).field("channels", &self.channels).finish_non_exhaustive()
    }
}
