use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform};

use crate::{Listener, Loopwood, logged, reflect};

/// A box that reflects the sounds in it. Its position and orientation are relative to its entity,
/// and its size is in metres, whatever the scale.
///
/// A world may have many rooms. The engine gets the one that is nearest to the [`Listener`], or the
/// smallest of those that the listener is in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Component, Reflect)]
#[require(Transform)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct Room(#[reflect(remote = reflect::Room)] pub loop_audio::Room);

impl Room {
    fn in_world(&self, transform: &GlobalTransform) -> loop_audio::Room {
        let mut turn = transform.rotation();
        [turn.x, turn.y, turn.z, turn.w] = self.0.orientation;
        loop_audio::Room {
            position: transform.transform_point(self.0.position.into()).to_array(),
            orientation: (transform.rotation() * turn).to_array(),
            ..self.0
        }
    }
}

/// Sends the listener's room when it changes. So a world with no rooms leaves the engine's alone.
pub(crate) fn follow(
    rooms: Query<(Entity, &Room, &GlobalTransform)>,
    listeners: Query<&GlobalTransform, With<Listener>>,
    mut sent: Local<Option<(Entity, loop_audio::Room)>>,
    engine: Res<Loopwood>,
) {
    if rooms.is_empty() && sent.is_none() {
        return;
    }
    let head = listeners.iter().next().map_or([0.0; 3], |it| it.translation().to_array());
    let (listener, scale) = (engine.listener(), engine.listener().distance_scale());
    // Neither number is negative, so their bits sort as they do.
    let rank = |room: &loop_audio::Room| {
        [room.metres_from(head, scale), room.size.iter().product()].map(f32::to_bits)
    };
    // A transform whose scale is 0 has no rotation.
    let rooms =
        rooms.iter().filter(|(.., transform)| transform.affine().matrix3.determinant() != 0.0);
    let placed = rooms.map(|(entity, room, transform)| (entity, room.in_world(transform)));
    let nearest = placed.min_by_key(|(_, room)| rank(room));
    if let Some((entity, _)) = nearest.or(*sent).filter(|_| nearest != *sent) {
        logged(entity, listener.set_room(nearest.map(|(_, room)| room)));
        *sent = nearest;
    }
}
