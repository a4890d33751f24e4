use loopwood_bevy::{Microphone, loop_audio::InputState};

use crate::{Game, logged};

#[test]
#[ignore = "needs the ALSA devices of scripts/test-scene"]
fn the_resource_opens_and_closes_the_device_and_is_removed_if_there_is_none() {
    let mut game = Game::new();
    let named = |name: &str| Microphone { device: Some(name.into()), ..Microphone::default() };
    game.world().insert_resource(named("Headset"));
    game.run_until(|game| game.engine().input().state() == InputState::Open);
    game.world().remove_resource::<Microphone>();
    game.run_until(|game| game.engine().input().state() == InputState::Closed);

    game.world().insert_resource(named("kazoo"));
    game.run_until(|_| logged::count(&["microphone", "no such device"]) == 1);
    game.run(2);
    assert!(!game.world().contains_resource::<Microphone>());
}
