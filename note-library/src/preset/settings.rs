//! The fields that a preset, a note, a sound and a layer all have.

use loop_core::Pan;
use serde::Deserialize;

use crate::{Looping, range::within};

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
}

impl Settings {
    pub fn keyboard() -> Self {
        Self {
            gain: 1.0,
            tune: 0.0,
            pan: Pan::new(0.0).expect("the centre is in range"),
            attack: 0.0,
            release: 0.15,
            velocity_tracking: 0.85,
            one_shot: false,
            looping: Looping::FromSample,
        }
    }

    pub fn kit() -> Self {
        Self { release: 0.03, one_shot: true, looping: Looping::Off, ..Self::keyboard() }
    }
}

/// [`Looping`] as it is written.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename = "Looping")]
pub(super) enum WrittenLooping {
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
        pub(super) struct $name(pub f32);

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

/// Declares a struct with its own fields and the settings. Serde's `flatten` would need another
/// syntax in RON, and could not refuse unknown fields.
macro_rules! with_settings {
    ($(#[$meta:meta])* struct $name:ident $(<$life:lifetime>)? { $($fields:tt)* }) => {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $(#[$meta])*
        pub(super) struct $name $(<$life>)? {
            $($fields)*
            gain: Option<super::settings::Gain>,
            tune: Option<super::settings::Tune>,
            pan: Option<loop_core::Pan>,
            attack: Option<super::settings::Seconds>,
            release: Option<super::settings::Seconds>,
            velocity_tracking: Option<super::settings::Tracking>,
            one_shot: Option<bool>,
            looping: Option<super::settings::WrittenLooping>,
        }

        impl $(<$life>)? $name $(<$life>)? {
            /// Gains multiply and tunings add; any other setting replaces the outer one.
            pub fn settings(&self, outer: &Settings) -> Settings {
                Settings {
                    gain: outer.gain * self.gain.map_or(1.0, |gain| gain.0),
                    tune: outer.tune + self.tune.map_or(0.0, |tune| tune.0),
                    pan: self.pan.unwrap_or(outer.pan),
                    attack: self.attack.map_or(outer.attack, |time| time.0),
                    release: self.release.map_or(outer.release, |time| time.0),
                    velocity_tracking: self
                        .velocity_tracking
                        .map_or(outer.velocity_tracking, |tracking| tracking.0),
                    one_shot: self.one_shot.unwrap_or(outer.one_shot),
                    looping: self.looping.map_or_else(|| outer.looping.clone(), Into::into),
                }
            }
        }
    };
}
pub(super) use with_settings;
