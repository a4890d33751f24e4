//! The fields that a preset, a note, a sound and a layer all have.

use loop_core::Pan;
use serde::Deserialize;

use super::fields::Fields;
use crate::{Looping, decode::Trim, range::within};

pub(super) const SETTINGS: &[&str] = &[
    "gain",
    "tune",
    "pan",
    "attack",
    "release",
    "velocity_tracking",
    "one_shot",
    "looping",
    "offset",
    "end",
];

/// How samples are played, with what the enclosing entries say filled in.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    pub gain: f32,
    pub tune: f32,
    pub pan: Pan,
    pub attack: f32,
    pub release: f32,
    pub velocity_tracking: f32,
    pub one_shot: bool,
    pub looping: Looping,
    pub trim: Trim,
}

impl Settings {
    pub fn keyboard() -> Self {
        Self {
            gain: 1.0,
            tune: 0.0,
            pan: Pan::default(),
            attack: 0.0,
            release: 0.15,
            velocity_tracking: 0.85,
            one_shot: false,
            looping: Looping::FromSample,
            trim: Trim::default(),
        }
    }

    pub fn kit() -> Self {
        Self { release: 0.03, one_shot: true, looping: Looping::Off, ..Self::keyboard() }
    }

    /// Those of an entry inside this one. Gains multiply and tunings add; the rest are replaced.
    pub fn with(&self, entry: &Fields<'_>) -> Self {
        Self {
            gain: self.gain * entry.get("gain").map_or(1.0, |Gain(gain)| gain),
            tune: self.tune + entry.get("tune").map_or(0.0, |Tune(cents)| cents),
            pan: entry.get("pan").unwrap_or(self.pan),
            attack: entry.get("attack").map_or(self.attack, |Seconds(time)| time),
            release: entry.get("release").map_or(self.release, |Seconds(time)| time),
            velocity_tracking: entry
                .get("velocity_tracking")
                .map_or(self.velocity_tracking, |Tracking(share)| share),
            one_shot: entry.get("one_shot").unwrap_or(self.one_shot),
            looping: entry
                .get::<WrittenLooping>("looping")
                .map_or_else(|| self.looping.clone(), Into::into),
            trim: Trim {
                offset: entry.get("offset").unwrap_or(self.trim.offset),
                end: entry.get("end").or(self.trim.end),
            },
        }
    }
}

/// [`Looping`] as it is written.
#[derive(Clone, Copy, Deserialize)]
enum WrittenLooping {
    Off,
    FromSample,
    Whole,
    Frames(usize, usize),
}

impl From<WrittenLooping> for Looping {
    fn from(written: WrittenLooping) -> Self {
        match written {
            WrittenLooping::Off => Self::Off,
            WrittenLooping::FromSample => Self::FromSample,
            WrittenLooping::Whole => Self::Whole,
            WrittenLooping::Frames(start, end) => Self::Frames(start..end),
        }
    }
}

/// Declares a number that is refused as it is read, so that the error points at it.
macro_rules! bounded {
    ($($name:ident, $what:literal, $range:path;)*) => {$(
        #[derive(Clone, Copy, Deserialize)]
        #[serde(try_from = "f32")]
        struct $name(f32);

        impl TryFrom<f32> for $name {
            type Error = String;

            fn try_from(value: f32) -> Result<Self, String> {
                within($what, value, *$range.start(), *$range.end()).map(|()| Self(value))
            }
        }
    )*};
}

bounded! {
    Gain, "gain", crate::zone::GAIN;
    Tune, "tune", crate::zone::TUNE;
    Seconds, "a time in seconds", crate::zone::SECONDS;
    Tracking, "velocity_tracking", crate::zone::TRACKING;
}
