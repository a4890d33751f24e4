//! The drum that `docs/bevy.md` shows.

use bevy_app::Startup;
use bevy_asset::AssetServer;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use loopwood_bevy::{
    Emitter, Instrument, InstrumentHandle, Listener, NoteHeard, Pad, Stick, loop_audio::hands::Face,
};

use crate::{Game, peaks};

fn spawn_drum(mut commands: Commands, server: Res<AssetServer>) {
    let kit = Instrument::new("drums", server.load("embedded://loopwood/kit"));
    let mut drum = commands.spawn((kit, Emitter, Transform::from_xyz(0.0, 0.8, -0.5)));
    drum.insert(Pad::new(drum.id(), "snare", Face::disc(0.18)));
    drum.observe(|heard: On<NoteHeard>| {
        if heard.note.is_start() {
            println!("a ripple of {}", heard.note.velocity);
        }
    });
    // In a game these two are children of the camera and of a controller.
    commands.spawn((Listener { headphones: true }, Transform::from_xyz(0.0, 1.6, 0.0)));
    commands.spawn((Stick, Transform::from_xyz(0.0, 0.9, -0.5)));
}

#[test]
fn the_manuals_drum_sounds_when_the_stick_meets_it() {
    let mut game = Game::new();
    game.0.add_systems(Startup, spawn_drum);
    game.run_until(|game| game.world().query::<&InstrumentHandle>().single(game.world()).is_ok());
    let mut sticks = game.world().query_filtered::<Entity, With<Stick>>();
    let stick = sticks.single(game.world()).unwrap();
    assert_eq!(peaks(&game.lower(stick, 9)), [0.0; 2]);
    assert!(peaks(&game.lower(stick, 5))[0] > 0.01);

    let source = include_str!("drum.rs");
    let shown = &source[source.find("fn spawn_drum").unwrap()..source.find("\n#[test]").unwrap()];
    assert!(include_str!("../../../../docs/bevy.md").contains(shown));
}
