use std::sync::Arc;

use bevy_asset::AssetServer;
use bevy_ecs::prelude::*;
use loop_audio::PlayingCue;

use crate::{
    ActiveBank, BankLoaded, Emitter, EmitterHandle, Loopwood, also_remove, bank::LoadingBank,
    logged,
};

/// A sound that belongs to its entity, such as a fire's crackle.
///
/// It starts once the bank is loaded, from the entity's [`Emitter`](crate::Emitter) if there is
/// one, and stops when it is removed or despawned. Changing this component or the bank restarts the
/// sound. For a sound that should outlive its entity, call
/// [`Scene::play`](loop_audio::Scene::play).
#[derive(Clone, Debug, PartialEq, Component)]
#[component(on_remove = also_remove::<Started>)]
pub struct Cue {
    /// The cue's name in the bank.
    pub name: Arc<str>,
    /// The volume, from 0 to 4.
    pub volume: f32,
}

#[derive(Component)]
pub(crate) struct Started(Option<PlayingCue>);

impl Cue {
    /// Creates the cue of this name, at full volume.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), volume: 1.0 }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.0.take().map(PlayingCue::stop);
    }
}

type Cues<'a> = (Entity, Ref<'a, Cue>, Has<Emitter>, Option<Ref<'a, EmitterHandle>>, Has<Started>);

pub(crate) fn play(
    mut commands: Commands,
    cues: Query<Cues>,
    mut loaded: MessageReader<BankLoaded>,
    (active, loading): (Option<Res<ActiveBank>>, Res<LoadingBank>),
    (engine, server): (Res<Loopwood>, Res<AssetServer>),
) {
    if active.is_some_and(|bank| loading.0.is_busy() && !server.load_state(&bank.0).is_failed()) {
        return;
    }
    let new_bank = loaded.read().count() > 0;
    for (entity, cue, has_emitter, emitter, started) in &cues {
        let newly_placed = emitter.as_ref().is_some_and(Ref::is_added);
        let due = new_bank || newly_placed || cue.is_changed() || !started;
        if due && has_emitter == emitter.is_some() {
            let scene = engine.scene();
            let playing = scene.cue(&*cue.name).and_then(|plan| {
                emitter.iter().fold(plan.volume(cue.volume), |plan, it| plan.at(it)).play()
            });
            commands.entity(entity).try_insert(Started(logged(entity, playing)));
        }
    }
}
