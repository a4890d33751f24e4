//! Synthesises samples from recipes, which describe a sound in a few numbers.
//!
//! A recipe is a pitched wave, a percussive hit or a loop. Each sample that it makes is a
//! `Rendition`.

mod budget;
mod hash;
mod hit;
mod part;
mod spectrum;
mod wave;

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use loop_core::Key;
use serde::Deserialize;

pub use self::budget::SynthesisBudget;
use self::{hash::hash_numbers, part::Part, wave::Wave};
use crate::{Sample, range::within};

/// The sample rate of a hit. A wave's rate is adjusted for tuning, and is about this or higher.
const RATE: f64 = 48_000.0;

/// The highest frequency that is synthesised.
const TOP_HZ: f64 = 19_000.0;

/// The least cost that is counted for a sample or a part, in frames (0.1 s). It allows for the time
/// that setting up takes.
const LEAST_COST: usize = 4800;

/// How to synthesise a sound.
#[derive(Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
pub(crate) enum Recipe {
    /// A pitched sound that loops.
    Wave(Wave),
    /// A sound that dies away.
    Hit {
        parts: Vec<Part>,
        #[serde(default)]
        drive: f32,
        #[serde(default = "one")]
        variations: u8,
    },
    /// A sound that repeats with no seam.
    Loop { seconds: f32, parts: Vec<Part> },
}

fn one<T: From<u8>>() -> T {
    1.into()
}

fn check_parts(parts: &[Part]) -> Result<(), String> {
    within("the number of parts", parts.len() as f64, 1.0, 32.0)?;
    parts.iter().zip(1..).try_for_each(|(part, number)| {
        part.check().map_err(|cause| format!("part {number}: {cause}"))
    })
}

impl Recipe {
    pub fn check(&self) -> Result<(), String> {
        match self {
            Self::Wave(wave) => wave.check(),
            Self::Hit { parts, drive, variations } => {
                within("drive", *drive, 0.0, 10.0)?;
                within("variations", *variations, 1, 16)?;
                check_parts(parts)
            }
            Self::Loop { seconds, parts } => {
                within("seconds", *seconds, 0.01, 30.0).and(check_parts(parts))
            }
        }
    }

    pub fn is_wave(&self) -> bool {
        matches!(self, Self::Wave(_))
    }

    /// Returns how many neighbouring keys of a wave share one sample.
    pub fn keys_per_sample(&self) -> usize {
        if matches!(self, Self::Wave(Wave::Noise(_))) { 12 } else { 3 }
    }

    /// Returns the round-robin samples for a key. They will be pitched up by at most `cents_up`.
    pub fn renditions(
        self: &Arc<Self>,
        key: Key,
        cents_up: f32,
    ) -> impl Iterator<Item = Rendition> {
        let (pitch, variations) = match **self {
            Self::Wave(_) => ((key.get(), cents_up.ceil() as u16), 1),
            Self::Hit { variations, .. } => ((0, 0), variations),
            Self::Loop { .. } => ((0, 0), 1),
        };
        (0..variations).map(move |variation| Rendition { recipe: self.clone(), pitch, variation })
    }
}

/// One sample of a recipe.
#[derive(Debug, PartialEq)]
pub(crate) struct Rendition {
    recipe: Arc<Recipe>,
    /// A wave's key, and the cents it may be pitched up by.
    pitch: (u8, u16),
    variation: u8,
}

impl Rendition {
    /// Returns the number of frames that synthesis computes, which bounds both its time and its
    /// memory.
    pub fn cost(&self) -> usize {
        let of_parts = |parts: &[Part]| parts.iter().map(|part| part.cost().max(LEAST_COST)).sum();
        match &*self.recipe {
            Recipe::Wave(wave) => wave.frames(self.hz()).max(LEAST_COST),
            Recipe::Hit { parts, .. } => of_parts(parts),
            Recipe::Loop { seconds, parts } => of_parts(parts) + part::frames(*seconds),
        }
    }

    /// Returns a wave's frequency in hertz.
    fn hz(&self) -> f64 {
        440.0 * ((f64::from(self.pitch.0) - 69.0) / 12.0).exp2()
    }

    pub fn synthesise(&self) -> Sample {
        match &*self.recipe {
            Recipe::Wave(wave) => {
                let (_, cents_up) = self.pitch;
                wave.synthesise(self.hz(), TOP_HZ / (f64::from(cents_up) / 1200.0).exp2())
            }
            Recipe::Hit { parts, drive, .. } => hit::synthesise(parts, *drive, self.variation),
            Recipe::Loop { seconds, parts } => hit::wrapped(parts, *seconds),
        }
    }
}

// A checked recipe holds no NaN.
impl Eq for Rendition {}

impl Hash for Rendition {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.pitch, self.variation).hash(state);
        match &*self.recipe {
            Recipe::Wave(Wave::Pulse(number) | Wave::Noise(number)) => {
                hash_numbers(&[*number], state)
            }
            Recipe::Wave(Wave::Harmonics(levels)) => hash_numbers(levels, state),
            Recipe::Wave(Wave::Triangle | Wave::Saw) => {}
            Recipe::Hit { parts, drive: number, .. } | Recipe::Loop { parts, seconds: number } => {
                hash_numbers(&[*number], state);
                parts.hash(state);
            }
        }
    }
}
