use std::sync::Arc;

use loop_core::{Param, Target, When};
use mint::Vector3;

use super::engine::Engine;
use crate::{
    Error,
    action::Action,
    control::{Pose, Stamp},
    dsp::{Cone, Falloff},
    link::{EmitterId, HostTime},
};

/// A handle on a point in the game's world that sounds come from.
///
/// ```
/// use loop_audio::{Config, Offline, Preset};
///
/// let mut offline = Offline::new(Config::default())?;
/// let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
/// let stage = offline.engine().add_emitter([3.0, 0.0, 0.0])?;
/// kit.set_emitter(Some(&stage))?;
/// kit.strike("snare", 0.8)?;
///
/// // The snare is heard on the right, which is channel 1.
/// let audio = offline.render(0.1)?;
/// let peak = |channel| audio.iter().skip(channel).step_by(2).fold(0.0, |peak, x| x.max(peak));
/// assert!(peak(1) > 100.0 * peak(0));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// A position is a [`mint`] vector or an array: +X is right, +Y is up and -Z is ahead. The 3D
/// renderer costs nothing while no emitter sounds.
///
/// Clones refer to the same emitter. The emitter is removed once all its handles are dropped and no
/// instrument or recording uses it. Notes that still ring then finish at its last position.
///
/// # Doppler shift
///
/// Pitch is multiplied by (340 + l) / (340 + e), where `l` and `e` are the listener's and the
/// emitter's speeds in m/s along the line from the listener to the emitter. Each speed is capped at
/// 90% of 340. The shift glides over about 0.1 s.
#[derive(Clone, Debug)]
pub struct Emitter(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    engine: Engine,
    name: Arc<str>,
    id: EmitterId,
}

impl Engine {
    /// Adds an emitter, for instruments and recordings to sound from.
    pub fn add_emitter(&self, position: impl Into<Vector3<f32>>) -> Result<Emitter, Error> {
        let mut control = self.control();
        let name = control.space.emitters.free_name();
        let action = Action::Emitter(name.clone(), position.into().into());
        control.perform(action, When::Now, Stamp::Now)?;
        let id = control.space.emitters.find(&name)?;
        Ok(Emitter(Arc::new(Shared { engine: self.clone(), name, id })))
    }
}

impl Emitter {
    /// Returns the name that actions and logs use for the emitter.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Moves the emitter at once, with no doppler shift, as for a teleport.
    pub fn place(&self, position: impl Into<Vector3<f32>>) -> Result<(), Error> {
        self.0.engine.control().place(self.pose(position))
    }

    /// Moves the emitter to its position for this frame of the game.
    ///
    /// The move glides over the time since the previous move, which also gives the emitter's speed.
    /// The first move, or one after a quarter of a second without any, acts like
    /// [`place`](Self::place). If the next move is more than 0.1 s overdue, judging by the usual
    /// interval between moves, the emitter counts as at rest.
    ///
    /// With [`Renderer::render`](crate::Renderer::render), which has no clock, this call is timed
    /// only to the nearest callback, so the doppler shift wavers. Use
    /// [`move_to_at`](Self::move_to_at) there. Do not mix the two methods on one emitter or
    /// listener.
    pub fn move_to(&self, position: impl Into<Vector3<f32>>) -> Result<(), Error> {
        self.0.engine.control().move_to(self.pose(position), None)
    }

    /// Moves the emitter as [`move_to`](Self::move_to) does, to its position at `time`. The game
    /// frame's own time gives a more accurate speed than the time of the call.
    pub fn move_to_at(
        &self,
        position: impl Into<Vector3<f32>>,
        time: impl Into<HostTime>,
    ) -> Result<(), Error> {
        self.0.engine.control().move_to(self.pose(position), Some(time.into()))
    }

    /// Sets how far walls hide the emitter from the listener, from 0 to 1. At 1, its bass is 15 dB
    /// down and little is left above 1 kHz.
    ///
    /// The engine knows no geometry, so the game casts the rays. It may call this in every frame,
    /// as it does [`move_to`](Self::move_to). The sound follows in about a tenth of a second.
    pub fn set_occlusion(&self, occlusion: f32) -> Result<(), Error> {
        let Shared { engine, name, .. } = &*self.0;
        engine
            .control()
            .send_or_hold(Some(name.clone()), Action::Occlusion(name.clone(), occlusion))
    }

    /// Makes the emitter loudest in the direction of its aim, or with `None` the same all around.
    pub fn set_cone(&self, cone: Option<Cone>) -> Result<(), Error> {
        self.0.engine.perform(Action::Cone(self.0.name.clone(), cone))
    }

    /// Points the emitter's cone along a vector of any length but 0. It starts along -Z. A game may
    /// call this in every frame.
    pub fn aim(&self, direction: impl Into<Vector3<f32>>) -> Result<(), Error> {
        let Shared { engine, name, .. } = &*self.0;
        engine
            .control()
            .send_or_hold(Some(name.clone()), Action::Aim(name.clone(), direction.into().into()))
    }

    /// Makes the emitter a sphere with this radius in metres. Distance counts from its surface, and
    /// the sound moves towards the middle as the listener comes near. At the centre, both ears hear
    /// the same.
    pub fn set_size(&self, metres: f32) -> Result<(), Error> {
        self.0.engine.perform(Action::EmitterSize(self.0.name.clone(), metres))
    }

    /// Sets the metres beyond which the emitter is silent, or with `None` removes that limit. It
    /// fades over the last quarter of the range. Cues that are out of range cost next to nothing.
    pub fn set_range(&self, metres: Option<f32>) -> Result<(), Error> {
        self.0.engine.perform(Action::EmitterRange(self.0.name.clone(), metres))
    }

    /// Gives the emitter its own curve for fading with distance, or with `None` the listener's.
    pub fn set_falloff(&self, falloff: Option<Falloff>) -> Result<(), Error> {
        self.0.engine.perform(Action::EmitterFalloff(self.0.name.clone(), falloff))
    }

    /// Gives the emitter its own rolloff, from 0 to 1,000, or with `None` the listener's.
    pub fn set_rolloff(&self, rolloff: Option<f32>) -> Result<(), Error> {
        self.0.engine.perform(Action::EmitterRolloff(self.0.name.clone(), rolloff))
    }

    /// Returns how far walls hide the emitter.
    pub fn occlusion(&self) -> f32 {
        self.param(Param::Occlusion).unwrap_or_default()
    }

    /// Returns the emitter's radius in metres.
    pub fn size(&self) -> f32 {
        self.param(Param::EmitterSize).unwrap_or_default()
    }

    /// Returns the metres beyond which the emitter is silent, if it has such a limit.
    pub fn range(&self) -> Option<f32> {
        self.param(Param::EmitterRange)
    }

    /// Returns the emitter's own rolloff, if it has one.
    pub fn rolloff(&self) -> Option<f32> {
        self.param(Param::EmitterRolloff)
    }

    fn param(&self, param: Param) -> Option<f32> {
        self.0.engine.control().param(Target::Emitter(self.0.id.0), param).map(|it| it as f32)
    }

    /// Returns the emitter's name, or an error if the emitter does not belong to `engine`.
    pub(super) fn name_in(&self, engine: &Engine) -> Result<Arc<str>, Error> {
        self.id_in(engine).map(|_| self.0.name.clone())
    }

    pub(super) fn id_in(&self, engine: &Engine) -> Result<EmitterId, Error> {
        let id = self.0.engine.is(engine).then_some(self.0.id);
        id.ok_or_else(|| Error::NoEmitter(format!("{} of another engine", self.name())))
    }

    fn pose(&self, position: impl Into<Vector3<f32>>) -> Pose {
        Pose::Emitter(self.0.name.clone(), position.into().into())
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.engine.control().drop_emitter(&self.name);
    }
}
