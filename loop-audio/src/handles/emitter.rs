use std::sync::Arc;

use loop_core::When;
use mint::Vector3;

use super::engine::Engine;
use crate::{
    Error,
    action::Action,
    control::{Pose, Stamp},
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
