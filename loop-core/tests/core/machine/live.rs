//! The player's notes and pedals, as they sound.

use loop_core::{Command, Command::Pedal, Frames, LiveNote, Velocity};

use crate::machine::rig::*;

#[test]
fn a_key_sounds_until_it_is_released() {
    let mut rig = Rig::new();
    assert_eq!(rig.press(60).at(100).press(64).at(900).machine.sounding_notes(), 2);
    assert_eq!(rig.release(64).at(950).release(60).release(60).machine.sounding_notes(), 0);
    assert_eq!(rig.notes(), "+60@0 +64@100 -64@900 -60@950");
}

#[test]
fn an_impact_note_lasts_a_tenth_of_a_second_whatever_happens() {
    let mut rig = Rig::new();
    rig.at(500).strike(36).at(520).release(36).strike(38).change(tempo(12.0)).change(Stop);
    assert_eq!(rig.at(2000).notes(), "+36@500 +38@520 -36@600 -38@620");
}

#[test]
fn in_a_roll_each_stroke_ends_the_one_before() {
    let soft = LiveNote { velocity: Velocity::new(0.1).unwrap(), ..live_note(99, 38, false) };
    let mut rig = Rig::new();
    rig.strike(38).at(30).run(Command::Start(soft));
    assert_eq!(rig.at(500).notes(), "+38@0 -38@30 +38@30 -38@130");
}

#[test]
fn a_roll_goes_on_alternating_after_another_drum_has_ended() {
    let notes = Rig::new().strike(36).at(50).strike(38).at(120).strike(38).at(500).notes();
    assert_eq!(notes, "+36@0 +38@50 -36@100 -38@120 +38@120 -38@220");
}

#[test]
fn two_strokes_on_one_frame_both_sound() {
    let notes = Rig::new().strike(38).strike(38).at(500).notes();
    assert_eq!(notes, "+38@0 +38@0 -38@100 -38@100");
}

#[test]
fn the_releases_of_a_frame_come_before_its_live_starts() {
    let mut rig = Rig::new();
    rig.write("main", "60@0+300").change(Play).at(200).strike(36).at(300).press(64);
    assert_eq!(rig.notes(), "+60@0 +36@200 -36@300 -60@300 +64@300");
}

#[test]
fn a_live_start_releases_nothing_a_tick_early() {
    let mut rig = Rig::at_rate(TICK_RATE);
    rig.write("main", "60@0+301").change(Play).at(300).press(64);
    rig.machine.advance(Frames(400), &mut rig.log);
    assert_eq!(rig.notes(), "+60@0 +64@300 -60@301");
}

#[test]
fn the_pedal_holds_only_its_own_instrument() {
    let mut rig = Rig::new();
    rig.run(Pedal(KEYS, true)).press(60).press(90).at(100).release(60).release(90);
    rig.at(200).run(Pedal(FLUTE, true)).press(91).release(91);
    rig.at(300).run(Pedal(KEYS, false)).at(400).run(Pedal(FLUTE, false));
    assert_eq!(rig.notes(), "+60@0 +90@0 -90@100 +91@200 -60@300 -91@400");
}

#[test]
fn a_key_pressed_again_ends_its_pedalled_note_and_outlasts_the_pedal() {
    let mut rig = Rig::new();
    rig.run(Pedal(KEYS, true)).press(60).press(64).release(60).release(64).at(100).press(60);
    rig.at(200).run(Pedal(KEYS, false)).at(300).release(60);
    assert_eq!(rig.notes(), "+60@0 +64@0 -60@100 +60@100 -64@200 -60@300");
}
