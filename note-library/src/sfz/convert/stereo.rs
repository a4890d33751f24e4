//! Converts pan, position and width.
//!
//! SFZ players pan by a sine and a cosine, for mono and stereo samples alike. A zone pans a mono
//! sample by square roots, and only turns down one side of a stereo sample.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, SQRT_2};

use loop_core::Pan;

use super::{Builder, tidy};
use crate::{ModTarget, sfz::samples::Audio};

impl Builder<'_> {
    pub(super) fn is_stereo(&self) -> bool {
        matches!(self.audio, Audio::File(file) if file.is_stereo)
    }

    pub(super) fn set_stereo(&mut self) {
        let [pan, position, width] =
            ["pan", "position", "width"].map(|it| self.region.number(it) / 100.0);
        let own_pan = if self.is_stereo() {
            let (pan, width) = (
                self.take_sum(ModTarget::Pan, pan + position),
                self.take_sum(ModTarget::Width, width),
            );
            let decibels = self.follow(&pan, ModTarget::Volume, |pan| decibels(nearer_side(pan)))
                + self.follow(&width, ModTarget::Volume, |width| decibels(middle(width)));
            self.gain *= 10_f64.powf(decibels / 20.0);
            self.zone.width =
                tidy(self.follow(&width, ModTarget::Width, |it| (FRAC_PI_4 * unit(it)).tan()));
            self.follow(&pan, ModTarget::Pan, balance)
        } else {
            let pan = self.take_sum(ModTarget::Pan, pan);
            self.follow(&pan, ModTarget::Pan, |pan| (FRAC_PI_2 * unit(pan)).sin())
        };
        self.zone.pan = Pan::new(tidy(own_pan)).unwrap_or_default();
    }
}

fn unit(value: f64) -> f64 {
    value.clamp(-1.0, 1.0)
}

fn decibels(gain: f64) -> f64 {
    20.0 * gain.log10()
}

/// Returns the gain of the side that a sample is panned towards. It is -3 dB at the centre.
fn nearer_side(pan: f64) -> f64 {
    (FRAC_PI_4 * (1.0 - unit(pan).abs())).cos()
}

/// Returns the zone's pan that gives the two sides the same ratio as SFZ's.
fn balance(pan: f64) -> f64 {
    (1.0 - (FRAC_PI_4 * (1.0 - unit(pan).abs())).tan()).copysign(pan)
}

/// Returns the gain of the sound that both sides share, which rises as the width shrinks.
fn middle(width: f64) -> f64 {
    SQRT_2 * (FRAC_PI_4 * unit(width)).cos()
}
