use std::f64::consts::{PI, TAU};

/// The attenuation of the stop band. It also sets the ripple of the pass band.
const ATTENUATION_DB: f64 = 90.0;

/// A Kaiser-windowed sinc with unit gain. Frequencies are in cycles per tap.
pub(super) struct LowPass {
    cutoff: f64,
    reach: usize,
    beta: f64,
}

impl LowPass {
    /// Designs a filter whose transition band is `width` wide, and whose gain is 0.5 at `cutoff`.
    pub fn new(cutoff: f64, width: f64) -> Self {
        Self::attenuating(ATTENUATION_DB, cutoff, width)
    }

    /// Designs a filter as [`new`](Self::new) does, with its stop band `decibels` down.
    pub fn attenuating(decibels: f64, cutoff: f64, width: f64) -> Self {
        let length = (decibels - 7.95) / (14.36 * width);
        Self { cutoff, reach: (length / 2.0).ceil() as usize, beta: 0.1102 * (decibels - 8.7) }
    }

    /// Returns the number of taps on each side of the centre.
    pub fn reach(&self) -> usize {
        self.reach
    }

    /// Returns the tap at `distance` from the centre. `distance` must be at most `reach`.
    pub fn tap(&self, distance: usize) -> f64 {
        self.at(distance as f64)
    }

    /// Returns the impulse response at `x` taps from the centre, where `x` may be fractional.
    pub fn at(&self, x: f64) -> f64 {
        let window = bessel_i0(self.beta * (1.0 - (x / self.reach as f64).powi(2)).max(0.0).sqrt());
        let sinc =
            if x == 0.0 { 2.0 * self.cutoff } else { (TAU * self.cutoff * x).sin() / (PI * x) };
        sinc * window / bessel_i0(self.beta)
    }
}

fn bessel_i0(x: f64) -> f64 {
    let mut term = 1.0;
    let terms = (1..32).map(|k| {
        term *= x / f64::from(2 * k);
        term * term
    });
    1.0 + terms.sum::<f64>()
}
