use std::time::{Duration, Instant};

use loop_audio::{
    Error, Key, RecordingId, TakePlan, TransportState, When,
    hands::{Button, Face, StickId},
    midi::{MidiFile, RecordOptions, export},
};

use super::*;

/// Returns each note's beat, key and switch.
fn switches(file: &SongFile) -> Vec<(f64, u8, Option<u8>)> {
    let notes = file.song().recordings().flat_map(|recording| recording.notes());
    notes.map(|it| (it.at.quarters().round(), it.key.get(), it.switch.map(Key::get))).collect()
}

/// Plays a note with no switch on beat 0, one with switch 13 on beat 1, and one with switch 12 on
/// beat 2.
fn play_three_notes(rig: &mut Rig) {
    rig.hold(0.01, 0.4, 60);
    rig.keys.strike(13, 1.0).unwrap();
    rig.hold(0.5, 0.9, 62);
    rig.keys.press("C0", 1.0).unwrap().release();
    rig.hold(1.0, 1.4, 64);
}

#[test]
fn a_switch_is_not_a_note() {
    let mut rig = Folder::new().rig();
    rig.looper.record(TakePlan { on_first_note: true, ..When::Now.into() }).unwrap();
    rig.hold(0.0, 0.1, 13);
    assert_eq!((peak(&rig.until(0.2).audio), rig.notes.len()), (0.0, 0));
    assert_eq!(rig.looper.state(), TransportState::Stopped);
    assert!(matches!(rig.keys.strike(14, 1.0), Err(Error::UnknownNote(_))));

    // Neither pressing nor releasing a switch affects a note that is held.
    let _held = rig.keys.press(60, 1.0).unwrap();
    rig.hold(0.3, 0.4, 12);
    assert_heard(&mut rig, 0.4, [0.0, 1.0, 0.0]);
}

#[test]
fn a_switch_that_a_zone_also_has_sounds_and_switches() {
    let folder = Folder::new();
    let mut rig = Rig::new();
    rig.keys.set_preset(folder.preset("wide.ron", &SWITCHED.replace("(20,", "(0,"))).unwrap();
    let held = rig.keys.press(13, 1.0).unwrap();
    assert_heard(&mut rig, 0.0, [0.0, 1.0, 0.0]);
    held.release();
    let _held = rig.keys.press(60, 1.0).unwrap();
    assert_heard(&mut rig, 0.2, [0.0, 1.0, 0.0]);
}

#[test]
fn a_recording_keeps_its_switches_through_later_switches_seeks_and_transposing() {
    let mut rig = Folder::new().rig();
    let recording = rig.looper.record(When::Now).unwrap();
    play_three_notes(&mut rig);
    rig.keys.strike(13, 1.0).unwrap();
    assert_heard(&mut rig, 2.0, [1.0, 0.0, 0.0]);
    assert_heard(&mut rig, 2.5, [0.0, 1.0, 0.0]);
    assert_heard(&mut rig, 3.0, [1.0, 0.0, 0.0]);

    rig.keys.strike(12, 1.0).unwrap();
    rig.looper.set_transpose(recording, -1).unwrap();
    rig.looper.seek(0.24).unwrap();
    assert_heard(&mut rig, 3.22, [0.0, 1.0, 0.0]);
}

#[test]
fn captured_notes_are_saved_with_their_switches() {
    let folder = Folder::new();
    let mut rig = folder.rig();
    rig.looper.play().unwrap();
    play_three_notes(&mut rig);
    rig.until(1.5).keys.strike(65, 1.0).unwrap();
    rig.until(1.9).looper.capture().unwrap();
    rig.looper.save(folder.path("saved.ron")).unwrap();

    let saved = SongFile::load(folder.path("saved.ron")).unwrap();
    let expected = [(0.0, 60, None), (1.0, 62, Some(13)), (2.0, 64, Some(12)), (3.0, 65, Some(12))];
    assert_eq!(switches(&saved), expected);
    let text = fs::read_to_string(folder.path("saved.ron")).unwrap();
    assert!(text.contains(r#"(3.0, "F4", 1.0, None, "C0")"#), "{text}");
}

#[test]
fn a_reload_keeps_the_switch_and_another_preset_starts_from_its_default() {
    let folder = Folder::new();
    let mut rig = folder.rig();
    rig.keys.strike(13, 1.0).unwrap();
    rig.keys.set_preset(folder.preset("switched.ron", SWITCHED)).unwrap();
    let held = rig.keys.press(60, 1.0).unwrap();
    assert_heard(&mut rig, 0.0, [0.0, 1.0, 0.0]);
    held.release();
    // After this stroke no note needs the preset, so the next one takes over its id.
    rig.strike(9.0, KICK);
    rig.until(10.0).keys.set_preset(folder.preset("other.ron", SWITCHED)).unwrap();
    let _held = rig.keys.press(60, 1.0).unwrap();
    assert_heard(&mut rig, 10.0, [1.0, 0.0, 0.0]);
}

#[test]
fn a_note_whose_preset_lacks_its_switch_plays_the_default() {
    let folder = Folder::new();
    let mut rig = Rig::new();
    let song = folder.song("switched.ron", "", r#"(notes: {"keys": [(0, 60, 1, 1, 13)]})"#);
    rig.looper.open(song).unwrap();
    rig.keys.set_preset(folder.preset("other.ron", &SWITCHED.replace("13", "14"))).unwrap();
    rig.looper.swap_instrument(RecordingId(1), &rig.keys, &rig.keys).unwrap();
    rig.looper.play().unwrap();
    assert_heard(&mut rig, 0.0, [1.0, 0.0, 0.0]);
}

#[test]
fn a_soundtrack_plays_its_switches() {
    let (folder, mut rig) = (Folder::new(), Rig::new());
    let song = folder.song("switched.ron", "", r#"(notes: {"keys": [(0, 60, 1, 1, "C#0")]})"#);
    rig.engine.scene().play_soundtrack(song).unwrap();
    assert_heard(&mut rig, 0.0, [0.0, 1.0, 0.0]);
}

#[test]
fn a_stick_presses_a_switch_even_while_the_queue_is_full() {
    let mut rig = Folder::new().rig();
    let (hands, start) = (rig.engine.hands(), Instant::now());
    hands.add_key(Button::new(Face::rectangle(0.02, 0.15)), &rig.keys, "C#0").unwrap();
    while rig.looper.set_metronome(false).is_ok() {}
    hands.move_stick(StickId(0), [0.0, 0.02, 0.0], start).unwrap();
    hands.move_stick(StickId(0), [0.0, -0.02, 0.0], start + Duration::from_millis(20)).unwrap();
    assert_eq!(hands.take_refusals(), []);

    let _held = rig.until(0.2).keys.press(60, 1.0).unwrap();
    hands.lose_stick(StickId(0));
    assert_heard(&mut rig, 0.2, [0.0, 1.0, 0.0]);
}

#[test]
fn switches_survive_an_export_and_a_recording_of_it() {
    let folder = Folder::new();
    let preset = Preset::load(folder.path("switched.ron")).unwrap();
    let options = RecordOptions { instrument: Some(preset), ..RecordOptions::default() };
    // The two recordings share a channel, and play different switches on the same beats.
    let song = folder.song(
        "switched.ron",
        "",
        r#"(transpose: 2,
            notes: {"keys": [(0, 58, 1, 1, 13), (1, 58, 1, 1, 13), (3, 58, 1, 1, 12)]}),
           (notes: {"keys": [(1, 64, 1, 1), (2, 64, 1, 1, 12), (3, 64, 1, 1, 13)]})"#,
    );
    let bytes = export(&song, &Default::default()).unwrap().bytes;
    let recorded = MidiFile::parse(&bytes, "song.mid").unwrap().record(&options).unwrap();
    let expected = [(0, 60, 13), (1, 60, 13), (1, 64, 12), (2, 64, 12), (3, 60, 12), (3, 64, 13)];
    assert_eq!(switches(&recorded.song), expected.map(|(at, key, it)| (at.into(), key, Some(it))));
    assert_eq!(recorded.warnings, [""; 0]);

    // A preset that has notes on those keys shows that only the three changes were written.
    let as_notes = MidiFile::parse(&bytes, "song.mid").unwrap().record(&Default::default());
    let as_notes = switches(&as_notes.unwrap().song);
    let written: Vec<_> = as_notes.iter().filter(|it| it.1 < 20).map(|it| (it.0, it.1)).collect();
    assert_eq!(written, [(0.0, 13), (1.0, 12), (3.0, 13)]);
}

#[test]
fn each_channel_of_a_midi_file_has_its_own_switch() {
    let folder = Folder::new();
    let instrument = Some(Preset::load(folder.path("switched.ron")).unwrap());
    // Channel 1 switches to 13. Then channels 1, 2 and 1 each start a note, a beat apart.
    let track = [0, 0x90, 13, 1, 0, 0x90, 60, 99, 1, 0x91, 62, 99, 1, 0x90, 64, 99, 1, 0xff, 47, 0];
    let bytes = [&b"MThd\0\0\0\x06\0\0\0\x01\0\x01MTrk\0\0\0\x14"[..], &track].concat();
    let options = RecordOptions { instrument, ..RecordOptions::default() };
    let recorded = MidiFile::parse(&bytes, "two.mid").unwrap().record(&options).unwrap();
    let expected = [(0.0, 60, Some(13)), (1.0, 62, Some(12)), (2.0, 64, Some(13))];
    assert_eq!(switches(&recorded.song), expected);
}

#[test]
fn a_log_replays_switches_and_controllers() {
    let folder = Folder::new();
    let steps = [
        (0.0, "Record"),
        (0.1, r#"Press("keys", 13, 1)"#),
        (0.2, r#"Release("keys", 13)"#),
        (0.3, r#"Press("keys", 60, 1)"#),
        (0.4, r#"Controller("keys", 30, 0.3)"#),
        (0.5, r#"Strike("keys", "C0", 1)"#),
        (0.5, r#"Strike("keys", 62, 1)"#),
        (0.6, r#"Controller("keys", 30, 0.6)"#),
        (0.7, r#"Release("keys", 60)"#),
        (4.1, r#"Controller("keys", 30, None)"#),
        (4.4, "Undo"),
    ];
    folder.assert_log_replays(folder.script("switched.ron", &steps));
}
