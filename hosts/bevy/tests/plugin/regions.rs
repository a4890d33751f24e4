//! Regions and sliders.

use bevy_math::Vec3;
use bevy_transform::components::Transform;
use loopwood_bevy::{
    Region, Stick, TipPlace,
    loop_audio::{
        Action, Bus, Volume,
        hands::{Axis, Face},
    },
};

use crate::{Game, peaks};

#[test]
fn a_region_holds_its_note_and_sets_its_value_until_it_is_despawned() {
    let mut game = Game::new();
    let keys = game.spawn_builtin("triangle");
    let axis = Axis::new(Action::BusVolume(Bus::Master, Volume::SILENT), 0.0, 1.0);
    let slider = Region::slider(axis, Face::rectangle(1.0, 1.0), 1.0);
    let region = Region { note: Some((keys, "A4".into())), ..slider };
    let region = game.spawn((region, Transform::from_xyz(2.0, 0.0, 0.0)));
    assert_eq!(peaks(&game.run(5)), [0.0; 2]);

    game.spawn((Stick, Transform::from_xyz(2.25, 0.5, 0.0)));
    assert!(peaks(&game.run(10))[0] > 0.01);
    assert_eq!(game.engine().mixer().volume(Bus::Master), 0.75);
    assert_eq!(game.world().get(region), Some(&TipPlace(Some(Vec3::new(0.75, 0.5, 0.5)))));

    game.world().despawn(region);
    game.run(5);
    assert_eq!(game.engine().stats().notes, 0);
}
