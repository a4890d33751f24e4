use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_reflect::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};
use loop_audio::hands::{Hands, StickId, Touch, TouchKind};

use crate::{Loopwood, PoseTime, also_remove, logged, surface::Placed};

/// The tip of a stick, or a fingertip, which plays the pads, keys and buttons that it meets.
///
/// Remove it while tracking is lost, and for a frame when it teleports. That releases its keys.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component, Reflect)]
#[require(Transform, DrawnTip)]
#[component(on_remove = also_remove::<Tracked>)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Stick;

/// The world position at which to draw a stick's tip. It stays on top of any surface that the tip
/// has sunk into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct DrawnTip(pub Vec3);

/// A pad was struck, or a key or a button went down or came up. It is raised on that entity at
/// once, for haptics and controls.
#[derive(Clone, Debug, PartialEq, EntityEvent, Message)]
pub struct Touched {
    /// The pad, key or button.
    pub entity: Entity,
    /// The [`Stick`], or `None` for a [`Press`](crate::Press) or a [`Release`](crate::Release).
    pub stick: Option<Entity>,
    /// The kind of touch, with its velocity.
    pub kind: TouchKind,
}

#[derive(Component)]
pub(crate) struct Tracked(Hands, StickId);

type Surfaces<'w, 's> = Query<'w, 's, (Entity, &'static mut Placed)>;

pub(crate) fn lose(
    lost: On<Remove, Tracked>,
    mut commands: Commands,
    sticks: Query<&Tracked>,
    mut surfaces: Surfaces,
) {
    if let Ok(Tracked(hands, id)) = sticks.get(lost.entity) {
        raise(hands.lose_stick(*id), lost.entity, &mut surfaces, &mut commands);
    }
}

fn raise(touches: Vec<Touch>, stick: Entity, surfaces: &mut Surfaces, commands: &mut Commands) {
    for Touch { surface, kind, .. } in touches {
        if let Some((entity, mut it)) = surfaces.iter_mut().find(|(_, it)| it.id == Some(surface)) {
            it.touched(commands, Touched { entity, stick: Some(stick), kind });
        }
    }
}

pub(crate) fn track(
    mut commands: Commands,
    new: Query<Entity, (With<Stick>, Without<Tracked>)>,
    tracked: Query<&Tracked>,
    engine: Res<Loopwood>,
) {
    let free = (0..=u8::MAX).map(StickId).filter(|&id| tracked.iter().all(|stick| stick.1 != id));
    for (entity, id) in new.iter().zip(free) {
        commands.entity(entity).try_insert(Tracked(engine.hands(), id));
    }
}

pub(crate) fn move_sticks(
    mut commands: Commands,
    mut sticks: Query<(Entity, &GlobalTransform, &Tracked, &mut DrawnTip)>,
    mut surfaces: Surfaces,
    time: Res<PoseTime>,
) {
    for (stick, transform, &Tracked(ref hands, id), mut drawn) in &mut sticks {
        let tip = transform.translation().to_array();
        let touches = logged(stick, hands.move_stick(id, tip, time.get())).unwrap_or_default();
        raise(touches, stick, &mut surfaces, &mut commands);
        drawn.0 = hands.drawn_tip(id).map_or(tip, Into::into).into();
    }
}

pub(crate) fn log_refusals(surfaces: Query<(Entity, &Placed)>, engine: Res<Loopwood>) {
    for (surface, error) in engine.hands().take_refusals() {
        match surfaces.iter().find(|(_, placed)| placed.id == Some(surface)) {
            Some((entity, _)) => log::warn!("{entity}: {error}"),
            None => log::warn!("{error}"),
        }
    }
}
