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

/// A handle on a place in the world that sounds come from. Clones share it.
///
/// A position is a [`mint`] vector or an array: +X is right, +Y up and -Z ahead. The emitter is
/// removed once its handles are dropped and no instrument or recording is on it. Notes that still
/// ring then finish where they are.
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
/// let audio = offline.render(0.1)?;
/// let peak = |side| audio.iter().skip(side).step_by(2).fold(0.0, |peak, x| x.max(peak));
/// assert!(peak(1) > 100.0 * peak(0));
/// # Ok::<(), loop_audio::Error>(())
/// ```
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
    /// What actions and logs call it.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Puts it somewhere else with no doppler shift, as for a teleport.
    pub fn place(&self, position: impl Into<Vector3<f32>>) -> Result<(), Error> {
        self.0.engine.control().place(self.pose(position))
    }

    /// Moves it on by one frame of the game. Its speed comes from the time since the last move.
    /// The first move, or one after a quarter of a second without any, only places it.
    pub fn move_to(&self, position: impl Into<Vector3<f32>>) -> Result<(), Error> {
        self.0.engine.control().move_on(self.pose(position), None)
    }

    /// Like [`move_to`](Self::move_to), to where it is at `time`. The frame's own time gives a
    /// truer speed than the time of the call.
    pub fn move_to_at(
        &self,
        position: impl Into<Vector3<f32>>,
        time: impl Into<HostTime>,
    ) -> Result<(), Error> {
        self.0.engine.control().move_on(self.pose(position), Some(time.into()))
    }

    /// The name by which `engine` knows it.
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
