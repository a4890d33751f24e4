use std::f32::consts::TAU;

use fundsp::{
    fft::inverse_fft,
    math::{Complex32, rnd1},
};

/// The longest loop that fundsp's FFT makes.
pub(super) const MAX_FRAMES: usize = 32_768;

/// A loop that is described by its sines. Each sine has a whole number of cycles in the loop, so
/// the loop is seamless and holds no other frequencies.
pub(super) struct Spectrum(Vec<Complex32>);

impl Spectrum {
    /// Creates a silent loop. `frames` must be a power of two up to [`MAX_FRAMES`].
    pub fn new(frames: usize) -> Self {
        Self(vec![Complex32::ZERO; frames])
    }

    /// Adds a sine that repeats `cycles` times in the loop and starts at `phase`, in turns.
    pub fn add(&mut self, cycles: usize, amplitude: f32, phase: f32) {
        self.0[cycles] += Complex32::from_polar(amplitude, phase * TAU);
    }

    /// Renders the loop, scaled to a root mean square of `level`.
    pub fn into_frames(mut self, level: f32) -> Vec<f32> {
        let power = self.0.iter().map(Complex32::norm_sqr).sum::<f32>() / 2.0;
        let scale = if power > 0.0 { level / power.sqrt() * self.0.len() as f32 } else { 0.0 };
        inverse_fft(&mut self.0);
        self.0.iter().map(|value| value.im * scale).collect()
    }
}

/// Returns a pseudo-random number from 0 to 1 that depends only on the arguments.
pub(super) fn random(seed: u64, index: usize) -> f32 {
    rnd1(seed << 32 | index as u64) as f32
}
