//! Changes to each field of each component while it sounds. The numbers of surfaces are set by
//! reflection, as an inspector sets them.

use std::{f32::consts::FRAC_1_SQRT_2, sync::Arc};

use bevy_asset::Assets;
use bevy_ecs::{component::Mutable, prelude::*};
use bevy_reflect::{GetPath, PartialReflect, Reflect};
use bevy_transform::components::Transform;
use loopwood_bevy::{
    ActiveBank, BankAsset, Button, Cue, CueHeard, Depth, Emitter, Instrument, InstrumentHandle,
    Key, Listener, NoteHeard, Pad, Press, Region, Release, Stick, TipPlace, Touched,
    loop_audio::{
        Action, Bank, Bus, Expression, Volume,
        hands::{self, Axis, Face, Rebound, TouchKind},
        note_library::MemoryAssets,
    },
};

use crate::{Game, assets::wav, logged, peaks};

/// A quarter turn about Y.
const TURNED: [f32; 4] = [0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2];
/// A place along X that is just off the edge of `face`.
const BESIDE: f32 = 0.03;

fn face() -> Face {
    Face::rectangle(0.04, 0.2)
}

/// A game with a surface at the origin, a stick above it and two instruments.
struct Rig {
    game: Game,
    surface: Entity,
    stick: Entity,
    instruments: [Entity; 2],
}

/// A name for failures to show, and a change.
type Edit = (&'static str, Box<dyn Fn(&mut Rig)>);

fn edit<C: Component<Mutability = Mutable>>(
    name: &'static str,
    change: impl Fn(&mut C, [Entity; 2]) + 'static,
) -> Edit {
    let apply = move |rig: &mut Rig| {
        change(&mut rig.game.world().get_mut::<C>(rig.surface).unwrap(), rig.instruments);
    };
    (name, Box::new(apply))
}

fn set<C: Component<Mutability = Mutable> + Reflect>(
    path: &'static str,
    value: impl PartialReflect,
) -> Edit {
    edit(path, move |it: &mut C, _| it.reflect_path_mut(path).unwrap().apply(&value))
}

fn nothing() -> Edit {
    ("nothing", Box::new(|_| {}))
}

impl Rig {
    fn new<B: Bundle>(presets: [&str; 2], surface: impl FnOnce(Entity) -> B) -> Self {
        let mut game = Game::new();
        game.watch::<NoteHeard>();
        game.watch::<Touched>();
        let instruments = presets.map(|name| game.spawn_builtin(name));
        let surface = game.spawn(surface(instruments[0]));
        let stick = game.spawn((Stick, Transform::from_xyz(0.0, 0.055, 0.0)));
        game.run(2);
        Self { game, surface, stick, instruments }
    }

    fn keyboard() -> Self {
        Self::new(["triangle", "pulse-50"], |keys| Key::new(keys, "A4", face()))
    }

    /// Puts the stick above the surface, and waits until everything is silent.
    fn lift(&mut self, x: f32) {
        self.game.world().entity_mut(self.stick).insert(Transform::from_xyz(x, 0.055, 0.0));
        self.game.run(30);
    }

    /// Lowers the stick at 1 m/s to 2.5 cm below the surface, with an edit before every frame.
    fn stroke(&mut self, edit: &Edit) -> Vec<f32> {
        let frame = |_| {
            edit.1(self);
            self.game.lower(self.stick, 1)
        };
        (0..8).flat_map(frame).collect()
    }

    /// Returns the instrument, the key and the velocity in percent of each note so far.
    fn notes(&self) -> Vec<(usize, u8, u32)> {
        let starts = self.game.seen::<NoteHeard>().iter().filter(|it| it.note.is_start());
        let note = |it: &NoteHeard| {
            let instrument = self.instruments.iter().position(|&own| own == it.entity).unwrap();
            (instrument, it.note.key.get(), percent(it.note.velocity))
        };
        starts.map(note).collect()
    }
}

fn percent(share: f32) -> u32 {
    (100.0 * share).round() as u32
}

/// Returns the velocity in percent that a curve gives at 1 m/s.
fn velocity(full_speed: f32, exponent: f32, floor: f32) -> u32 {
    percent(floor + (1.0 - floor) * full_speed.powf(-exponent))
}

/// Returns the pitch of the left channel as a MIDI key, from its rising zero crossings.
fn pitch(audio: &[f32]) -> u8 {
    let left: Vec<_> = audio.iter().step_by(2).collect();
    let rises: Vec<_> =
        (1..left.len()).filter(|&at| *left[at - 1] < 0.0 && *left[at] >= 0.0).collect();
    let period = (rises[rises.len() - 1] - rises[0]) as f32 / (rises.len() - 1) as f32;
    (69.0 + 12.0 * (48_000.0 / period / 440.0).log2()).round() as u8
}

#[test]
fn a_held_key_sounds_on_through_a_change_to_any_field_and_the_next_press_follows_it() {
    let usual = velocity(1.5, 0.7, 0.2);
    let cases = [
        (nothing(), 0.0, Some((0, 69, usual))),
        (nothing(), BESIDE, None),
        (edit("instrument", |it: &mut Key, all| it.instrument = all[1]), 0.0, Some((1, 69, usual))),
        (edit("note", |it: &mut Key, _| it.note = "C5".into()), 0.0, Some((0, 72, usual))),
        (set::<Key>("key.face.shape.0", 0.1_f32), BESIDE, Some((0, 69, usual))),
        (set::<Key>("key.face.position[0]", 0.015_f32), BESIDE, Some((0, 69, usual))),
        (set::<Key>("key.face.orientation", TURNED), BESIDE, Some((0, 69, usual))),
        (set::<Key>("key.travel", 0.05_f32), 0.0, None),
        (set::<Key>("key.curve.full_speed", 4.0_f32), 0.0, Some((0, 69, velocity(4.0, 0.7, 0.2)))),
        (set::<Key>("key.curve.exponent", 2.0_f32), 0.0, Some((0, 69, velocity(1.5, 2.0, 0.2)))),
        (set::<Key>("key.curve.floor", 0.9_f32), 0.0, Some((0, 69, velocity(1.5, 0.7, 0.9)))),
        // The engine refuses these two, so the key stays as it was.
        (set::<Key>("key.travel", -1.0_f32), 0.0, Some((0, 69, usual))),
        (edit("typo", |it: &mut Key, _| it.note = "H9".into()), 0.0, Some((0, 69, usual))),
    ];
    let mut undisturbed = None;
    for ((name, change), x, next) in cases {
        let mut rig = Rig::keyboard();
        rig.stroke(&nothing());
        change(&mut rig);
        let held = rig.game.run(20);
        assert_eq!(pitch(&held), 69, "{name}");
        assert!(*undisturbed.get_or_insert(held.clone()) == held, "{name}");
        assert_eq!(rig.game.seen::<Touched>().len(), 1, "{name}");

        rig.lift(x);
        assert_eq!(peaks(&rig.game.run(2)), [0.0; 2], "{name}");
        rig.stroke(&nothing());
        let audio = rig.game.run(10);
        assert_eq!(rig.notes()[1..], *next.as_slice(), "{name}");
        assert_eq!((peaks(&audio)[0] > 0.0).then(|| pitch(&audio)), next.map(|it| it.1), "{name}");
    }
    assert_eq!(logged::count(&["H9"]), 1);
}

#[test]
fn a_key_that_the_mouse_holds_sounds_on_through_a_change() {
    let mut rig = Rig::keyboard();
    let entity = rig.surface;
    rig.game.world().trigger(Press { entity, velocity: 0.5 });
    set::<Key>("key.travel", 0.03_f32).1(&mut rig);
    rig.game.run(20);
    assert_eq!(pitch(&rig.game.run(10)), 69);
    assert_eq!(rig.game.world().get(entity), Some(&Depth(0.03)));
    rig.game.world().trigger(Release { entity });
    rig.game.run(20);
    assert_eq!((rig.notes().len(), peaks(&rig.game.run(1))), (1, [0.0; 2]));
}

#[test]
fn a_stroke_lands_on_a_pad_whose_fields_are_written_in_every_frame() {
    let usual = velocity(6.0, 0.7, 0.05);
    let cases = [
        (nothing(), 0.0, Some((0, 38, usual))),
        (nothing(), BESIDE, None),
        (edit("instrument", |it: &mut Pad, all| it.instrument = all[1]), 0.0, Some((1, 38, usual))),
        (edit("note", |it: &mut Pad, _| it.note = "kick".into()), 0.0, Some((0, 36, usual))),
        (set::<Pad>("pad.face.shape.0", 0.1_f32), BESIDE, Some((0, 38, usual))),
        (set::<Pad>("pad.face.position[0]", 0.015_f32), BESIDE, Some((0, 38, usual))),
        (set::<Pad>("pad.face.orientation", TURNED), BESIDE, Some((0, 38, usual))),
        (set::<Pad>("pad.curve.full_speed", 2.0_f32), 0.0, Some((0, 38, velocity(2.0, 0.7, 0.05)))),
        (set::<Pad>("pad.curve.exponent", 0.3_f32), 0.0, Some((0, 38, velocity(6.0, 0.3, 0.05)))),
        (set::<Pad>("pad.curve.floor", 0.9_f32), 0.0, Some((0, 38, velocity(6.0, 0.7, 0.9)))),
    ];
    for (change, x, note) in cases {
        let mut rig = Rig::new(["kit", "marimba"], |kit| Pad::new(kit, 38, face()));
        rig.lift(x);
        let audio = rig.stroke(&change);
        assert_eq!(rig.notes(), note.as_slice(), "{}", change.0);
        assert_eq!(peaks(&audio)[0] > 0.0, note.is_some(), "{}", change.0);
    }
}

#[test]
fn a_pads_rebound_can_be_changed_in_the_middle_of_a_roll() {
    let roll = |before: Edit, during: Edit| {
        let pad = hands::Pad::new(face()).with_rebound();
        let mut rig = Rig::new(["kit", "marimba"], |kit| Pad { pad, ..Pad::new(kit, 38, face()) });
        rig.stroke(&before);
        during.1(&mut rig);
        rig.game.run(150);
        let starts = rig.game.seen::<NoteHeard>().iter().filter(|it| it.note.is_start());
        starts.map(|it| it.note.frame.0).collect::<Vec<_>>()
    };
    let usual = roll(nothing(), nothing());
    assert!(usual.len() > 3);
    let same = edit("rebound", |it: &mut Pad, _| it.pad.rebound = Some(Rebound::default()));
    assert_eq!(roll(nothing(), same), usual);
    let none = edit("rebound", |it: &mut Pad, _| it.pad.rebound = None);
    assert_eq!(roll(nothing(), none), usual[..2]);
    assert!(roll(nothing(), set::<Pad>("pad.rebound.0.liveliness", 0.9_f32)).len() > usual.len());
    let slow = roll(set::<Pad>("pad.rebound.0.first_gap", 0.28_f32), nothing());
    assert!((slow[1] - usual[1]).abs_diff(9600) <= 64, "{slow:?} {usual:?}");
}

#[test]
fn a_button_that_is_down_does_not_act_again_when_it_is_changed() {
    let strike = |note: u8| format!(r#"Strike("kit", {note}, 1)"#).parse::<Action>().unwrap();
    let cases = [
        (edit("action", move |it: &mut Button, _| it.action = Some(strike(36))), 0.0, Some(36)),
        (edit("action", |it: &mut Button, _| it.action = None), 0.0, None),
        (set::<Button>("button.face.shape.0", 0.1_f32), BESIDE, Some(38)),
        (set::<Button>("button.travel", 0.05_f32), 0.0, None),
        (set::<Button>("button.curve.floor", 1.0_f32), 0.0, Some(38)),
    ];
    for ((name, change), x, next) in cases {
        let mut rig = Rig::new(["kit", "marimba"], |_| Button::new(face()).performing(strike(38)));
        rig.stroke(&nothing());
        change(&mut rig);
        rig.game.run(5);
        assert_eq!((rig.notes().len(), rig.game.seen::<Touched>().len()), (1, 1), "{name}");
        rig.lift(x);
        rig.stroke(&nothing());
        assert_eq!(rig.notes().get(1).map(|it| it.1), next, "{name}");
        if let TouchKind::Press { velocity } = rig.game.seen::<Touched>().last().unwrap().kind {
            assert_eq!(velocity.get() == 1.0, name == "button.curve.floor");
        }
    }
}

#[test]
fn a_regions_note_bends_to_a_change_of_its_fields_without_starting_again() {
    let bend = |semitones| {
        let action = Action::ExpressNote("triangle".into(), "A4".into(), Expression::Pitch, None);
        Some(Axis::new(action, 0.0, semitones))
    };
    // The stick is halfway along each side, so it bends the note by 4 semitones at first.
    let cases = [
        (nothing(), Some(73)),
        (edit("axes", move |it: &mut Region, _| it.axes[1] = bend(-8.0)), Some(65)),
        (set::<Region>("region.height", 0.22_f32), Some(71)),
        (set::<Region>("region.face.position[1]", -0.0275_f32), Some(75)),
        (edit("note", |it: &mut Region, all| it.note = Some((all[1], "C3".into()))), Some(73)),
        (edit("no note", |it: &mut Region, _| (it.note, it.axes[1]) = (None, None)), None),
    ];
    for ((name, change), key) in cases {
        let mut rig = Rig::new(["triangle", "pulse-50"], |keys| Region {
            note: Some((keys, "A4".into())),
            axes: [None, bend(8.0), None],
            region: hands::Region::new(face(), 0.11),
        });
        rig.game.run(10);
        change(&mut rig);
        rig.game.run(20);
        let audio = rig.game.run(10);
        assert_eq!((peaks(&audio)[0] > 0.0).then(|| pitch(&audio)), key, "{name}");
        assert_eq!((rig.notes().len(), rig.game.seen::<Touched>().len()), (1, 1), "{name}");
        assert!(rig.game.world().get::<TipPlace>(rig.surface).unwrap().0.is_some());

        rig.lift(1.0);
        assert_eq!(peaks(&rig.game.run(1)), [0.0; 2], "{name}");
        rig.lift(0.0);
        assert_eq!(rig.notes().last() == Some(&(1, 48, 100)), name == "note");
    }
}

#[test]
fn a_slider_takes_a_new_axis_while_the_stick_rests_in_it() {
    let axis = |to| Axis::new(Action::BusVolume(Bus::Master, Volume::SILENT), 0.0, to);
    let mut rig = Rig::new(["triangle", "kit"], |_| Region::slider(axis(1.0), face(), 0.1));
    let keys = rig.game.world().get::<InstrumentHandle>(rig.instruments[0]).unwrap();
    let _note = keys.press("A4", 1.0).unwrap();
    rig.game.run(10);
    let before = peaks(&rig.game.run(10))[0];
    edit("axes", move |it: &mut Region, _| it.axes[0] = Some(axis(0.5))).1(&mut rig);
    rig.game.run(10);
    assert_eq!(percent(peaks(&rig.game.run(10))[0] / before), 50);
}

#[test]
fn a_held_note_sounds_on_through_a_change_of_preset_and_ends_with_its_instruments_name() {
    let play = |preset: Option<&str>, name: &str| {
        let mut rig = Rig::keyboard();
        rig.stroke(&nothing());
        let preset = preset.map(|it| rig.game.builtin(it).preset);
        let mut instrument = rig.game.world().get_mut::<Instrument>(rig.instruments[0]).unwrap();
        instrument.name = name.into();
        instrument.preset = preset.unwrap_or(instrument.preset.clone());
        let held = rig.game.run(20);
        rig.lift(0.0);
        assert_eq!(peaks(&rig.game.run(1)), [0.0; 2]);
        rig.stroke(&nothing());
        assert_eq!(rig.notes().len(), 2);
        assert_eq!(*rig.game.seen::<NoteHeard>().last().unwrap().note.instrument, *name);
        (held, rig.game.run(10))
    };
    // A square wave's mean level is near its peak, and a triangle's is half of its peak.
    let is_square = |audio: &[f32]| {
        audio.iter().map(|it| it.abs()).sum::<f32>() / audio.len() as f32 > 0.7 * peaks(audio)[0]
    };
    let (usual, next) = play(None, "triangle");
    assert!(!is_square(&next));
    let (held, next) = play(Some("pulse-50"), "triangle");
    assert!(held == usual && is_square(&next));
    let (held, next) = play(None, "flute");
    assert_eq!((peaks(&held[held.len() / 2..]), pitch(&next)), ([0.0; 2], 69));
}

/// Returns a game in which a looping cue has begun, and the cue's entity.
fn humming(cue: Cue) -> (Game, Entity) {
    let mut files = MemoryAssets::default();
    files.insert("hum.wav", wav(0.2));
    let text = r#"(version: 1, cues: [
        (name: "hum", file: "hum.wav", looping: true),
        (name: "whine", file: "hum.wav", looping: true, rate: Ratio(2.05)),
    ])"#;
    files.insert("bank.ron", text.as_bytes());
    let bank = Bank::load_from(Arc::new(files), "bank.ron").unwrap();
    let mut game = Game::new();
    game.watch::<CueHeard>();
    let bank = game.world().resource_mut::<Assets<BankAsset>>().add(bank);
    game.world().insert_resource(ActiveBank(bank));
    let entity = game.spawn((cue, Emitter, Transform::from_xyz(1.0, 0.0, 0.0)));
    game.run(13);
    (game, entity)
}

#[test]
fn a_cue_that_fades_in_every_frame_is_the_same_sound_at_a_falling_level() {
    let steady = humming(Cue::new("hum")).0.run(50);
    let (mut game, hum) = humming(Cue::new("hum"));
    let frame = |number| {
        game.world().get_mut::<Cue>(hum).unwrap().volume = 1.0 - number as f32 / 50.0;
        game.run(1)
    };
    let faded: Vec<_> = (1..=50).flat_map(frame).collect();
    // The glide trails the values by two frames once it has settled.
    for (index, (faded, steady)) in faded.iter().zip(&steady).enumerate().skip(10 * 960) {
        let gain = 1.0 - (index as f32 / 960.0 - 2.0) / 50.0;
        assert!((faded - gain * steady).abs() < 0.001, "{faded} for {steady} at {index}");
    }
    assert!(peaks(&steady)[1] > 0.1);
    assert_eq!(game.seen::<CueHeard>().len(), 1);
}

#[test]
fn a_cue_starts_again_only_for_another_name_or_another_insertion() {
    let (mut game, hum) = humming(Cue { volume: 44.0, ..Cue::new("hum") });
    let mut after = |change: &dyn Fn(&mut EntityWorldMut)| {
        change(&mut game.world().entity_mut(hum));
        game.run(20);
        let right: Vec<_> = game.run(5).into_iter().skip(1).collect();
        assert_eq!(game.engine().stats().voices, 1);
        // The tone's peak at full volume is about two tenths.
        (game.seen::<CueHeard>().len(), pitch(&right), (10.0 * peaks(&right)[0]).round() as u32)
    };
    assert_eq!(after(&|it| it.get_mut::<Cue>().unwrap().volume = 0.5), (1, 67, 1));
    assert_eq!(after(&|it| it.get_mut::<Cue>().unwrap().volume = 55.0), (1, 67, 1));
    assert_eq!(after(&|it| it.get_mut::<Cue>().unwrap().volume = 1.0), (1, 67, 2));
    assert_eq!(after(&|it| it.get_mut::<Cue>().unwrap().name = "whine".into()), (2, 79, 2));
    assert_eq!(after(&|it| _ = it.insert(Cue::new("whine"))), (3, 79, 2));
    assert_eq!(after(&|it| it.get_mut::<Cue>().unwrap().name = "wine".into()), (3, 79, 2));
    assert_eq!(["not 44", "not 55"].map(|it| logged::count(&["volume", it])), [1, 1]);
}

#[test]
fn a_listener_changes_to_headphones_in_the_middle_of_a_sound() {
    let (mut game, _) = humming(Cue::new("hum"));
    let listener = game.spawn(Listener::default());
    let [left, right] = peaks(&game.run(10));
    assert!(left < 0.01 * right);
    game.world().get_mut::<Listener>(listener).unwrap().headphones = true;
    game.run(10);
    // A low tone bends round the head, so the far ear now hears much of it.
    let [left, right] = peaks(&game.run(10));
    assert!(left > 0.3 * right && left < right);
    assert_eq!(game.seen::<CueHeard>().len(), 1);
}
