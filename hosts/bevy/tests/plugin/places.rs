//! Rooms, the settings of emitters, and cues that change as they play.

use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use loopwood_bevy::{
    ActiveBank, BankAsset, BankLoaded, Cue, CueEnded, EmitterSettings, Listener, Room,
    loop_audio::{self, Absorption, Bank, Cone},
};

use crate::{Game, peaks};

fn forest() -> Game {
    let mut game = Game::new();
    let bank =
        game.world().resource_mut::<Assets<BankAsset>>().add(Bank::builtin("forest").unwrap());
    game.world().insert_resource(ActiveBank(bank));
    game.watch::<BankLoaded>();
    game.run_until(|game| !game.seen::<BankLoaded>().is_empty());
    game
}

#[test]
fn the_listener_gets_the_smallest_room_that_it_is_in() {
    let mut game = Game::new();
    let listener = game.spawn(Listener::default());
    let room = |size| {
        Room(loop_audio::Room {
            position: [0.0, 1.0, 0.0],
            ..loop_audio::Room::new(size, Absorption::STONE)
        })
    };
    let hall = game.spawn(room([30.0, 9.0, 30.0]));
    let booth = game.spawn((room([2.0; 3]), Transform::from_xyz(10.0, 0.0, 0.0)));
    let heard = |game: &mut Game| {
        game.run(1);
        game.engine().listener().room().map(|room| (room.size[0], room.position))
    };
    assert_eq!(heard(&mut game), Some((30.0, [0.0, 1.0, 0.0])));
    game.world().get_mut::<Transform>(listener).unwrap().translation.x = 10.5;
    assert_eq!(heard(&mut game), Some((2.0, [10.0, 1.0, 0.0])));
    game.world().despawn(booth);
    game.world().get_mut::<Room>(hall).unwrap().0.size[0] = 40.0;
    assert_eq!(heard(&mut game), Some((40.0, [0.0, 1.0, 0.0])));
    game.world().despawn(hall);
    assert_eq!(heard(&mut game), None);
}

#[test]
fn settings_apply_from_a_cues_start_follow_the_transform_and_go_with_their_component() {
    let mut game = forest();
    let cone = Some(Cone { inner: 90.0, outer: 180.0, gain: 0.0 });
    let settings = EmitterSettings { cone, ..EmitterSettings::default() };
    let fire = game.spawn((Cue::new("fire"), settings, Transform::from_xyz(0.0, 0.0, -2.0)));
    assert_eq!(peaks(&game.run(50)), [0.0; 2]);
    let mut level_after = |change: &dyn Fn(&mut EntityWorldMut)| {
        change(&mut game.world().entity_mut(fire));
        game.run(50);
        // The fire's loop is six seconds long.
        peaks(&game.run(600))[0]
    };
    let full = level_after(&|it| it.get_mut::<Transform>().unwrap().rotate_y(3.0));
    assert!(full > 0.01);
    assert!(
        level_after(&|it| it.get_mut::<EmitterSettings>().unwrap().occlusion = 1.0) < 0.2 * full
    );
    assert_eq!(level_after(&|it| it.get_mut::<EmitterSettings>().unwrap().range = Some(1.0)), 0.0);
    assert!((level_after(&|it| _ = it.remove::<EmitterSettings>()) / full - 1.0).abs() < 0.05);
}

#[test]
fn a_cue_pauses_speeds_up_tells_of_its_end_and_fades_when_despawned() {
    let mut game = forest();
    game.watch::<CueEnded>();
    let entity = game.spawn(Cue { paused: true, ..Cue::new("pickup") });
    assert_eq!(peaks(&game.run(200)), [0.0; 2]);
    *game.world().get_mut::<Cue>(entity).unwrap() = Cue { pitch: 4.0, ..Cue::new("pickup") };
    assert!(peaks(&game.run(30))[0] > 0.01);
    assert_eq!(game.seen::<CueEnded>(), [CueEnded { entity }]);

    let fire = game.spawn(Cue { fade_out: 2.0, ..Cue::new("fire") });
    game.run(10);
    game.world().despawn(fire);
    game.run(100);
    assert!(peaks(&game.run(105))[0] > 1e-3 && peaks(&game.run(10)) == [0.0; 2]);
}
