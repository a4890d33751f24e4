//! Tracked sticks, through the engine.

use std::{f64::consts::TAU, time::Duration};

use loop_audio::{
    Action, Config, Engine, Error, Script, ScriptRender, When,
    hands::{Button, Face, Pad, StickId},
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
fn a_script_presses_record_with_one_hand_and_drums_with_the_other() {
    let script = Script::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/sticks.ron")).unwrap();
    let render = ScriptRender::new(script).unwrap();
    let engine = render.engine().clone();
    render.into_audio().unwrap();

    // Record goes down at 0.1 s, the snare is met at 0.6025 s, and the key is held from 1.1 to 1.6 s.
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
