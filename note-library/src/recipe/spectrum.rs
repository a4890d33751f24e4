use std::f32::consts::TAU;

use fundsp::{
    fft::inverse_fft,
    math::{Complex32, rnd1},
};

/// The longest loop that fundsp's FFT makes.
pub(super) const MAX_FRAMES: usize = 32_768;

/// A loop described by its sines. Each fits a whole number of times, so the loop has no seam, and
/// it holds no frequency that was not put in.
pub(super) struct Spectrum(Vec<Complex32>);

impl Spectrum {
    /// A silent loop. `frames` is a power of two up to [`MAX_FRAMES`].
    pub fn new(frames: usize) -> Self {
        Self(vec![Complex32::ZERO; frames])
    }

    /// Adds a sine that repeats `cycles` times in the loop and starts at `phase`, in turns.
    pub fn add(&mut self, cycles: usize, amplitude: f32, phase: f32) {
        self.0[cycles] += Complex32::from_polar(amplitude, phase * TAU);
    }

    /// The loop, scaled to a root mean square of `level`.
    pub fn into_frames(mut self, level: f32) -> Vec<f32> {
        let power = self.0.iter().map(Complex32::norm_sqr).sum::<f32>() / 2.0;
        let scale = if power > 0.0 { level / power.sqrt() * self.0.len() as f32 } else { 0.0 };
        inverse_fft(&mut self.0);
        self.0.iter().map(|value| value.im * scale).collect()
    }
}

/// A number from 0 to 1 that depends only on its arguments.
pub(super) fn random(seed: u64, index: usize) -> f32 {
    rnd1(seed << 32 | index as u64) as f32
}
