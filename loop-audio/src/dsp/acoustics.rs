//! What happens to a sound on its straight path to the listener.

use glam::Vec3;
use loop_core::{Param, Value};
use serde::{Deserialize, Serialize};

use super::smooth_step;

/// The speed of sound, in metres a second.
const SPEED_OF_SOUND: f32 = 340.0;
const TOP_SPEED: f32 = 0.9 * SPEED_OF_SOUND;
/// Nearer than this to the head's centre, in metres, a sound loses its direction.
pub(crate) const HEAD_RADIUS: f32 = 0.09;
/// Air has no effect within this many metres, so near sounds need no filter.
const CLEAR_METRES: f32 = 10.0;
/// The variance that each further metre of air gives to a [`Muffler`](super::Muffler), in seconds
/// squared. A hundred metres take 3 dB from 4 kHz, as they do at 20 °C and 50% humidity.
const AIR_VARIANCE: f32 = 6.5e-12;
/// The variance of full occlusion, which puts the filter's poles at 700 Hz.
const WALL_VARIANCE: f32 = 5.2e-8;
/// The share of an emitter's range over which it fades to silence.
const RANGE_FADE: f32 = 0.25;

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

/// The shape in which an emitter radiates, around the direction that it is aimed in.
///
/// ```
/// // This is at full level up to 30° from its aim, and at a fifth from 90° on.
/// let trumpet = loop_audio::Cone { inner: 60.0, outer: 180.0, gain: 0.2 };
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cone {
    /// The full width of the cone in which the sound is at its own level, from 0 to 360 degrees.
    pub inner: f32,
    /// The full width of the cone outside which the sound has `gain`, from `inner` to 360 degrees.
    pub outer: f32,
    /// The gain outside the outer cone, from 0 to 1.
    pub gain: f32,
}

/// A [`Cone`] in the form that is quick to evaluate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Directivity {
    outer_cosine: f32,
    /// The reciprocal of the difference between the cosines of the two half angles.
    steepness: f32,
    outer_gain: f32,
    /// The root mean square of the gain over all directions, which is what a room receives.
    pub mean_gain: f32,
}

impl Directivity {
    pub fn new(Cone { inner, outer, gain }: Cone) -> Self {
        let [inner, outer] = [inner, outer].map(|width| (width / 2.0).to_radians().cos());
        let steepness = (inner - outer).max(1e-2).recip();
        let outer_cosine = inner - steepness.recip();
        let cone = Self { outer_cosine, steepness, outer_gain: gain, mean_gain: 1.0 };
        // Equal steps of the cosine cover equal areas of a sphere.
        let powers = (0..64).map(|step| cone.gain((step as f32 + 0.5) / 32.0 - 1.0).powi(2));
        Self { mean_gain: (powers.sum::<f32>() / 64.0).sqrt(), ..cone }
    }

    /// Returns the gain in a direction, given the cosine of its angle from the aim.
    #[inline(always)]
    pub fn gain(&self, cosine: f32) -> f32 {
        let inside = smooth_step((cosine - self.outer_cosine) * self.steepness);
        self.outer_gain + (1.0 - self.outer_gain) * inside
    }
}

/// An emitter's settings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EmitterAcoustics {
    pub occlusion: f32,
    /// The radius in metres.
    pub size: f32,
    pub range: Option<f32>,
    /// The emitter's own curve and rolloff, which replace the listener's.
    pub falloff: Option<Falloff>,
    pub rolloff: Option<f32>,
    pub cone: Option<Directivity>,
    /// The unit vector that the cone points along.
    pub aim: Vec3,
}

impl Default for EmitterAcoustics {
    fn default() -> Self {
        let (occlusion, size, range, falloff, rolloff, cone) = Default::default();
        Self { occlusion, size, range, falloff, rolloff, cone, aim: Vec3::NEG_Z }
    }
}

impl EmitterAcoustics {
    /// Sets one of the emitter's parameters.
    pub fn set(&mut self, param: Param, value: Value) {
        let number = value.optional().map(|it| it as f32);
        match param {
            Param::Occlusion => self.occlusion = number.unwrap_or_default(),
            Param::EmitterSize => self.size = number.unwrap_or_default(),
            Param::EmitterRange => self.range = number,
            Param::EmitterRolloff => self.rolloff = number,
            param => debug_assert!(false, "an emitter has no handler for {param:?}"),
        }
    }

    /// Returns the gain that the emitter's range leaves it, at a distance from its surface.
    #[inline(always)]
    pub fn reach(&self, metres: f32) -> f32 {
        self.range.map_or(1.0, |range| smooth_step((1.0 - metres / range) / RANGE_FADE))
    }
}

/// Returns the gain of an occluded sound, which is 15 dB down at full occlusion.
#[inline(always)]
pub(crate) fn occluded_gain(occlusion: f32) -> f32 {
    (1.0 - 0.58 * occlusion).powi(2)
}

/// The listener's settings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Acoustics {
    pub falloff: Falloff,
    pub rolloff: f32,
    pub floor: f32,
    pub doppler_scale: f32,
    pub air: f32,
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
            air: default(Param::Air),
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
            Param::Air => self.air = number,
            Param::DistanceScale => self.distance_scale = number,
            Param::Headphones => self.headphones = value.is_on(),
            param => debug_assert!(false, "the listener has no handler for {param:?}"),
        }
    }

    /// Returns an emitter's gain at a distance from its surface, without regard to its range.
    #[inline(always)]
    pub fn gain(&self, emitter: &EmitterAcoustics, metres: f32) -> f32 {
        let rolloff = emitter.rolloff.unwrap_or(self.rolloff);
        let gain = match emitter.falloff.unwrap_or(self.falloff) {
            Falloff::Gentle => 1.0 / (1.0 + 0.05 * rolloff * metres),
            Falloff::Power => metres.max(1.0).powf(-rolloff),
            Falloff::Inverse => 1.0 / (1.0 + rolloff * (metres.max(1.0) - 1.0)),
        };
        gain.max(self.floor)
    }

    /// Returns the variance of the filter that stands for the air and for occlusion, in seconds
    /// squared.
    #[inline(always)]
    pub fn muffling(&self, metres: f32, occlusion: f32) -> f32 {
        let air = self.air * AIR_VARIANCE * (metres - CLEAR_METRES).max(0.0);
        air.min(WALL_VARIANCE) + WALL_VARIANCE * occlusion.powi(4)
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
