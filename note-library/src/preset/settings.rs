//! The fields that a preset, a note, a sound and a layer all have.

use loop_core::Key;
use serde::Deserialize;

use super::fields::Fields;
use crate::{
    Looping, Zone,
    decode::Trim,
    range::within,
    ron_writer::{Entry, Value},
};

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

/// The settings of an entry, including those that it inherits from the entries around it.
#[derive(Clone, Debug)]
pub(super) struct Settings {
    /// The zone that the entry's zones are copied from. Its keys and samples are placeholders.
    pub zone: Zone,
    pub trim: Trim,
}

impl Settings {
    pub fn keyboard() -> Self {
        Self { zone: Zone::new(Key::LOWEST..=Key::LOWEST, vec![]), trim: Trim::default() }
    }

    pub fn kit() -> Self {
        let Self { zone, trim } = Self::keyboard();
        Self { zone: Zone { release: 0.03, one_shot: true, looping: Looping::Off, ..zone }, trim }
    }

    /// Returns the settings of an entry that lies inside this one. Gains multiply and tunings add.
    /// Any other field that the entry has replaces the inherited value.
    pub fn with(&self, entry: &Fields<'_>) -> Self {
        let outer = &self.zone;
        let zone = Zone {
            gain: outer.gain * entry.get("gain").map_or(1.0, |Gain(gain)| gain),
            tune: outer.tune + entry.get("tune").map_or(0.0, |Tune(cents)| cents),
            pan: entry.get("pan").unwrap_or(outer.pan),
            attack: entry.get("attack").map_or(outer.attack, |Seconds(time)| time),
            release: entry.get("release").map_or(outer.release, |Seconds(time)| time),
            velocity_tracking: entry
                .get("velocity_tracking")
                .map_or(outer.velocity_tracking, |Tracking(share)| share),
            one_shot: entry.get("one_shot").unwrap_or(outer.one_shot),
            looping: entry
                .get::<WrittenLooping>("looping")
                .map_or_else(|| outer.looping.clone(), Into::into),
            ..outer.clone()
        };
        let trim = Trim {
            offset: entry.get("offset").unwrap_or(self.trim.offset),
            end: entry.get("end").or(self.trim.end),
        };
        Self { zone, trim }
    }
}

impl Entry {
    /// Returns the fields for those settings of a zone that depend on how a note is played. Baking
    /// cannot put these into a sample, so a baked preset keeps them.
    pub fn of_playback(zone: &Zone) -> Self {
        Self::default()
            .with("pan", Value::number(zone.pan.get()))
            .with("attack", Value::number(zone.attack))
            .with("release", Value::number(zone.release))
            .with("velocity_tracking", Value::number(zone.velocity_tracking))
            .with("one_shot", zone.one_shot)
    }
}

/// The form in which a file writes a [`Looping`].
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

/// Declares number types whose range is checked during parsing, so that an error points at the
/// number.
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
