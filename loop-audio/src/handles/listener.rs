use mint::{Quaternion, Vector3};

use super::engine::Engine;
use crate::{
    Error,
    action::Action,
    control::Pose,
    dsp::{Falloff, Room},
    link::HostTime,
    prepared::Hrtf,
};

/// A handle on the listener, the head from which an engine's [emitters](crate::Emitter) are heard.
///
/// ```
/// use loop_audio::{Config, Offline, Preset};
///
/// let mut offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// let stage = offline.engine().add_emitter([0.0, 0.0, 0.0])?;
/// kit.set_emitter(Some(&stage))?;
///
/// // Stand three metres to the right of the stage, facing -Z.
/// offline.engine().listener().place([3.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0])?;
/// offline.render(0.1)?;
/// kit.strike("snare", 0.8)?;
///
/// // The snare is heard on the left, which is channel 0.
/// let audio = offline.render(0.1)?;
/// let peak = |channel| audio.iter().skip(channel).step_by(2).fold(0.0, |peak, x| x.max(peak));
/// assert!(peak(0) > 100.0 * peak(1));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// An engine has one listener, and every handle refers to it.
///
/// Space is right-handed, as in OpenXR and Bevy. The listener starts at the origin and faces -Z,
/// with +Y up and +X to its right. An orientation is a [`mint`] quaternion or `[x, y, z, w]`.
#[derive(Clone, Debug)]
pub struct Listener {
    pub(super) engine: Engine,
}

impl Engine {
    /// Returns a handle on the listener.
    pub fn listener(&self) -> Listener {
        Listener { engine: self.clone() }
    }
}

impl Listener {
    /// Moves the listener at once, with no doppler shift, as for a teleport.
    pub fn place(
        &self,
        position: impl Into<Vector3<f32>>,
        orientation: impl Into<Quaternion<f32>>,
    ) -> Result<(), Error> {
        self.engine.control().place(pose(position, orientation))
    }

    /// Moves the listener to its pose for this frame of the game, as
    /// [`Emitter::move_to`](crate::Emitter::move_to) does for an emitter.
    pub fn move_to(
        &self,
        position: impl Into<Vector3<f32>>,
        orientation: impl Into<Quaternion<f32>>,
    ) -> Result<(), Error> {
        self.engine.control().move_to(pose(position, orientation), None)
    }

    /// Moves the listener as [`move_to`](Self::move_to) does, to its pose at `time`. The time may
    /// be a predicted display time.
    pub fn move_to_at(
        &self,
        position: impl Into<Vector3<f32>>,
        orientation: impl Into<Quaternion<f32>>,
        time: impl Into<HostTime>,
    ) -> Result<(), Error> {
        self.engine.control().move_to(pose(position, orientation), Some(time.into()))
    }

    /// Renders emitters binaurally if `headphones` is true. By default they are panned between
    /// speakers.
    ///
    /// On speakers, a sound is panned at constant power by how far to the side it is. On
    /// headphones, every emitter is encoded into one third-order ambisonic field, and sixteen
    /// filters of 2 ms decode that field for both ears. So the convolution costs the same for any
    /// number of emitters. In both modes, a sound within 9 cm of the centre of the head moves
    /// smoothly to the middle.
    pub fn set_headphones(&self, headphones: bool) -> Result<(), Error> {
        self.engine.perform(Action::Headphones(headphones))
    }

    /// Sets the head-related transfer function (HRTF) that is used for headphones.
    pub fn set_hrtf(&self, hrtf: Hrtf) -> Result<(), Error> {
        self.engine.perform(Action::Hrtf(hrtf))
    }

    /// Sets the curve by which sounds fade with distance.
    pub fn set_falloff(&self, falloff: Falloff) -> Result<(), Error> {
        self.engine.perform(Action::Falloff(falloff))
    }

    /// Sets how fast sounds fade with distance, from 0 (not at all) to 1,000. The default is 1.
    pub fn set_rolloff(&self, rolloff: f32) -> Result<(), Error> {
        self.engine.perform(Action::Rolloff(rolloff))
    }

    /// Sets the lowest gain to which distance can fade a sound, from 0 to 1. The default is 0.
    pub fn set_floor(&self, gain: f32) -> Result<(), Error> {
        self.engine.perform(Action::Floor(gain))
    }

    /// Scales speeds for the doppler shift, from 0 (off) to 1,000. The default is 1.
    pub fn set_doppler_scale(&self, scale: f32) -> Result<(), Error> {
        self.engine.perform(Action::DopplerScale(scale))
    }

    /// Sets the number of metres in one unit of the game's world, from a millionth to a million.
    /// The default is 1.
    pub fn set_distance_scale(&self, metres: f32) -> Result<(), Error> {
        self.engine.perform(Action::DistanceScale(metres))
    }

    /// Scales how much the air dulls far sounds, from 0 (not at all) to 100. The default is 1.
    pub fn set_air(&self, scale: f32) -> Result<(), Error> {
        self.engine.perform(Action::Air(scale))
    }

    /// Crossfades to a room, or with `None` to the open air. Every sound on an emitter in the room
    /// gets its reflections and its reverb, as long as the listener is in it too.
    ///
    /// ```
    /// use loop_audio::{Absorption, Config, Offline, Preset, Room};
    ///
    /// let mut offline = Offline::new(Config::default())?;
    /// let engine = offline.engine().clone();
    /// engine.listener().set_room(Some(Room::new([20.0, 8.0, 30.0], Absorption::STONE)))?;
    /// let kit = engine.add_instrument(Preset::builtin("kit")?)?;
    /// kit.set_emitter(Some(&engine.add_emitter([0.0, 0.0, -3.0])?))?;
    /// kit.strike("snare", 0.8)?;
    ///
    /// // The hall still rings two seconds later.
    /// offline.render(2.0)?;
    /// assert!(offline.render(0.1)?.iter().any(|sample| sample.abs() > 1e-4));
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn set_room(&self, room: Option<Room>) -> Result<(), Error> {
        self.engine.control().send_or_hold(None, Action::Room(room.map(Box::new)))
    }
}

fn pose(position: impl Into<Vector3<f32>>, orientation: impl Into<Quaternion<f32>>) -> Pose {
    Pose::Listener(position.into().into(), orientation.into().into())
}
