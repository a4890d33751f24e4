//! Worlds that are written to a scene file, and loaded from it by Bevy's own loader.

use bevy_asset::{AssetServer, Handle};
use bevy_ecs::prelude::*;
use bevy_transform::components::{GlobalTransform, Transform, TransformTreeChanged};
use bevy_world_serialization::{
    DynamicWorld, DynamicWorldBuilder, DynamicWorldRoot, WorldSerializationPlugin,
};
use loopwood_bevy::{
    ActiveBank, ActiveSong, BankLoaded, Button, Cue, Emitter, EmitterSettings, Instrument,
    InstrumentHandle, Key, Listener, NoteHeard, Pad, Playback, Region, Room, SongOpened, Stick,
    loop_audio::{
        self, Absorption, Action, Cone, Expression, Falloff,
        hands::{self, Axis, Face, VelocityCurve},
    },
};

use crate::{
    FRAME, Game,
    assets::{Folder, load},
    peaks,
};

fn new_game(folder: &Folder) -> Game {
    let mut game = Game::with(folder.assets(false), Playback::Offline { frame: FRAME });
    game.0.add_plugins(WorldSerializationPlugin);
    // A whole game gets these from Bevy's `reflect_auto_register` feature.
    game.0.register_type::<(Transform, GlobalTransform, TransformTreeChanged)>();
    game.0.register_type::<(Name, ChildOf, Children)>();
    game.watch::<NoteHeard>();
    game.watch::<BankLoaded>();
    game.watch::<SongOpened>();
    game
}

fn named(game: &mut Game, name: &str) -> Option<Entity> {
    let mut names = game.world().query::<(Entity, &Name)>();
    names.iter(game.world()).find(|(_, it)| it.as_str() == name).map(|(entity, _)| entity)
}

/// Returns the text of a scene with the named entities and every reflected resource.
fn save(game: &mut Game) -> String {
    let mut all = game.world().query_filtered::<Entity, With<Name>>();
    let world = game.0.world();
    let registry = world.resource::<AppTypeRegistry>().read();
    let builder = DynamicWorldBuilder::from_world(world, &registry);
    builder
        .extract_entities(all.iter(world))
        .extract_resources()
        .build()
        .serialize(&registry)
        .unwrap()
}

fn open(folder: &Folder, text: &str) -> Game {
    folder.write("level.scn.ron", text);
    let mut game = new_game(folder);
    // These take the ids that the entities had when they were saved.
    (0..50).for_each(|_| _ = game.spawn(()));
    let scene: Handle<DynamicWorld> = load(&mut game, "level.scn.ron");
    game.spawn((DynamicWorldRoot(scene.clone()), Transform::IDENTITY));
    game.run_until(|game| {
        let state = game.world().resource::<AssetServer>().load_state(&scene);
        assert!(!state.is_failed(), "{state:?}\n{text}");
        game.world().query::<&Name>().iter(game.world()).count() > 0
    });
    game
}

/// Spawns one of every component, with no field at its default.
fn build(game: &mut Game) {
    let at = |name: &'static str, x| (Name::new(name), Transform::from_xyz(x, 0.0, 0.0));
    let drums = Instrument::new("my drums", load(game, "presets/kit.ron"));
    let drums = game.spawn((at("drums", -1.0), drums, Emitter));
    let keys = Instrument::new("keys", load(game, "embedded://loopwood/triangle"));
    let keys = game.spawn((at("keys", 1.0), keys, Emitter));
    game.spawn((at("song's drums", 0.0), Instrument::named("drums")));

    let face = Face::rectangle(0.1, 0.4).at([0.15, 0.0, 0.0]).turned([0.0, 0.6, 0.0, 0.8]);
    let curve = VelocityCurve { full_speed: 2.0, exponent: 1.5, floor: 0.3 };
    let rebound = Some(hands::Rebound { first_gap: 0.15, liveliness: 0.4 });
    let pad = hands::Pad { face, curve, rebound };
    game.spawn((
        at("pad", 0.0),
        Pad { instrument: drums, note: "kick".into(), pad },
        ChildOf(drums),
    ));
    let button = hands::Button { face, curve, travel: 0.02 };
    game.spawn((at("key", 1.0), Key { instrument: keys, note: 64.into(), key: button }));
    let action = r#"Hold("keys", "G3", 0.5, 0.25)"#.parse().ok();
    game.spawn((at("button", 2.0), Button { action, button }));
    let bend = Action::ExpressNote("keys".into(), "A4".into(), Expression::Pitch, None);
    let region = Region {
        note: Some((keys, "A4".into())),
        axes: [None, Some(Axis::new(bend, 1.0, 9.0).exponential()), None],
        region: hands::Region::new(Face::disc(0.2), 0.03),
    };
    game.spawn((at("region", 3.0), region));
    game.spawn((at("stick", 9.0), Stick));
    let cue = Cue { volume: 0.4, pitch: 1.5, low_pass: Some(3000.0), ..Cue::new("fire") };
    let (cone, falloff) =
        (Some(Cone { inner: 10.0, outer: 200.0, gain: 0.5 }), Some(Falloff::Power));
    game.spawn((
        at("fire", -2.0),
        cue,
        EmitterSettings { occlusion: 0.2, cone, falloff, ..Default::default() },
    ));
    let room = loop_audio::Room::new([9.0, 3.0, 4.0], Absorption::OPEN);
    game.spawn((
        at("yard", 0.0),
        Room(loop_audio::Room { floor: Some(Absorption::WOOD), reverb: 0.0, ..room }),
    ));
    game.spawn((at("ears", 0.5), Listener { headphones: true }));
    let (bank, song) = (load(game, "embedded://loopwood/forest"), load(game, "song.ron"));
    game.world().insert_resource(ActiveBank(bank));
    game.world().insert_resource(ActiveSong(song));
}

/// Waits for the assets, listens to the cue, and then plays each surface and the song. Returns the
/// audio of each.
fn perform(game: &mut Game) -> Vec<Vec<f32>> {
    game.run_until(|game| {
        let instruments = game.world().query::<&InstrumentHandle>().iter(game.world()).count();
        instruments == 3 && game.seen::<BankLoaded>().len() + game.seen::<SongOpened>().len() == 2
    });
    // Assets take any number of frames to load. Two frames are a whole number of blocks, so from an
    // even frame the same performance gives the same samples.
    game.run(100);
    game.run_until(|game| game.engine().stats().frames.0.is_multiple_of(960));
    let [fire, stick] = ["fire", "stick"].map(|name| named(game, name).unwrap());
    assert_eq!(game.engine().stats().voices, 1);
    let cue = game.world().entity_mut(fire).take::<Cue>().unwrap();
    game.run(100);
    game.world().entity_mut(fire).insert(cue);
    let mut parts = vec![game.run(50)];
    game.world().despawn(fire);
    game.run(50);

    for x in [-1.0, 1.0, 2.0, 3.0] {
        game.world().entity_mut(stick).insert(Transform::from_xyz(x + 0.02, 0.055, 0.0));
        game.run(50);
        parts.push([game.lower(stick, 8), game.run(30)].concat());
    }
    game.engine().looper().play().unwrap();
    parts.push(game.run(50));
    parts
}

#[test]
fn a_saved_world_sounds_the_same_in_a_fresh_app() {
    let folder = Folder::new();
    let mut first = new_game(&folder);
    build(&mut first);
    // The world is saved while it runs, with the plugin's own state on its entities.
    first.run_until(|game| game.engine().stats().voices > 0);
    let text = save(&mut first);
    let mut second = open(&folder, &text);
    assert_ne!(named(&mut first, "keys"), named(&mut second, "keys"));

    for (index, (first, second)) in perform(&mut first).iter().zip(perform(&mut second)).enumerate()
    {
        let difference: Vec<_> = first.iter().zip(second).map(|(one, other)| one - other).collect();
        let (level, error) = (peaks(first)[0], peaks(&difference));
        assert!(
            level > 0.005 && error[0].max(error[1]) < 1e-4 * level,
            "{index}: {level} {error:?}"
        );
    }
    let [first, second] = [first, second].map(|game| {
        let starts = game.seen::<NoteHeard>().iter().filter(|it| it.note.is_start());
        let name = |entity| game.0.world().get::<Name>(entity).unwrap().to_string();
        starts.map(|it| format!("{} {}", name(it.entity), it.note.key.get())).collect::<Vec<_>>()
    });
    assert_eq!(first, second);
    let played = ["drums 36", "drums 36", "drums 36", "keys 64", "keys 55", "keys 69"];
    assert_eq!(second, [&played[..], &["song's drums 36"]].concat());
}

#[test]
fn every_action_that_the_manual_lists_survives_on_a_button() {
    let table = include_str!("../../../../docs/files.md").split("| Actions |").nth(1).unwrap();
    let rows = table.lines().take_while(|line| !line.is_empty());
    let quoted = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    let actions = quoted.filter_map(|text| Some((text, text.parse::<Action>().ok()?)));
    // A button cannot hold an action that loads a file.
    let loads = ["Instrument(", "Bank(", "Soundtrack(", "Hrtf(", "Input("];
    let actions: Vec<_> =
        actions.filter(|it| !loads.iter().any(|own| it.0.starts_with(own))).collect();
    assert!(actions.len() > 100);

    let folder = Folder::new();
    let mut first = new_game(&folder);
    for (text, action) in &actions {
        first.spawn((Name::new(*text), Button::default().performing(action.clone())));
    }
    let mut second = open(&folder, &save(&mut first));
    for (text, action) in actions {
        let button = named(&mut second, text).unwrap();
        assert_eq!(second.world().get::<Button>(button).unwrap().action, Some(action));
    }
}

#[test]
fn the_manuals_scene_file_is_a_drum_though_it_leaves_fields_out() {
    let manual = include_str!("../../../../docs/bevy.md");
    let text = manual.split("```ron").nth(1).unwrap().split("```").next().unwrap();
    let mut game = open(&Folder::new(), text);
    let drum = named(&mut game, "drum").unwrap();
    game.run_until(|game| game.world().get::<InstrumentHandle>(drum).is_some());
    let stick = game.spawn((Stick, Transform::from_xyz(0.17, 0.055, 0.0)));
    assert!(peaks(&game.lower(stick, 10))[0] > 0.01);
    assert_eq!(game.seen::<NoteHeard>()[0].note.key.get(), 38);
}
