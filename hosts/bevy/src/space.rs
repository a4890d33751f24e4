//! The listener and the emitters, which follow their transforms.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};

use crate::{Loopwood, PoseTime, also_remove, emitter_settings::SentSettings, logged};

/// The point from which the player hears. Put it on the camera or on a child of the camera, and on
/// one entity at a time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component, Reflect)]
#[require(Transform)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Listener {
    /// True for binaural sound, and false to pan between speakers.
    pub headphones: bool,
}

/// A place that the entity's [`Instrument`](crate::Instrument) or [`Cue`](crate::Cue) sounds from.
///
/// When this is removed or despawned, notes that still ring finish at its last position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component, Reflect)]
#[require(Transform)]
#[component(on_remove = also_remove::<EmitterHandle>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Emitter;

/// The engine's handle, to put cues and recordings on an [`Emitter`], or to teleport it.
#[derive(Debug, Component)]
pub struct EmitterHandle(loop_audio::Emitter);

impl Deref for EmitterHandle {
    type Target = loop_audio::Emitter;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

pub(crate) fn add_emitters(
    mut commands: Commands,
    emitters: Query<(Entity, &GlobalTransform, Has<EmitterHandle>), With<Emitter>>,
    engine: Res<Loopwood>,
) {
    for (entity, transform, _) in emitters.iter().filter(|&(.., added)| !added) {
        if let Some(emitter) =
            logged(entity, engine.add_emitter(transform.translation().to_array()))
        {
            commands.entity(entity).try_insert((EmitterHandle(emitter), SentSettings::default()));
        }
    }
}

pub(crate) fn move_emitters(
    emitters: Query<(Entity, &GlobalTransform, &EmitterHandle), Changed<GlobalTransform>>,
    time: Res<PoseTime>,
) {
    for (entity, transform, emitter) in &emitters {
        logged(entity, emitter.move_to_at(transform.translation().to_array(), time.get()));
    }
}

pub(crate) fn move_listener(
    listeners: Query<(Entity, Ref<GlobalTransform>, Ref<Listener>)>,
    engine: Res<Loopwood>,
    time: Res<PoseTime>,
) {
    let Some((entity, transform, listener)) = listeners.iter().next() else { return };
    let (position, facing) = (transform.translation().to_array(), transform.rotation().to_array());
    let handle = engine.listener();
    if listener.is_changed() {
        logged(entity, handle.set_headphones(listener.headphones));
    }
    if listener.is_added() {
        // Teleport a new listener, so that the jump from the previous listener causes no doppler
        // shift.
        logged(entity, handle.place(position, facing));
    }
    if transform.is_changed() {
        logged(entity, handle.move_to_at(position, facing, time.get()));
    }
}
