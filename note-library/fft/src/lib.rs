//! `realfft` for `f32`, compiled once.
//!
//! The planner in `realfft` is generic, so each crate that uses it compiles every FFT kernel again.
//! That takes longer than compiling the rest of the crate. Use this crate's [`Planner`] instead.

use std::sync::Arc;

use realfft::RealFftPlanner;
pub use realfft::{ComplexToReal, RealToComplex, num_complex::Complex};

/// Plans transforms, and shares the tables between them.
pub struct Planner(RealFftPlanner<f32>);

impl Default for Planner {
    #[inline(never)]
    fn default() -> Self {
        Self(RealFftPlanner::new())
    }
}

impl Planner {
    /// Plans a transform from `frames` real values to their spectrum.
    #[inline(never)]
    pub fn forward(&mut self, frames: usize) -> Arc<dyn RealToComplex<f32>> {
        self.0.plan_fft_forward(frames)
    }

    /// Plans a transform from a spectrum to `frames` real values. The output is not normalised:
    /// divide it by `frames`.
    #[inline(never)]
    pub fn inverse(&mut self, frames: usize) -> Arc<dyn ComplexToReal<f32>> {
        self.0.plan_fft_inverse(frames)
    }
}
