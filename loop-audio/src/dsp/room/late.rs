//! The late reverb of a room: a feedback delay network that follows the room's decay in each band.
//!
//! ```text
//! in ─► three stages ─► + ─┬─► sixteen channels
//!                       ▲  │
//!                       └─ stage ◄─ filters
//! ```
//!
//! The stages lose no energy. Each line's filter takes as much from each band as the room would in
//! that line's delay, so every mode decays at the room's rate and none rings on.

use loop_core::Random;

use super::{
    Bands, RoomModel,
    band_filter::{BandFilter, BandFiltering, without_leaks},
};
use crate::dsp::{
    BLOCK, Kernel, RAMP, Row,
    delay_line::{DelayLine, LINES, Lines, scatter},
};

/// The range of the mean delay in the feedback loop, in seconds.
const LOOP_SECONDS: (f32, f32) = (0.003, 0.1);
/// The range of the delays in each stage, as multiples of that mean.
const SPREADS: [(f32, f32); 4] = [(0.0, 0.23), (0.0, 0.06), (0.02, 0.7), (0.5, 1.5)];
/// The stage that is in the feedback loop.
const FEEDBACK: usize = 3;
const LONGEST_PREDELAY_SECONDS: f32 = 0.1;
/// The time in which the lines crossfade to another room's delays.
const CROSSFADE_SECONDS: f32 = 0.15;

pub(super) struct LateReverb {
    /// The output of the last block. Each line is an independent reverberation of the same level.
    pub lines: Lines,
    diffused: Lines,
    stages: [Stage; 4],
    filters: [BandFilter; LINES],
    /// The delays that the lines are leaving, and those that they are fading to.
    scales: [Scale; 2],
    /// The delays of the newest room, which wait for the crossfade to end.
    wanted: Scale,
    /// The progress of the crossfade, from 0 to 1.
    progress: f32,
    rate: f32,
}

/// The frames before the reverb starts, and the mean frames of a pass through the loop.
#[derive(Clone, Copy, Default, PartialEq)]
struct Scale {
    predelay: f32,
    pass: f32,
}

struct Stage([Line; LINES]);

struct Line {
    past: DelayLine,
    /// The line's delay, as a multiple of the mean pass.
    length: f32,
    gain: f32,
}

impl Scale {
    /// Returns the delay of a line in one of the stages.
    #[inline(always)]
    fn delay(self, stage: usize, length: f32) -> usize {
        // The loop reads the output of the block before, so a block of its delay has already passed.
        let extra = [self.predelay, 0.0, 0.0, -(BLOCK as f32)][stage];
        (length * self.pass + extra) as usize
    }
}

impl LateReverb {
    pub fn new(rate: f32) -> Self {
        let longest =
            Scale { predelay: LONGEST_PREDELAY_SECONDS * rate, pass: LOOP_SECONDS.1 * rate };
        let mut random = Random::new(1);
        let stages = std::array::from_fn(|stage| {
            Stage(std::array::from_fn(|index| {
                let ((share, sign), (low, high)) = (scatter(index, &mut random), SPREADS[stage]);
                let length = low + share * (high - low);
                let past = DelayLine::new(longest.delay(stage, length));
                Line { past, length, gain: sign * Lines::LOSSLESS }
            }))
        });
        let (scales, wanted, progress) = Default::default();
        let (lines, diffused, filters) = (Lines::SILENT, Lines::SILENT, [BandFilter::new(); _]);
        Self { lines, diffused, stages, filters, scales, wanted, progress, rate }
    }

    /// Changes to a room, and returns the gain that each band of the input needs.
    pub fn set(&mut self, room: &RoomModel, at_once: bool) -> Bands {
        // Long lines have more modes, which a long decay needs. Short lines give a smoother slope.
        let shortest = room.decay_seconds.into_iter().fold(f32::MAX, f32::min);
        let longest = room.decay_seconds.into_iter().fold(0.0, f32::max);
        let seconds = (shortest / 12.0).clamp(longest / 100.0, longest / 30.0);
        let pass = seconds.clamp(LOOP_SECONDS.0, LOOP_SECONDS.1) * self.rate;
        self.wanted = Scale {
            predelay: room.free_path_seconds.min(LONGEST_PREDELAY_SECONDS) * self.rate,
            pass: pass.max(BLOCK as f32 / SPREADS[FEEDBACK].0),
        };
        if at_once {
            (self.scales, self.progress) = ([self.wanted; 2], 0.0);
        }
        let (mut lost, losses) = ([0.0; 3], without_leaks(room.decay_seconds.map(f32::recip)));
        for (filter, line) in self.filters.iter_mut().zip(&self.stages[FEEDBACK].0) {
            let seconds = (self.wanted.delay(FEEDBACK, line.length) + BLOCK) as f32 / self.rate;
            let gains = losses.map(|loss| 1e-3_f32.powf(seconds * loss));
            filter.set(gains, at_once);
            lost.iter_mut().zip(gains).for_each(|(sum, it)| *sum += (1.0 - it * it) / LINES as f32);
        }
        // The loop multiplies the input's energy by one over the share that a pass loses.
        std::array::from_fn(|band| room.reverb_gains[band] * lost[band].sqrt())
    }

    pub fn clear(&mut self) {
        self.lines = Lines::SILENT;
        self.stages.iter_mut().flat_map(|stage| &mut stage.0).for_each(|line| line.past.clear());
    }

    /// Takes a block of input, and updates `lines`.
    #[inline(always)]
    pub fn process(&mut self, kernel: impl Kernel, input: &Row, filtering: &mut BandFiltering) {
        if self.progress == 0.0 {
            self.scales[1] = self.wanted;
        }
        let (start, is_fading) = (self.progress, self.scales[0] != self.scales[1]);
        let step = BLOCK as f32 / (CROSSFADE_SECONDS * self.rate);
        let end = if is_fading { (start + step).min(1.0) } else { 0.0 };

        filtering.run(kernel, &mut self.filters, &mut self.lines.0);
        for (number, stage) in self.stages.iter_mut().enumerate() {
            let rows = if number == FEEDBACK { &mut self.lines } else { &mut self.diffused };
            for (Line { past, length, gain }, row) in stage.0.iter_mut().zip(&mut rows.0) {
                past.write(kernel, if number == 0 { input } else { row });
                let tap = |scale: Scale| past.read(scale.delay(number, *length));
                row.iter_mut()
                    .zip(tap(self.scales[0]))
                    .for_each(|(out, frame)| *out = *gain * frame);
                if is_fading {
                    for ((out, frame), share) in row.iter_mut().zip(tap(self.scales[1])).zip(&RAMP)
                    {
                        *out += (*gain * frame - *out) * (start + (end - start) * share);
                    }
                }
            }
            rows.mix(kernel);
        }
        self.lines.add(&self.diffused);

        self.progress = end;
        if end == 1.0 {
            (self.scales[0], self.progress) = (self.scales[1], 0.0);
        }
    }
}
