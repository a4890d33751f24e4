use loop_audio::{Error, RecordingId, When};

use super::*;

const WHOLE_BAR: &str = r#"(notes: {"keys": [(0, 60, 1, 4)]})"#;
const QUARTER: &str = r#"controllers: {"keys": {30: 0.25}},"#;

/// Returns a rig that plays a note throughout each cycle, with controller 30 at a quarter.
fn playing(folder: &Folder) -> Rig {
    let rig = Rig::new();
    rig.looper.open(folder.song("switched.ron", QUARTER, WHOLE_BAR)).unwrap();
    rig.looper.play().unwrap();
    rig
}

#[test]
fn a_controller_moves_live_and_replayed_notes_that_already_sound() {
    let mut rig = playing(&Folder::new());
    rig.keys.strike(13, 1.0).unwrap();
    let _held = rig.keys.press(60, 1.0).unwrap();
    assert_heard(&mut rig, 0.0, [0.25, 0.25, 0.0]);
    rig.engine.perform(r#"Controller("keys", 30, 0.5)"#.parse().unwrap()).unwrap();
    assert_heard(&mut rig, 0.2, [0.5, 0.5, 0.0]);
    rig.keys.set_controller(30, None).unwrap();
    assert_heard(&mut rig, 0.4, [1.0, 1.0, 0.0]);
    assert_eq!([30, 7, 1].map(|it| rig.keys.controller(it).unwrap()), [1.0, 100.0 / 127.0, 0.0]);
}

#[test]
fn a_dragged_controller_is_one_step_of_undo() {
    let mut rig = playing(&Folder::new());
    for step in 1..=10u8 {
        let keys = &rig.until(0.1 * f64::from(step)).keys;
        keys.set_controller(30, Some(0.25 + 0.05 * f32::from(step))).unwrap();
    }
    rig.looper.undo().unwrap();
    assert!(!rig.looper.can_undo());
    assert_heard(&mut rig, 1.0, [0.25, 0.0, 0.0]);
    rig.looper.redo().unwrap();
    assert_heard(&mut rig, 1.2, [0.75, 0.0, 0.0]);
}

#[test]
fn a_refused_controller_changes_nothing() {
    let mut rig = playing(&Folder::new());
    for (number, value) in [(128, 0.5), (30, 1.5), (30, -0.1), (30, f32::NAN)] {
        let error = rig.keys.set_controller(number, Some(value)).unwrap_err().to_string();
        assert!(error.starts_with("a controller's"), "{error}");
    }
    assert!(rig.keys.controller(128).is_err());
    while rig.looper.set_metronome(false).is_ok() {}
    assert_eq!(rig.keys.set_controller(30, Some(1.0)), Err(Error::QueueFull));
    assert_eq!((rig.keys.controller(30), rig.looper.can_undo()), (Ok(0.25), false));
    assert_heard(&mut rig, 0.2, [0.25, 0.0, 0.0]);
}

#[test]
fn a_reloaded_preset_keeps_its_controllers() {
    let folder = Folder::new();
    let mut rig = playing(&folder);
    let edited = folder.preset("switched.ron", &SWITCHED.replace("low.wav", "thud.wav"));
    rig.until(1.0).keys.set_preset(edited).unwrap();
    assert_heard(&mut rig, 2.0, [0.0, 0.0, 0.25]);
}

#[test]
fn a_recording_keeps_its_controllers_when_the_player_picks_another_preset() {
    let folder = Folder::new();
    let mut rig = playing(&folder);
    let other = folder.preset("other.ron", &SWITCHED.replace("low.wav", "thud.wav"));
    rig.keys.set_preset(other).unwrap();
    let held = rig.keys.press(60, 1.0).unwrap();
    assert_heard(&mut rig, 0.0, [0.25, 0.0, 1.0]);
    rig.keys.set_controller(30, Some(0.5)).unwrap();
    assert_heard(&mut rig, 0.2, [0.25, 0.0, 0.5]);
    held.release();

    // Both sounds are saved with their own values, although one has no notes.
    rig.looper.save(folder.path("saved.ron")).unwrap();
    let mut rig = Rig::new();
    rig.looper.load(folder.path("saved.ron")).unwrap();
    rig.looper.play().unwrap();
    assert_heard(&mut rig, 0.0, [0.25, 0.0, 0.0]);
    rig.looper.swap_instrument(RecordingId(1), &rig.keys, &rig.keys).unwrap();
    assert_heard(&mut rig, 2.0, [0.0, 0.0, 0.5]);
}

#[test]
fn a_preset_that_takes_over_an_id_inherits_no_controller_even_through_undo() {
    let folder = Folder::new();
    let mut rig = Rig::new();
    folder.write_tone("low.wav", LOW, 10);
    let ringing = SWITCHED.replace("looping: Whole", "one_shot: true");
    rig.keys.set_preset(folder.preset("ringing.ron", &ringing)).unwrap();
    let (id, song) = (rig.keys.id(), rig.looper.song());
    rig.keys.set_controller(30, Some(0.5)).unwrap();
    rig.looper.set_tempo(bpm(90.0)).unwrap();
    rig.until(1.0).keys.set_controller(30, Some(0.25)).unwrap();
    rig.keys.strike(60, 1.0).unwrap();
    let other = folder.preset("other.ron", &SWITCHED.replace("low.wav", "thud.wav"));
    // After this stroke, a capture no longer needs the old preset.
    rig.strike(9.0, KICK);
    rig.until(10.0).keys.set_preset(other).unwrap();
    assert_eq!(rig.keys.id(), id);

    // The only step left to undo is the tempo, and the note that still rings keeps its level.
    rig.looper.undo().unwrap();
    assert_eq!(rig.looper.song(), song);
    let _new = rig.keys.press(60, 1.0).unwrap();
    assert_heard(&mut rig, 10.0, [0.25, 0.0, 1.0]);
    rig.looper.redo().unwrap();
    assert_eq!((rig.keys.controller(30), rig.looper.can_redo()), (Ok(1.0), false));
}

#[test]
fn a_removed_instrument_keeps_its_controllers_only_for_its_recordings() {
    let folder = Folder::new();
    let mut rig = playing(&folder);
    rig.keys.clone().remove().unwrap();
    assert!(rig.keys.set_controller(30, None).is_err());
    assert_heard(&mut rig, 0.0, [0.25, 0.0, 0.0]);

    // There are more of these instruments than ids.
    for number in 0..300 {
        let passing = rig.engine.add_instrument_as(&number.to_string(), keys()).unwrap();
        assert_eq!(passing.controller(30), Ok(0.0));
        passing.set_controller(30, Some(0.5)).unwrap();
        passing.remove().unwrap();
    }
    assert!(!rig.looper.can_undo());
    assert_eq!(
        rig.looper.song_file().song(),
        folder.song("switched.ron", QUARTER, WHOLE_BAR).song()
    );
}

#[test]
fn opening_a_song_replaces_the_controllers_and_undo_brings_them_back() {
    let folder = Folder::new();
    let mut rig = playing(&folder);
    rig.keys.set_controller(30, Some(0.5)).unwrap();
    rig.looper.open(folder.song("switched.ron", "", WHOLE_BAR)).unwrap();
    rig.looper.play().unwrap();
    assert_heard(&mut rig, 0.0, [1.0, 0.0, 0.0]);
    rig.looper.undo().unwrap();
    rig.looper.play().unwrap();
    assert_heard(&mut rig, 0.2, [0.5, 0.0, 0.0]);
}

#[test]
fn undoing_a_take_leaves_a_controller_that_moved_during_it() {
    let mut rig = Folder::new().rig();
    rig.looper.record(When::Now).unwrap();
    rig.hold(0.1, 1.0, 60);
    rig.keys.set_controller(30, Some(0.5)).unwrap();
    assert_heard(&mut rig, 2.2, [0.5, 0.0, 0.0]);
    rig.looper.undo().unwrap();
    assert_eq!((rig.recorded().len(), rig.keys.controller(30)), (0, Ok(0.5)));
}

#[test]
fn a_soundtrack_plays_with_its_own_controllers() {
    let folder = Folder::new();
    let mut rig = Rig::new();
    rig.looper.open(folder.song("switched.ron", "", "")).unwrap();
    let soundtrack = folder.song("switched.ron", QUARTER, WHOLE_BAR);
    rig.engine.scene().play_soundtrack(soundtrack).unwrap();
    for instrument in rig.until(0.1).engine.instruments() {
        instrument.set_controller(30, Some(0.75)).unwrap();
    }
    assert_heard(&mut rig, 0.1, [0.25, 0.0, 0.0]);
}

#[test]
fn a_song_writes_only_the_controllers_that_are_set() {
    let folder = Folder::new();
    let rig = playing(&folder);
    let text = || rig.looper.song_file().to_text(folder.path("song.ron")).unwrap();
    assert!(text().contains("30: 0.25"), "{}", text());
    rig.keys.set_controller(30, None).unwrap();
    assert!(!text().contains("controllers"), "{}", text());
}

#[test]
fn a_bad_controller_in_a_song_is_refused_with_its_line() {
    let folder = Folder::new();
    for (controllers, cause) in [
        (r#""keys": {128: 0.5}"#, "number must be from 0 to 127"),
        (r#""keys": {30: 64}"#, "value must be from 0 to 1"),
        (r#""keys": {30: 0.5, 30: 1}"#, "twice"),
        (r#""kyes": {30: 0.5}"#, "must be under `instruments`"),
    ] {
        let fields = format!("controllers: {{{controllers}}},");
        let error = folder.try_song("switched.ron", &fields, "").unwrap_err();
        assert!(error.contains("song.ron:2:") && error.contains(cause), "{error}");
    }
}
