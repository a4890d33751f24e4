use mint::{Quaternion, Vector3};

use super::engine::Engine;
use crate::{Error, action::Action, control::Pose, dsp::Falloff, link::HostTime, prepared::Hrtf};

/// A handle on the ears that hear an engine's [emitters](crate::Emitter). Clones share it.
///
/// Space is right-handed, as in OpenXR and Bevy. The listener starts at the origin and faces -Z,
/// with +Y up and +X to its right. An orientation is a [`mint`] quaternion or `[x, y, z, w]`.
#[derive(Clone, Debug)]
pub struct Listener {
    engine: Engine,
}

impl Engine {
    /// The listener.
    pub fn listener(&self) -> Listener {
        Listener { engine: self.clone() }
    }
}

impl Listener {
    /// Puts it somewhere else with no doppler shift, as for a teleport.
    pub fn place(
        &self,
        position: impl Into<Vector3<f32>>,
        orientation: impl Into<Quaternion<f32>>,
    ) -> Result<(), Error> {
        self.engine.control().place(pose(position, orientation))
    }

    /// Moves it on by one frame of the game, as [`Emitter::move_to`](crate::Emitter::move_to) does.
    pub fn move_to(
        &self,
        position: impl Into<Vector3<f32>>,
        orientation: impl Into<Quaternion<f32>>,
    ) -> Result<(), Error> {
        self.engine.control().move_on(pose(position, orientation), None)
    }

    /// Like [`move_to`](Self::move_to), to its pose at `time`, which may be a predicted one.
    pub fn move_to_at(
        &self,
        position: impl Into<Vector3<f32>>,
        orientation: impl Into<Quaternion<f32>>,
        time: impl Into<HostTime>,
    ) -> Result<(), Error> {
        self.engine.control().move_on(pose(position, orientation), Some(time.into()))
    }

    /// Renders emitters binaurally, or pans them between speakers, which is the default.
    pub fn set_headphones(&self, headphones: bool) -> Result<(), Error> {
        self.engine.perform(Action::Headphones(headphones))
    }

    /// Sets the head that headphones are rendered with.
    pub fn set_hrtf(&self, hrtf: Hrtf) -> Result<(), Error> {
        self.engine.perform(Action::Hrtf(hrtf))
    }

    /// Sets the curve by which sounds fade with distance.
    pub fn set_falloff(&self, falloff: Falloff) -> Result<(), Error> {
        self.engine.perform(Action::Falloff(falloff))
    }

    /// Sets how fast they fade, from 0 (not at all) to 1,000. Default 1.
    pub fn set_rolloff(&self, rolloff: f32) -> Result<(), Error> {
        self.engine.perform(Action::Rolloff(rolloff))
    }

    /// Sets the gain below which distance takes no sound, from 0 to 1. Default 0.
    pub fn set_floor(&self, gain: f32) -> Result<(), Error> {
        self.engine.perform(Action::Floor(gain))
    }

    /// Scales speeds for the doppler shift, from 0 (off) to 1,000. Default 1.
    pub fn set_doppler_scale(&self, scale: f32) -> Result<(), Error> {
        self.engine.perform(Action::DopplerScale(scale))
    }

    /// Sets the metres in one unit of the game's world, from a millionth to a million. Default 1.
    pub fn set_distance_scale(&self, metres: f32) -> Result<(), Error> {
        self.engine.perform(Action::DistanceScale(metres))
    }
}

fn pose(position: impl Into<Vector3<f32>>, orientation: impl Into<Quaternion<f32>>) -> Pose {
    Pose::Listener(position.into().into(), orientation.into().into())
}
