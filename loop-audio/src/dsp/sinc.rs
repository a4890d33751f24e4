//! The high-quality resampler: a long windowed sinc, applied directly to a sample's original
//! floats.
//!
//! This is the textbook method. It is a few hundred times slower than the real-time resampler.

use std::{ops::Range, sync::LazyLock};

use super::{StereoBlock, low_pass::LowPass};

const ATTENUATION_DB: f64 = 140.0;
/// The width of the transition band, as a fraction of the rate. At 44.1 kHz it spans 20 to
/// 24.1 kHz.
const TRANSITION_WIDTH: f64 = 0.093;
/// The filter is stored as a piecewise cubic, with this many pieces for each frame of its length.
const PIECES: usize = 64;
/// The filter lengthens with the playback speed, but only up to this speed, to bound the cost.
const MAX_STRETCH: f64 = 16.0;
/// The greatest playback speed. It keeps positions far from overflow.
const MAX_STEP: f64 = 32_768.0;

/// One half of the filter. Each piece holds the coefficients of a cubic, the constant first.
static FILTER: LazyLock<Box<[[f32; 4]]>> = LazyLock::new(|| {
    let filter = LowPass::attenuating(ATTENUATION_DB, 0.5, TRANSITION_WIDTH);
    let piece = |index: usize| {
        let [a, b, c, d] =
            [-1.0, 0.0, 1.0, 2.0].map(|step| filter.at((index as f64 + step) / PIECES as f64));
        [b, c - a / 3.0 - b / 2.0 - d / 6.0, (a + c) / 2.0 - b, (d - a) / 6.0 + (b - c) / 2.0]
    };
    (0..filter.reach() * PIECES).map(|index| piece(index).map(|it| it as f32)).collect()
});

/// A sample's original frames, with no upsampling or quantising.
pub(crate) struct ExactWave {
    /// One or two channels. If the sample loops, they end where the loop ends.
    channels: Vec<Vec<f32>>,
    repeat: Option<Range<usize>>,
    rate: f64,
    peak: f32,
    filter: &'static [[f32; 4]],
}

impl ExactWave {
    pub fn new(channels: Vec<Vec<f32>>, repeat: Option<Range<usize>>, rate: f64) -> Self {
        let peak = channels.iter().flatten().fold(0.0, |peak, frame| frame.abs().max(peak));
        Self { channels, repeat, rate, peak, filter: &FILTER }
    }

    /// Returns the frames of the sample for each output frame, at `pitch` times its own frequency.
    pub fn step(&self, pitch: f64, rate: f32) -> f64 {
        (pitch * self.rate / f64::from(rate)).min(MAX_STEP)
    }

    pub fn peak(&self) -> f32 {
        self.peak
    }

    pub fn is_stereo(&self) -> bool {
        self.channels.len() > 1
    }

    pub fn loops(&self) -> bool {
        self.repeat.is_some()
    }

    /// Returns whether the sample and the filter's ringing have both ended at `position`, which
    /// counts frames of the sample.
    pub fn has_finished(&self, position: f64) -> bool {
        !self.loops() && position >= self.channels[0].len() as f64 + self.reach() * MAX_STRETCH
    }

    /// Adds the sample to `frames` of `out`, advancing by `step` sample frames for each output
    /// frame. The gains are as for [`Resampler::play`](super::Resampler::play).
    pub fn play(
        &self,
        position: f64,
        step: f64,
        gains: Range<[f32; 2]>,
        frames: Range<usize>,
        out: &mut StereoBlock,
    ) {
        let count = frames.len();
        for (done, frame) in frames.enumerate() {
            let values = self.frame_at(position + done as f64 * step, step.clamp(1.0, MAX_STRETCH));
            let share = done as f32 / count as f32;
            let gain = |channel: usize| {
                gains.start[channel] + share * (gains.end[channel] - gains.start[channel])
            };
            out.left[frame] += gain(0) * values[0];
            out.right[frame] += gain(1) * values[1];
        }
    }

    /// Returns the left and right values at `position`. The filter is made `stretch` times as long,
    /// which lowers its cutoff by that factor and so prevents aliasing.
    fn frame_at(&self, position: f64, stretch: f64) -> [f32; 2] {
        let (reach, scale) = (self.reach() * stretch, PIECES as f64 / stretch);
        let first = (position - reach).ceil().max(0.0) as usize;
        let (left, right) = (&self.channels[0], &self.channels[self.channels.len() - 1]);
        let (mut stored, mut sums) = (self.stored_frame(first), [0.0; 2]);
        for frame in first..=(position + reach) as usize {
            if stored >= left.len() {
                let Some(repeat) = &self.repeat else { break };
                stored = repeat.start;
            }
            let distance = (frame as f64 - position).abs() * scale;
            if let Some([a, b, c, d]) = self.filter.get(distance as u32 as usize) {
                let x = (distance - f64::from(distance as u32)) as f32;
                let weight = a + x * (b + x * (c + x * d));
                sums[0] += f64::from(weight * left[stored]);
                sums[1] += f64::from(weight * right[stored]);
            }
            stored += 1;
        }
        sums.map(|sum| (sum / stretch) as f32)
    }

    fn stored_frame(&self, frame: usize) -> usize {
        match &self.repeat {
            Some(repeat) if frame >= repeat.end => {
                repeat.start + (frame - repeat.end) % repeat.len()
            }
            _ => frame,
        }
    }

    /// Returns the place in the sample as it was recorded, for a position in any pass of its loop.
    pub fn leave_loop(&self, position: f64) -> f64 {
        self.stored_frame(position as usize) as f64 + position.fract()
    }

    /// Wraps a position back by whole loops, but never so far that the filter would reach the
    /// frames before the loop.
    pub fn wrapped(&self, position: f64) -> f64 {
        let Some(repeat) = &self.repeat else { return position };
        let clear = repeat.start as f64 + self.reach() * MAX_STRETCH;
        if position > clear { clear + (position - clear) % repeat.len() as f64 } else { position }
    }

    fn reach(&self) -> f64 {
        (self.filter.len() / PIECES) as f64
    }
}
