use std::sync::Arc;

use bevy_asset::AssetServer;
use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use loop_audio::{Error, PlayingCue};

use crate::{
    ActiveBank, BankLoaded, Emitter, EmitterHandle, Loopwood, also_remove, bank::LoadingBank,
    logged,
};

/// A sound that belongs to its entity, such as a fire's crackle.
///
/// It starts once the bank is loaded, from the entity's [`Emitter`](crate::Emitter) if there is
/// one, and stops when it is removed or despawned. Inserting the component again, adding an emitter
/// or changing the bank restarts the sound. For a sound that should outlive its entity, call
/// [`Scene::play`](loop_audio::Scene::play).
#[derive(Clone, Debug, PartialEq, Component, Reflect)]
#[component(on_discard = also_remove::<Started>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Cue {
    /// The cue's name in the bank. Changing it stops the sound and plays the other cue.
    pub name: Arc<str>,
    /// The volume, from 0 to 4. The sound glides to a new volume, so a fade may set this in every
    /// frame.
    pub volume: f32,
}

#[derive(Component)]
pub(crate) struct Started {
    /// The sound, or `None` if the engine refused it.
    playing: Option<PlayingCue>,
    /// The values that the engine was last given. Bevy reports only that some field was written.
    sent: Cue,
}

impl Cue {
    /// Creates the cue of this name, at full volume.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), volume: 1.0 }
    }

    /// Compares bits, so that a NaN is refused once and not in every frame.
    fn has_volume_of(&self, other: &Self) -> bool {
        self.volume.to_bits() == other.volume.to_bits()
    }
}

impl Default for Cue {
    fn default() -> Self {
        Self::new("")
    }
}

impl Started {
    /// Returns whether `cue` needs a new sound, and not just a change to this one.
    fn is_outdated_by(&self, cue: &Cue) -> bool {
        self.sent.name != cue.name || (self.playing.is_none() && !cue.has_volume_of(&self.sent))
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.playing.take().map(PlayingCue::stop);
    }
}

type Cues<'a> =
    (Entity, &'a Cue, Has<Emitter>, Option<Ref<'a, EmitterHandle>>, Option<&'a mut Started>);

pub(crate) fn play(
    mut commands: Commands,
    mut cues: Query<Cues>,
    mut loaded: MessageReader<BankLoaded>,
    (active, loading): (Option<Res<ActiveBank>>, Res<LoadingBank>),
    (engine, server): (Res<Loopwood>, Res<AssetServer>),
) {
    if active.is_some_and(|bank| loading.0.is_busy() && !server.load_state(&bank.0).is_failed()) {
        return;
    }
    let new_bank = loaded.read().count() > 0;
    for (entity, cue, has_emitter, emitter, started) in &mut cues {
        let newly_placed = emitter.as_ref().is_some_and(Ref::is_added);
        let is_outdated = started.as_ref().is_none_or(|it| it.is_outdated_by(cue));
        let due = new_bank || newly_placed || is_outdated;
        if due && has_emitter == emitter.is_some() {
            let scene = engine.scene();
            let playing = scene.cue(&*cue.name).and_then(|plan| {
                emitter.iter().fold(plan.volume(cue.volume), |plan, it| plan.at(it)).play()
            });
            // If the engine refuses a new name, the old sound goes on.
            let earlier = || started.filter(|_| !new_bank)?.playing.take();
            let playing = logged(entity, playing).or_else(earlier);
            let started = Started { playing, sent: cue.clone() };
            commands.entity(entity).try_insert(started);
        }
    }
}

pub(crate) fn set_volumes(mut cues: Query<(Entity, &Cue, &mut Started)>) {
    for (entity, cue, mut started) in &mut cues {
        let Some(playing) = started.playing.as_ref().filter(|_| !cue.has_volume_of(&started.sent))
        else {
            continue;
        };
        let outcome = playing.set_volume(cue.volume);
        // A volume that a full queue refuses is sent again in the next frame.
        if outcome != Err(Error::QueueFull) {
            logged(entity, outcome);
            started.sent.volume = cue.volume;
        }
    }
}
