//! `realfft` for `f32`, compiled once.
//!
//! Its planner is generic, so each crate that names it compiles every FFT kernel again, which
//! takes longer than all the rest of that crate. Use this one instead.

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
    /// From `frames` real values to their spectrum.
    #[inline(never)]
    pub fn forward(&mut self, frames: usize) -> Arc<dyn RealToComplex<f32>> {
        self.0.plan_fft_forward(frames)
    }

    /// From a spectrum to `frames` real values, not yet divided by their number.
    #[inline(never)]
    pub fn inverse(&mut self, frames: usize) -> Arc<dyn ComplexToReal<f32>> {
        self.0.plan_fft_inverse(frames)
    }
}
