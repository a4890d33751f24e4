use std::sync::Arc;

use bevy_ecs::prelude::*;
use loop_audio::PlayingCue;

use crate::{
    ActiveBank, BankLoaded, EmitterHandle, Loopwood, active::LoadingBank, also_remove, logged,
};

/// A sound that belongs to its entity, such as a fire's crackle.
///
/// It starts once the bank is loaded, from the entity's [`Emitter`](crate::Emitter) if it has one,
/// and stops when it is removed or despawned. For a sound that should outlive its cause, call
/// [`Scene::play`](loop_audio::Scene::play).
#[derive(Component, Clone, Debug)]
#[component(on_remove = also_remove::<Started>)]
pub struct Cue {
    /// Its name in the bank.
    pub name: Arc<str>,
    /// From 0 to 1.
    pub volume: f32,
}

#[derive(Component)]
pub(crate) struct Started(Option<PlayingCue>);

impl Cue {
    /// The cue of this name, at full volume.
    pub fn new(name: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), volume: 1.0 }
    }
}

impl Drop for Started {
    fn drop(&mut self) {
        self.0.take().map(PlayingCue::stop);
    }
}

type Cues<'a> = (Entity, Ref<'a, Cue>, Option<&'a EmitterHandle>, Has<Started>);

pub(crate) fn play(
    mut commands: Commands,
    cues: Query<Cues>,
    mut loaded: MessageReader<BankLoaded>,
    (active, loading): (Option<Res<ActiveBank>>, Res<LoadingBank>),
    engine: Res<Loopwood>,
) {
    if active.is_some() && loading.0.is_busy() {
        return;
    }
    let new_bank = loaded.read().count() > 0;
    for (entity, cue, emitter, started) in &cues {
        if new_bank || cue.is_changed() || !started {
            let scene = engine.scene();
            let playing = scene.cue(&*cue.name).and_then(|plan| {
                emitter.into_iter().fold(plan.volume(cue.volume), |plan, it| plan.at(it)).play()
            });
            commands.entity(entity).try_insert(Started(logged(entity, playing)));
        }
    }
}
