use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use loopwood_bevy::{
    ActiveBank, BankAsset, Cue, Emitter, Instrument, InstrumentHandle, Key, NoteHeard, Stick,
    Touched,
    loop_audio::{
        Bank, Preset, When,
        hands::{Face, TouchKind},
        note_library::MemoryAssets,
    },
};

use crate::Game;

/// Sets up an instrument, its key, and a stick that holds the key down.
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
fn instruments_of_ever_new_names_can_be_spawned_and_despawned_without_end() {
    let mut game = Game::new();
    let preset = game.builtin("triangle").preset;
    for number in 0..300 {
        let bell = game.spawn(Instrument::new(format!("bell {number}"), preset.clone()));
        game.run(1);
        game.world().get::<InstrumentHandle>(bell).unwrap().strike(60, 1.0).unwrap();
        game.world().despawn(bell);
        game.run(1);
    }
    assert!(game.engine().instruments().is_empty());
}

#[test]
fn an_instrument_stays_while_an_entity_the_song_or_the_games_code_needs_it() {
    let mut game = Game::new();
    let (engine, preset) = (game.engine(), game.builtin("triangle").preset);
    engine.add_instrument_as("in code", Preset::builtin("triangle").unwrap()).unwrap();
    let entities = ["in code", "shared", "recorded", "idle"]
        .map(|name| game.spawn(Instrument::new(name, preset.clone())));
    let twin = game.spawn(Instrument::named("shared"));
    game.run(2);
    engine.looper().record(When::Now).unwrap();
    engine.instrument("recorded").unwrap().strike(60, 1.0).unwrap();
    let mut names_without = |entities: &[Entity]| {
        entities.iter().for_each(|&entity| assert!(game.world().despawn(entity)));
        game.run(2);
        let mut names: Vec<_> =
            engine.instruments().iter().map(|it| it.name().to_owned()).collect();
        names.sort();
        names
    };
    assert_eq!(names_without(&entities), ["in code", "recorded", "shared"]);
    engine.looper().cancel_take().unwrap();
    assert_eq!(names_without(&[twin]), ["in code"]);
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
