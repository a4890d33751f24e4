//! Editing notes, recordings with their own lengths, scheduled notes, arpeggios and scales.

use std::time::Duration;

use loop_audio::{
    Arpeggio, ArpeggioPattern, Looper, NewNote, NoteTime, RecordingId, TakePlan, When, midi,
};

use crate::rig::*;

const FIRST: RecordingId = RecordingId(1);
const SECOND: RecordingId = RecordingId(2);

/// Plays on, and returns the beat and the key of each note.
fn play(rig: &mut Rig, cycles: f64) -> Vec<(f64, u8)> {
    let played = rig.offline.play_cycles(cycles).unwrap();
    played.notes().into_iter().map(|(beat, _, key)| (beat, key)).collect()
}

#[test]
fn each_edit_is_heard_in_the_next_cycle_and_undone_in_one_step() {
    type Case = (fn(&Looper), &'static [(f64, u8)]);
    fn id(looper: &Looper) -> loop_audio::ClipNoteId {
        looper.recording(FIRST).unwrap().notes()[1].id()
    }
    let cases: [Case; 9] = [
        (
            |it| drop(it.add_note(FIRST, NewNote::new("keys", 67, 3.0, 1.0))),
            &[(0.5, 60), (1.0, 62), (3.0, 67)],
        ),
        (|it| it.move_note(FIRST, id(it), 0.25).unwrap(), &[(0.25, 62), (0.5, 60)]),
        (
            |it| it.change_note(FIRST, id(it), NewNote::new("drums", 38, 2.0, 1.0)).unwrap(),
            &[(0.5, 60), (2.0, 38)],
        ),
        (|it| it.delete_note(FIRST, id(it)).unwrap(), &[(0.5, 60)]),
        (|it| it.shift(FIRST, -0.75).unwrap(), &[(0.25, 62), (3.75, 60)]),
        (|it| it.reverse(FIRST).unwrap(), &[(2.0, 62), (3.25, 60)]),
        (
            |it| it.change_speed(FIRST, 2.0).unwrap(),
            &[(0.25, 60), (0.5, 62), (2.25, 60), (2.5, 62)],
        ),
        (|it| it.change_speed(FIRST, 0.5).unwrap(), &[]),
        (|it| it.set_length(FIRST, Some(3.0)).unwrap(), &[(0.0, 62), (2.5, 60), (3.0, 62)]),
    ];
    for (edit, heard) in cases {
        let mut rig = Rig::playing(&[r#""keys": [(0.5, 60, 1, 0.25), (1, 62, 1, 1)]"#]);
        let before = (play(&mut rig, 1.0), rig.looper.song());
        edit(&rig.looper);
        assert_eq!(play(&mut rig, 1.0), heard);
        rig.looper.undo().unwrap();
        assert_eq!((play(&mut rig, 1.0), rig.looper.song()), before);
    }
}

#[test]
fn a_sounding_note_ends_where_its_new_length_says() {
    let mut rig = Rig::playing(&[r#""keys": [(0, 60, 1, 1)]"#]);
    let id = rig.looper.recording(FIRST).unwrap().notes()[0].id();
    rig.until(0.25).looper.resize_note(FIRST, id, Some(3.0)).unwrap();
    assert_eq!(rig.until(1.9).spans(Some(1)), [(0.0, 1.5)]);
}

#[test]
fn three_beats_play_against_four_and_export_that_way() {
    let mut rig = Rig::playing(&[r#""drums": [(0, 36, 1)]"#, r#""drums": [(0, 38, 1)]"#]);
    rig.looper.set_length(SECOND, Some(3.0)).unwrap();
    let heard = [(0.0, 36), (0.0, 38), (3.0, 38), (4.0, 36), (6.0, 38), (8.0, 36), (9.0, 38)];
    assert_eq!(play(&mut rig, 3.0), heard);
    assert!(rig.looper.merge(FIRST, SECOND).is_err());

    let options = midi::ExportOptions { cycles: Some(3), ..Default::default() };
    let bytes = midi::export(&rig.looper.song_file(), &options).unwrap().bytes;
    let file = midi::MidiFile::parse(&bytes, "song.mid").unwrap();
    let song = file.record(&Default::default()).unwrap().song;
    let notes = song.song().recordings().flat_map(|it| it.notes());
    assert_eq!(Vec::from_iter(notes.map(|it| (it.at.quarters(), it.key.get()))), heard);
}

#[test]
fn merged_recordings_sound_as_they_did() {
    let mut rig = Rig::playing(&[r#""keys": [(0, 60, 1, 1)]"#, r#""keys": [(1.1, 60, 1, 1)]"#]);
    rig.looper.set_transpose(SECOND, 7).unwrap();
    let before = play(&mut rig, 1.0);
    rig.looper.merge(FIRST, SECOND).unwrap();
    assert_eq!((play(&mut rig, 1.0), rig.recorded().len()), (before, 1));
}

#[test]
fn a_note_sounds_as_often_as_its_chance_says_and_the_same_on_every_run() {
    let run = || {
        let mut rig = Rig::playing(&[]);
        let note = NewNote { chance: 0.25, ..NewNote::new("drums", 36, 0.0, 1.0) };
        let id = rig.looper.insert([note]).unwrap();
        rig.looper.set_length(id, Some(0.0625)).unwrap();
        play(&mut rig, 10.0)
    };
    assert!((130..190).contains(&run().len()), "{} of 640", run().len());
    assert_eq!(run(), run());
}

#[test]
fn a_note_for_a_future_time_sounds_on_its_frame_unless_it_is_cancelled() {
    let mut rig = Rig::new();
    let after = |rig: &Rig, milliseconds| rig.offline.now() + Duration::from_millis(milliseconds);
    rig.until(0.1);
    rig.drums.strike_at(KICK, 1.0, after(&rig, 401)).unwrap();
    let time = |milliseconds| rig.engine.note_time(after(&rig, milliseconds));
    rig.drums.schedule(SNARE, 1.0, None, time(700)).unwrap();
    let cancelled = rig.drums.schedule(SNARE, 1.0, None, time(900)).unwrap();
    rig.until(0.9);
    cancelled.cancel().unwrap();
    assert_eq!(rig.until(2.0).onsets(), [24_048, 38_400]);
}

#[test]
fn a_note_for_a_beat_follows_the_tempo_and_is_recorded_on_that_beat() {
    let mut rig = Rig::new();
    rig.looper.record(When::Now).unwrap();
    rig.keys.schedule(60, 1.0, Some(0.5), NoteTime::Beat(2.0)).unwrap();
    rig.until(0.5).looper.set_tempo(bpm(60.0)).unwrap();
    assert_eq!(rig.until(3.6).spans(None), [(1.5, 2.0)]);
    assert_eq!(rig.recorded(), [[(2.0, 60, 0.5)]]);
}

#[test]
fn an_arpeggio_plays_held_keys_on_the_grid_and_a_take_keeps_its_notes() {
    use ArpeggioPattern::*;
    let patterns = [
        (Up, [60, 64, 67, 60]),
        (Down, [67, 64, 60, 67]),
        (UpDown, [60, 64, 67, 64]),
        (AsPlayed, [64, 60, 67, 64]),
    ];
    for (pattern, keys) in patterns {
        let mut rig = Rig::new();
        rig.keys.set_arpeggio(Some(Arpeggio { pattern, ..Arpeggio::default() })).unwrap();
        rig.looper.record(When::Now).unwrap();
        rig.until(0.2);
        let held = [64, 60, 67].map(|key| rig.keys.press(key, 1.0).unwrap());
        rig.until(0.7);
        drop(held);
        let notes = [0.5, 0.75, 1.0, 1.25].into_iter().zip(keys).map(|(at, key)| (at, key, 0.125));
        assert_eq!(rig.until(2.1).recorded(), [Vec::from_iter(notes)], "{pattern:?}");
    }
}

#[test]
fn no_key_plays_outside_the_scale() {
    let mut rig = Rig::new();
    rig.keys.set_scale(Some("A minor pentatonic".parse().unwrap())).unwrap();
    (60..72).for_each(|key| drop(rig.keys.press(key, 1.0).unwrap()));
    let keys = rig.until(0.1).notes.iter().filter(|it| it.is_start()).map(|it| it.key.get());
    assert_eq!(Vec::from_iter(keys), [60, 60, 62, 62, 64, 64, 67, 67, 67, 69, 69, 72]);
    assert_eq!(rig.engine.stats().notes, 0);
}

#[test]
fn a_pause_ends_a_key_that_waits_for_a_beat_and_holds_back_the_notes_that_do() {
    let mut rig = Rig::playing(&[]);
    rig.until(0.1);
    for text in [r#"Press("keys", 60, 1)"#, r#"Schedule(Beat(3), Release("keys", 60))"#] {
        rig.engine.perform(text.parse().unwrap()).unwrap();
    }
    rig.drums.schedule(KICK, 1.0, None, NoteTime::NextBar).unwrap();
    rig.until(0.5).looper.pause();
    rig.until(1.5).looper.play().unwrap();
    assert_eq!(rig.until(3.5).spans(None), [(0.1, 0.5), (3.0, 3.1)]);
}

#[test]
fn releasing_all_ends_a_held_note_and_cancels_the_waiting_ones() {
    let mut rig = Rig::new();
    for second in [0.1, 1.0] {
        rig.keys.schedule(60, 1.0, Some(1000.0), NoteTime::Second(second)).unwrap();
    }
    rig.until(0.5).keys.release_all();
    assert_eq!(rig.until(2.0).spans(None), [(0.1, 0.5)]);
}

#[test]
fn a_new_length_ends_an_overdub_and_keeps_its_notes() {
    let mut rig = Rig::playing(&[r#""drums": [(0, 36, 1)]"#]);
    rig.looper.record(TakePlan { overdub: Some(FIRST), ..When::Now.into() }).unwrap();
    rig.strike(0.5, SNARE);
    rig.until(1.0).looper.set_length(FIRST, Some(3.0)).unwrap();
    rig.strike(1.75, SNARE);
    assert_eq!(rig.until(2.5).recorded(), [[(0.0, KICK, 0.0), (1.0, SNARE, 0.0)]]);
}

#[test]
fn a_quantised_rhythm_survives_a_shift_and_a_change_of_speed() {
    let mut rig = Rig::playing(&[r#""drums": [(0.1, 36, 1), (0.9, 36, 1)]"#]);
    for text in [r#"Quantize(1, (grid: "1/4"))"#, "Shift(1, 0.5)", "Speed(1, 2)"] {
        rig.engine.perform(text.parse().unwrap()).unwrap();
    }
    assert_eq!(play(&mut rig, 0.5), [(0.25, KICK), (0.75, KICK)]);
}

#[test]
fn an_export_has_the_notes_that_chance_gives_a_render() {
    let mut rig = Rig::new();
    let note = |beat| NewNote { chance: 0.5, ..NewNote::new("drums", 36, beat, 1.0) };
    rig.looper.insert([0.0, 1.0, 2.0, 3.0].map(note)).unwrap();
    rig.looper.play().unwrap();
    let options = midi::ExportOptions { cycles: Some(8), ..Default::default() };
    let bytes = midi::export(&rig.looper.song_file(), &options).unwrap().bytes;
    let file = midi::MidiFile::parse(&bytes, "song.mid").unwrap();
    let song = file.record(&Default::default()).unwrap().song;
    let notes = song.song().recordings().flat_map(|it| it.notes());
    let exported = Vec::from_iter(notes.map(|it| (it.at.quarters(), it.key.get())));
    assert!((8..24).contains(&exported.len()));
    assert_eq!(exported, play(&mut rig, 8.0));
}
