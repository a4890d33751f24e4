//! Tracked sticks that play pads, keys and buttons through the whole engine.

use std::{f64::consts::TAU, time::Duration};

use loop_audio::{
    Action, Config, Engine, Error, Preset, RecordingId, Script, ScriptRender, When,
    hands::{Button, Face, Pad, Region, StickId, SurfaceId},
};
use loopwood_tests::Device;

use crate::rig::*;

#[test]
fn the_time_between_the_frames_is_what_gets_recorded() {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let (kit, hands) = (engine.add_instrument(drums()).unwrap(), engine.hands());
    hands.add_pad(Pad::new(Face::disc(0.17)), &kit, SNARE).unwrap();
    engine.looper().record(When::NextCycle).unwrap();
    let mut device = Device::new(renderer, 256, 0.03);

    // The stick goes down through the pad just as the player hears each sixteenth.
    for time in (0..300).map(|frame| f64::from(frame) / 72.0) {
        device.run_until(time + 0.002);
        let height = 0.05 + 0.1 * (TAU * ((time - 0.03) * 8.0 + 1.0 / 3.0)).cos();
        hands.move_stick(StickId(0), [0.0, height as f32, 0.0], device.instant(time)).unwrap();
    }
    let song = engine.looper().song();
    let notes = song.recordings().next().unwrap().notes();
    assert!(notes.len() >= 32);
    for (step, note) in (0..32).zip(notes) {
        assert_near(note.at.quarters() * 500.0, f64::from(step) * 125.0, 1.0);
    }
}

#[test]
fn a_key_that_is_removed_or_loses_its_stick_releases_its_note() {
    for remove in [true, false] {
        let mut rig = Rig::new();
        let (hands, start) = (rig.engine.hands(), std::time::Instant::now());
        let key = hands.add_key(Button::new(Face::rectangle(0.02, 0.15)), &rig.keys, "A4").unwrap();
        hands.move_stick(StickId(3), [0.0, 0.01, 0.0], start).unwrap();
        hands.move_stick(StickId(3), [0.0, -0.01, 0.0], start + Duration::from_millis(10)).unwrap();
        rig.until(0.5);
        if remove {
            hands.remove(key)
        } else {
            drop(hands.lose_stick(StickId(3)))
        }
        assert_eq!(rig.until(1.0).spans(None), [(0.0, 0.5)]);
    }
}

#[test]
fn a_key_that_is_replaced_holds_its_note_for_as_long_as_it_can_release_it() {
    type Add = fn(&Rig, Face) -> Result<SurfaceId, Error>;
    let cases: [(Add, &[_]); 3] = [
        (
            |rig, face| rig.engine.hands().add_key(Button::new(face), &rig.keys, "C5"),
            &[(0.0, 1.0), (1.5, 2.0)],
        ),
        (|rig, face| rig.engine.hands().add_surface(Button::new(face)), &[(0.0, 0.5)]),
        // This region is out of the stick's reach.
        (
            |rig, face| {
                let region = Region::new(face.at([9.0; 3]), 0.1);
                rig.engine.hands().add_region(
                    region,
                    Some((&rig.keys, "C5".into())),
                    [None, None, None],
                )
            },
            &[(0.0, 0.5)],
        ),
    ];
    for (add, spans) in cases {
        let mut rig = Rig::new();
        let (hands, start) = (rig.engine.hands(), std::time::Instant::now());
        let stick = |frame: u64, height| {
            let time = start + Duration::from_millis(10 * frame);
            hands.move_stick(StickId(0), [0.0, height, 0.0], time).unwrap();
        };
        let key = hands.add_key(Button::new(Face::disc(0.02)), &rig.keys, "A4").unwrap();
        stick(0, 0.01);
        stick(1, -0.01);
        rig.until(0.5);
        let new = add(&rig, Face::disc(0.03)).unwrap();
        hands.replace(key, new).unwrap();
        assert!(hands.replace(key, new).is_err() && hands.replace(key, key).is_err());
        for (frame, height) in [(2, 0.01), (3, -0.01), (4, 0.01)] {
            rig.until(frame as f64 / 2.0);
            stick(frame, height);
        }
        assert_eq!(rig.until(3.0).spans(None), spans);
    }
}

#[test]
fn a_script_presses_record_with_one_hand_and_drums_with_the_other() {
    let script = Script::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/sticks.ron")).unwrap();
    let render = ScriptRender::new(script).unwrap();
    let engine = render.engine().clone();
    render.into_audio().unwrap();

    // Record is pressed at 0.1 s, the snare is hit at 0.6025 s, and the key is held from 1.1 to 1.6
    // s.
    let song = engine.looper().song();
    let notes = song.recordings().next().unwrap().notes();
    assert_eq!(notes.iter().map(|note| note.key.get()).collect::<Vec<_>>(), [SNARE, 60]);
    assert_near(notes[0].at.quarters(), 1.005, 1e-3);
    assert_near(notes[1].at.quarters(), 2.0, 1e-2);
}

#[test]
fn a_button_cannot_move_the_stick_that_presses_it() {
    let button = Button::new(Face::disc(0.02));
    let refusal = Rig::new().engine.hands().add_button(button, Action::Stick(StickId(0), [0.0; 3]));
    assert_eq!(refusal, Err(Error::NotForAButton));
}

/// Brings a stick down through the origin, and returns how many surfaces it touched.
fn stroke(rig: &Rig) -> usize {
    let (hands, start) = (rig.engine.hands(), std::time::Instant::now());
    let touches = |(height, frame): (f32, u64)| {
        let time = start + Duration::from_millis(20 * frame);
        hands.move_stick(StickId(0), [0.0, height, 0.0], time).unwrap().len()
    };
    [0.06, 0.02, -0.02].into_iter().zip(0..).map(touches).sum()
}

#[test]
fn a_pad_plays_the_sound_of_its_name_on_whichever_key_a_preset_has_it() {
    let dir = tempfile::tempdir().unwrap();
    let kit = |gong: u8, bell: u8| {
        let text = format!(
            r#"(version: 1, recipes: {{"tone": Hit(parts: [(source: Tone(200), decay: 0.1)])}}, sounds: [
                (name: "gong", key: {gong}, recipe: "tone"), (name: "bell", key: {bell}, recipe: "tone")])"#
        );
        let path = dir.path().join(format!("{gong}.ron"));
        std::fs::write(&path, text).unwrap();
        Preset::load(path).unwrap()
    };
    let mut rig = Rig::new();
    rig.drums.set_preset(kit(84, 85)).unwrap();
    rig.engine.hands().add_pad(Pad::new(Face::disc(0.2)), &rig.drums, "gong").unwrap();
    rig.engine.perform(r#"Press("drums", "gong", 1)"#.parse().unwrap()).unwrap();
    rig.drums.set_preset(kit(85, 84)).unwrap();
    assert_eq!(stroke(&rig), 1);
    rig.engine.perform(r#"Release("drums", "gong")"#.parse().unwrap()).unwrap();
    let notes = rig.until(0.05).notes.iter().map(|note| (note.key.get(), note.is_start()));
    assert_eq!(notes.collect::<Vec<_>>(), [(84, true), (85, true), (84, false)]);
}

#[test]
fn a_refused_button_does_not_hide_the_touches_of_its_stroke() {
    let rig = Rig::new();
    let (hands, missing) = (rig.engine.hands(), RecordingId(9));
    hands.add_pad(Pad::new(Face::disc(0.2)), &rig.drums, SNARE).unwrap();
    let button = hands.add_button(Button::new(Face::disc(0.2)), Action::Delete(missing)).unwrap();
    assert_eq!(stroke(&rig), 2);
    let refusal = rig.looper.delete(missing).unwrap_err();
    assert_eq!((hands.take_refusals(), hands.take_refusals()), (vec![(button, refusal)], vec![]));
}
