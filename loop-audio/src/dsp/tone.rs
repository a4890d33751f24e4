//! The two filters that any voice can be given while it plays: a treble shelf and a low-pass.

use std::f32::consts::{PI, SQRT_2, TAU};

use super::Row;

/// The frequency above which the shelf raises or lowers a sound, in hertz.
const SHELF_HERTZ: f32 = 800.0;
/// The time constant with which the filters follow their settings.
const GLIDE_SECONDS: f32 = 0.004;
/// A setting that is this near its target has arrived.
const ARRIVED: f32 = 1e-4;

#[derive(Clone, Copy)]
pub(crate) struct Tone {
    /// The settings that the filters are moving to.
    target: Settings,
    now: Settings,
    /// For each channel, the shelf's state and the low-pass's two.
    states: [[f32; 3]; 2],
}

#[derive(Clone, Copy, PartialEq)]
struct Settings {
    /// The gain of the treble.
    treble: f32,
    /// The low-pass's share of the output, from 0 to 1.
    wet: f32,
    /// The base-2 logarithm of the cutoff, so that it glides evenly in pitch.
    octaves: f32,
}

impl Tone {
    /// The filters as they leave a sound unchanged.
    pub const FLAT: Self = {
        let flat = Settings { treble: 1.0, wet: 0.0, octaves: 0.0 };
        Self { target: flat, now: flat, states: [[0.0; 3]; 2] }
    };

    /// Sets the treble's gain and the low-pass's cutoff. They glide there unless `at_once` is set.
    pub fn set(&mut self, treble: f32, cutoff: Option<f32>, at_once: bool) {
        let octaves = cutoff.map_or(self.target.octaves, f32::log2);
        self.target = Settings { treble, wet: cutoff.map_or(0.0, |_| 1.0), octaves };
        if at_once {
            self.now = self.target;
        } else if self.now.wet == 0.0 {
            self.now.octaves = octaves;
        }
    }

    #[inline(always)]
    pub fn is_flat(&self) -> bool {
        self.now == self.target && (self.now.treble, self.now.wet) == (1.0, 0.0)
    }

    /// Filters some frames of one or two channels.
    #[inline(never)]
    pub fn process(&mut self, rows: &mut [Row], frames: std::ops::Range<usize>, rate: f32) {
        let (from, count) = (self.now, frames.len() as f32);
        let left = (-count / (GLIDE_SECONDS * rate)).exp();
        let approach = |now: f32, target: f32| {
            if (now - target).abs() < ARRIVED { target } else { target + (now - target) * left }
        };
        self.now = Settings {
            treble: approach(from.treble, self.target.treble),
            wet: approach(from.wet, self.target.wet),
            octaves: approach(from.octaves, self.target.octaves),
        };
        let shelf = (TAU * SHELF_HERTZ / rate).min(1.0);
        // The low-pass is a Butterworth state-variable filter, in its trapezoidal form.
        let g = (PI * (self.now.octaves.exp2() / rate).min(0.45)).tan();
        let damping = 1.0 / (1.0 + g * (g + SQRT_2));
        let slopes = [self.now.treble - from.treble, self.now.wet - from.wet].map(|it| it / count);
        for (row, [bass, band, low]) in rows.iter_mut().zip(&mut self.states) {
            for (frame, index) in row[frames.clone()].iter_mut().zip(1..) {
                let (treble, wet) =
                    (from.treble + slopes[0] * index as f32, from.wet + slopes[1] * index as f32);
                *bass += shelf * (*frame - *bass);
                let shelved = *frame + (treble - 1.0) * (*frame - *bass);
                let band_out = damping * (*band + g * (shelved - *low));
                let low_out = *low + g * band_out;
                (*band, *low) = (2.0 * band_out - *band, 2.0 * low_out - *low);
                *frame = shelved + wet * (low_out - shelved);
            }
        }
    }
}
