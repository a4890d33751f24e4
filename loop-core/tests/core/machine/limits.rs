//! A song or a machine that is full.

use loop_core::{
    Editor, Recording, RecordingId, Signal, Song,
    limits::{NOTES, RECORDINGS, SOUNDING_NOTES, TAKE_NOTES},
};

use crate::machine::{rig::*, take_plans::overdub};

/// Returns a rig whose song has room for only `notes` more notes. Recording 1 is empty and in
/// `main`, and another section holds the rest.
fn with_room_for(notes: usize) -> Rig {
    let mut rig = Rig::new();
    let note = rig.write("main", "").add_section("stored", 2).parse("36@0");
    let mut song = rig.editor.song().clone();
    let recording = |count| Recording::new(RecordingId(2), vec![note; count], None);
    song.add_recording("stored", recording(2000 - notes)).unwrap();
    // Copies share their notes, so this costs little.
    let mut copy = recording(2000);
    for number in 1..NOTES as u32 / 2000 {
        copy.id = RecordingId(2 + number);
        song.add_recording("stored", copy.clone()).unwrap();
    }
    rig.editor.mark_saved();
    rig.with_editor(|editor| editor.open(song));
    rig
}

fn keys_in(rig: &Rig, section: &str) -> Vec<u8> {
    let recordings = rig.editor.song().section(section).unwrap().recordings();
    recordings.iter().flat_map(Recording::notes).map(|note| note.key.get()).collect()
}

#[test]
fn a_take_keeps_the_notes_that_fit_and_a_full_song_refuses_another() {
    let mut rig = with_room_for(1);
    rig.record(Now).strike(36).strike(37).strike(38).press(60).at(100).change(Stop);
    assert_eq!((keys_in(&rig, "main"), rig.editor.unrecorded_notes()), (vec![36], 3));
    let refusal = rig.editor.reserve_recordings(1).unwrap_err();
    assert_eq!(refusal.to_string(), "a song holds at most 1000000 notes");
}

#[test]
fn held_keys_join_a_recording_and_its_copy_while_there_is_room() {
    let mut rig = with_room_for(3);
    rig.record(Now).press(60).press(62).press(64).at(100).change(FinishTake);
    rig.with_editor(|editor| editor.copy_section("main", "copy").unwrap());
    assert_eq!(rig.release(60).editor.unrecorded_notes(), 0);
    assert_eq!(rig.release(62).release(64).editor.unrecorded_notes(), 2);
    assert_eq!([keys_in(&rig, "main"), keys_in(&rig, "copy")], [vec![60, 62], vec![60]]);
}

#[test]
fn the_note_that_fills_the_song_is_not_counted_as_unrecorded() {
    let mut rig = with_room_for(1);
    rig.record(Now).press(60).at(100).change(FinishTake).release(60);
    assert_eq!((keys_in(&rig, "main"), rig.editor.unrecorded_notes()), (vec![60], 0));
}

#[test]
fn a_take_that_finds_no_room_is_counted_falls_silent_and_is_no_step_of_undo() {
    for plan in [Now.into(), overdub(1)] {
        let mut rig = with_room_for(1);
        rig.record(plan).at(100).strike(36).strike(38).press(60).write("main", "42@0");
        assert_eq!(rig.at(4100).editor.unrecorded_notes(), 2);
        assert_eq!(rig.release(60).editor.unrecorded_notes(), 3);
        assert_eq!(rig.at(5000).replays(), "42@4000");
        assert!(!rig.with_editor(Editor::undo).editor.can_undo());
    }
}

#[test]
fn with_every_recording_in_use_a_take_finds_no_room_but_an_overdub_does() {
    let mut song = Song::default();
    song.add_section("stored", Default::default()).unwrap();
    let mut recording = Recording::new(RecordingId(1), vec![], None);
    song.add_recording("main", recording.clone()).unwrap();
    for number in 2..RECORDINGS as u32 {
        recording.id = RecordingId(number);
        song.add_recording("stored", recording.clone()).unwrap();
    }
    for (plan, keys, lost) in [(Now.into(), vec![], 1), (overdub(1), vec![36], 0)] {
        let mut rig = Rig::new();
        rig.with_editor(|editor| editor.open(song.clone())).record(plan).at(100).strike(36);
        rig.write("main", "").change(Stop);
        assert_eq!((keys_in(&rig, "main"), rig.editor.unrecorded_notes()), (keys, lost));
        let refusal = rig.editor.reserve_recordings(1).unwrap_err();
        assert_eq!(refusal.to_string(), "a song holds at most 4096 recordings");
    }
}

#[test]
fn past_the_most_sounding_notes_the_oldest_that_no_finger_holds_is_released() {
    let mut rig = Rig::new();
    rig.press(60).strike(36);
    (2..SOUNDING_NOTES).for_each(|_| _ = rig.press(62));
    assert_eq!(rig.clear_log().press(64).press(65).notes(), "-36@0 +64@0 -60@0 +65@0");
}

#[test]
fn notes_past_the_most_that_a_take_holds_sound_and_are_counted() {
    let mut rig = Rig::new();
    rig.stall().record(Now).at(100);
    (0..TAKE_NOTES).for_each(|_| _ = rig.press(60).release(60).clear_log());
    assert_eq!(rig.machine.unrecorded_notes(), 0);
    assert_eq!(rig.strike(36).strike(38).machine.unrecorded_notes(), 2);
    assert!(matches!(rig.log.signals[..], [(_, Signal::Start(..)), (_, Signal::Start(..))]));
}

#[test]
fn no_more_notes_start_on_one_tick_than_can_sound() {
    let mut rig = Rig::new();
    let chord = vec![rig.parse("62@500+100"); SOUNDING_NOTES];
    rig.record(Now).at(500).press(60).at(4100);
    rig.add_recording("main", Recording::new(RecordingId(2), chord, None));
    assert_eq!(rig.at(4550).replays().split(' ').count(), SOUNDING_NOTES);
}

#[test]
fn a_key_past_the_most_that_can_be_held_ends_the_oldest() {
    let mut rig = Rig::new();
    rig.stall().record(Now).at(1);
    (0..SOUNDING_NOTES).for_each(|_| _ = rig.press(60));
    rig.at(100).press(64).at(300).release(64).change(FinishTake);
    assert_eq!(rig.wake().stored(), "60@1+99 64@100+200");
}
