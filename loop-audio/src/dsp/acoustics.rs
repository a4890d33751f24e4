//! Distance attenuation and the doppler shift.

use loop_core::{Param, Value};
use serde::{Deserialize, Serialize};

/// The speed of sound, in metres a second.
const SPEED_OF_SOUND: f32 = 340.0;
const TOP_SPEED: f32 = 0.9 * SPEED_OF_SOUND;

/// How a sound's gain falls with its distance of `m` metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Falloff {
    /// The gain is `1 / (1 + 0.05 · rolloff · m)`.
    #[default]
    Gentle,
    /// The gain is `m ^ -rolloff` beyond one metre, and 1 within it.
    Power,
    /// The gain is `1 / (1 + rolloff · (m - 1))` beyond one metre, and 1 within it.
    Inverse,
}

/// The listener's settings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Acoustics {
    pub falloff: Falloff,
    pub rolloff: f32,
    pub floor: f32,
    pub doppler_scale: f32,
    /// The number of metres in one unit of the game's world.
    pub distance_scale: f32,
    pub headphones: bool,
}

impl Default for Acoustics {
    fn default() -> Self {
        let default = |param: Param| param.default_value().number() as f32;
        Self {
            falloff: Falloff::default(),
            rolloff: default(Param::Rolloff),
            floor: default(Param::Floor),
            doppler_scale: default(Param::DopplerScale),
            distance_scale: default(Param::DistanceScale),
            headphones: Param::Headphones.default_value().is_on(),
        }
    }
}

impl Acoustics {
    /// Sets one of the listener's parameters.
    pub fn set(&mut self, param: Param, value: Value) {
        let number = value.number() as f32;
        match param {
            Param::Rolloff => self.rolloff = number,
            Param::Floor => self.floor = number,
            Param::DopplerScale => self.doppler_scale = number,
            Param::DistanceScale => self.distance_scale = number,
            Param::Headphones => self.headphones = value.is_on(),
            param => debug_assert!(false, "the listener has no handler for {param:?}"),
        }
    }

    #[inline(always)]
    pub fn gain(&self, metres: f32) -> f32 {
        let gain = match self.falloff {
            Falloff::Gentle => 1.0 / (1.0 + 0.05 * self.rolloff * metres),
            Falloff::Power => metres.max(1.0).powf(-self.rolloff),
            Falloff::Inverse => 1.0 / (1.0 + self.rolloff * (metres.max(1.0) - 1.0)),
        };
        gain.max(self.floor)
    }

    /// Returns the doppler shift as a ratio of pitches. Both speeds are measured along the line
    /// from the listener to the emitter.
    #[inline(always)]
    pub fn doppler(&self, listener: f32, emitter: f32) -> f32 {
        let scale = self.doppler_scale * self.distance_scale;
        let wave = |speed: f32| SPEED_OF_SOUND + (speed * scale).clamp(-TOP_SPEED, TOP_SPEED);
        wave(listener) / wave(emitter)
    }
}
