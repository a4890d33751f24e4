//! Release zones, and each of the ways in which a note can end.

use loop_audio::{Action, RecordingId};

use super::*;

/// A preset whose notes are silent after a tenth of a second, and play `THUD` when released.
const WITH_RELEASE: &str = r#"(version: 1, velocity_tracking: 0, zones: [
    (keys: (0, 127), file: "low.wav", decay: 0.1, sustain: 0),
    (keys: (0, 127), file: "thud.wav", trigger: Release),
])"#;

/// Returns a rig in which a recording at half volume holds a note for the first 1.5 s.
fn playing() -> Rig {
    let (folder, rig) = (Folder::new(), Rig::new());
    folder.preset("release.ron", WITH_RELEASE);
    let recording = r#"(volume: 0.5, notes: {"keys": [(0, 60, 1, 3)]})"#;
    rig.looper.open(folder.song("release.ron", "", recording)).unwrap();
    rig.looper.play().unwrap();
    rig
}

fn live() -> Rig {
    let rig = playing();
    rig.looper.delete(RecordingId(1)).unwrap();
    rig
}

#[test]
fn a_pedalled_note_plays_its_release_when_the_pedal_lifts() {
    let mut rig = live();
    rig.keys.set_pedal(true).unwrap();
    rig.hold(0.0, 0.2, 60);
    assert_heard(&mut rig, 0.2, [0.0; 3]);
    rig.keys.set_pedal(false).unwrap();
    assert_heard(&mut rig, 0.4, [0.0, 0.0, 1.0]);
}

#[test]
fn a_note_that_its_own_key_ends_plays_no_release_live_or_replayed() {
    let folder = Folder::new();
    folder.preset("release.ron", WITH_RELEASE);
    let (press, release) = (r#"Press("keys", 60, 1)"#, r#"Release("keys", 60)"#);
    let steps = [
        (0.0, r#"Pedal("keys", true)"#),
        (0.1, press),
        (0.2, release),
        (0.4, press),
        (0.5, release),
        (0.9, r#"Pedal("keys", false)"#),
    ];
    for levels in folder.live_and_replayed("release.ron", &steps, [0.6, 1.0]) {
        assert_eq!(levels, [[0, 0, 0], [0, 0, 1]]);
    }
}

#[test]
fn a_note_that_is_cut_short_plays_its_release_once_at_its_recordings_volume() {
    for action in ["Stop", "Pause", "Seek(0.76)"] {
        let mut rig = playing();
        rig.engine.perform(Action::StopAfter(1)).unwrap();
        rig.until(0.3).engine.perform(action.parse().unwrap()).unwrap();
        assert_heard(&mut rig, 0.3, [0.0, 0.0, 0.5]);
        assert_heard(&mut rig, 1.5, [0.0; 3]);
    }
}

#[test]
fn a_recording_that_is_silenced_plays_no_release() {
    for action in ["Mute(1, true)", "Delete(1)"] {
        let mut rig = playing();
        rig.until(0.3).engine.perform(action.parse().unwrap()).unwrap();
        assert_eq!(peak(&rig.until(1.9).audio[RATE as usize / 2..]), 0.0, "{action}");
    }
}

#[test]
fn a_release_sounds_from_where_its_instrument_is_by_then() {
    let mut rig = live();
    let perform = |rig: &Rig, action: &str| rig.engine.perform(action.parse::<Action>().unwrap());
    perform(&rig, r#"Emitter("left", (-1, 0, 0))"#).unwrap();
    perform(&rig, r#"InstrumentEmitter("keys", "left")"#).unwrap();
    let held = rig.keys.press(60, 1.0).unwrap();

    // The note's own voice has ended, so nothing stops another emitter from taking its place.
    rig.until(0.3);
    perform(&rig, r#"InstrumentEmitter("keys", None)"#).unwrap();
    perform(&rig, r#"RemoveEmitter("left")"#).unwrap();
    perform(&rig, r#"Emitter("far", (1000, 0, 0))"#).unwrap();
    held.release();
    assert_heard(&mut rig, 0.3, [0.0, 0.0, 1.0]);
}
