use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use loopwood_bevy::{
    ActiveBank, BankAsset, Cue, Emitter, Key, NoteHeard, Stick, Touched,
    loop_audio::{
        Bank,
        hands::{Face, TouchKind},
        note_library::MemoryAssets,
    },
};

use crate::Game;

/// An instrument, its key, and a stick that holds the key down.
fn holding() -> (Game, [Entity; 3]) {
    let mut game = Game::new();
    game.watch::<Touched>();
    game.watch::<NoteHeard>();
    let keys = game.spawn_builtin("triangle");
    let key = game.spawn(Key::new(keys, "C4", Face::rectangle(0.02, 0.1)));
    let stick = game.spawn((Stick, Transform::from_xyz(0.0, 0.05, 0.0)));
    game.lower(stick, 6);
    game.run(50);
    assert_eq!(game.engine().stats().notes, 1);
    (game, [keys, key, stick])
}

#[test]
fn despawning_the_instrument_the_key_or_the_stick_releases_the_note() {
    for which in 0..3 {
        let (mut game, entities) = holding();
        game.world().despawn(entities[which]);
        game.run(100);
        let stats = game.engine().stats();
        assert_eq!((stats.notes, stats.voices), (0, 0), "entity {which}");
        let kinds: Vec<_> = game.seen::<Touched>().iter().map(|it| it.kind).collect();
        assert!(matches!(kinds[..], [TouchKind::Press { .. }, TouchKind::Release]), "{kinds:?}");
        let heard = game.seen::<NoteHeard>().iter().map(|it| (it.entity, it.note.is_start()));
        assert_eq!(heard.collect::<Vec<_>>(), [(entities[0], true), (entities[0], false)]);
    }
}

#[test]
fn removing_the_component_is_enough() {
    let (mut game, [.., stick]) = holding();
    game.world().entity_mut(stick).remove::<Stick>();
    game.run(2);
    assert_eq!(game.engine().stats().notes, 0);
}

#[test]
fn a_looping_cue_waits_for_its_bank_and_stops_with_its_entity() {
    let mut files = MemoryAssets::default();
    files.insert("hum.wav", crate::assets::wav(0.5));
    let text = r#"(version: 1, cues: [(name: "hum", file: "hum.wav", looping: true)])"#;
    files.insert("bank.ron", text.as_bytes());
    let bank = Bank::load_from(std::sync::Arc::new(files), "bank.ron").unwrap();

    let mut game = Game::new();
    let handle = game.world().resource::<Assets<BankAsset>>().reserve_handle();
    game.world().insert_resource(ActiveBank(handle.clone()));
    let fridge = game.spawn((Cue::new("hum"), Emitter));
    game.run(5);
    game.world().resource_mut::<Assets<BankAsset>>().insert(&handle, bank.into()).unwrap();
    game.run(100);
    assert_eq!(game.engine().stats().voices, 1);
    game.world().despawn(fridge);
    game.run(20);
    assert_eq!(game.engine().stats().voices, 0);
}
