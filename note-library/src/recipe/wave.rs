//! Synthesises pitched sounds that sustain on a loop.

use std::f32::consts::PI;

use serde::Deserialize;

use super::{
    RATE,
    spectrum::{MAX_FRAMES, Spectrum, random},
};
use crate::{Sample, range::within};

/// Every wave's root mean square, which leaves room for the peaks of noise.
const LEVEL: f32 = 0.2;

/// The shortest loop. High notes repeat their period to fill it, so that a voice seldom wraps
/// around.
const MIN_FRAMES: usize = 512;

#[derive(Debug, Deserialize, PartialEq)]
pub(crate) enum Wave {
    /// A pulse wave that is high for this fraction of each period.
    Pulse(f32),
    Triangle,
    Saw,
    /// The level of each harmonic, from the first.
    Harmonics(Vec<f32>),
    /// Harmonics with this fraction of their power spread into noise around them.
    Noise(f32),
}

impl Wave {
    pub fn check(&self) -> Result<(), String> {
        match self {
            Self::Pulse(width) => within("a pulse's width", *width, 0.01, 0.99),
            Self::Triangle | Self::Saw => Ok(()),
            Self::Harmonics(levels) => {
                within("the number of harmonics", levels.len() as f64, 1.0, 1024.0)?;
                levels.iter().try_for_each(|level| within("a harmonic's level", *level, 0.0, 1.0))
            }
            Self::Noise(share) => within("the share of noise", *share, 0.0, 1.0),
        }
    }

    /// Returns the length in frames of the wave's loop at `hz`.
    pub fn frames(&self, hz: f64) -> usize {
        match self {
            Self::Noise(_) => MAX_FRAMES,
            _ => ((RATE / hz) as usize + 1).next_power_of_two().max(MIN_FRAMES),
        }
    }

    /// Synthesises a loop at `hz` with no frequencies above `top_hz`. The sample rate is chosen so
    /// that the loop is exactly in tune.
    pub fn synthesise(&self, hz: f64, top_hz: f64) -> Sample {
        let frames = self.frames(hz);
        let periods = (frames as f64 * hz / RATE) as usize;
        let top_cycles = (top_hz / hz * periods as f64) as usize;

        let mut spectrum = Spectrum::new(frames);
        let mut power = 0.0;
        for number in 1..=top_cycles / periods {
            let (amplitude, phase) = self.harmonic(number);
            spectrum.add(number * periods, amplitude, phase);
            power += amplitude * amplitude;
        }
        if let Self::Noise(share) = *self {
            // Even pure noise keeps a trace of its harmonics.
            add_noise(&mut spectrum, periods, top_cycles, power * share / (1.0 - share).max(1e-3));
        }
        Sample {
            rate: hz * frames as f64 / periods as f64,
            channels: vec![spectrum.into_frames(LEVEL)],
            sustain_loop: Some(0..frames),
            root_key: None,
        }
    }

    /// Returns the amplitude and phase of a harmonic, from the wave's Fourier series.
    fn harmonic(&self, number: usize) -> (f32, f32) {
        let n = number as f32;
        match self {
            Self::Pulse(width) => {
                let turns = (n * width / 2.0).fract();
                ((2.0 * PI * turns).sin() / n, 0.25 - turns)
            }
            Self::Triangle => ([0.0, 1.0, 0.0, -1.0][number % 4] / (n * n), 0.0),
            Self::Saw => (1.0 / n, 0.0),
            Self::Harmonics(levels) => (levels.get(number - 1).copied().unwrap_or(0.0), 0.0),
            Self::Noise(_) => (1.0 / n, random(1, number)),
        }
    }
}

/// Adds noise of a given power that is concentrated around the harmonics and falls by 3 dB an
/// octave.
fn add_noise(spectrum: &mut Spectrum, periods: usize, top_cycles: usize, power: f32) {
    const SKIRT_WIDTH: f32 = 0.04;
    const FLOOR: f32 = 0.12;
    let amplitude = |cycles: usize| {
        let past = cycles % periods;
        let distance = past.min(periods - past) as f32 / periods as f32;
        let skirt = if past == 0 { 0.0 } else { FLOOR + SKIRT_WIDTH / (SKIRT_WIDTH + distance) };
        skirt * (periods as f32 / cycles as f32).sqrt()
    };
    let band = periods / 2 + 1..=top_cycles;
    let scale = (power / band.clone().map(|cycles| amplitude(cycles).powi(2)).sum::<f32>()).sqrt();
    for cycles in band {
        spectrum.add(cycles, amplitude(cycles) * scale, random(2, cycles));
    }
}
