use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use loopwood_bevy::{Emitter, InstrumentHandle, Listener};

use crate::{Game, peaks};

#[test]
fn a_listener_on_the_camera_hears_an_emitter_from_where_both_are() {
    let mut game = Game::new();
    let camera = game.spawn(Transform::from_xyz(10.0, 0.0, 0.0));
    game.spawn((Listener::default(), ChildOf(camera)));
    let kit = game.spawn_builtin("kit");
    game.world().entity_mut(kit).insert((Emitter, Transform::from_xyz(12.0, 0.0, 0.0)));
    let balance = |game: &mut Game| {
        game.run(100);
        game.world().get::<InstrumentHandle>(kit).unwrap().strike("snare", 1.0).unwrap();
        let [left, right] = peaks(&game.run(10));
        ((right - left) / (right + left)).round()
    };
    assert_eq!(balance(&mut game), 1.0);
    game.world().get_mut::<Transform>(camera).unwrap().rotate_y(std::f32::consts::PI);
    assert_eq!(balance(&mut game), -1.0);
    game.world().get_mut::<Transform>(kit).unwrap().translation.x = 8.0;
    assert_eq!(balance(&mut game), 1.0);
    game.world().entity_mut(kit).remove::<Emitter>();
    assert_eq!(balance(&mut game), 0.0);
}

#[test]
fn an_instrument_keeps_its_place_when_another_of_its_name_is_despawned() {
    let mut game = Game::new();
    let [old, new] = [-2.0, 2.0].map(|x| {
        let kit = game.builtin("kit");
        let entity = game.spawn((kit, Emitter, Transform::from_xyz(x, 0.0, 0.0)));
        game.run(2);
        entity
    });
    game.world().despawn(old);
    game.run(2);
    game.world().get::<InstrumentHandle>(new).unwrap().strike("snare", 1.0).unwrap();
    let [left, right] = peaks(&game.run(10));
    assert!(right > 10.0 * left);
}
