//! A save holds everything that has been played, at whatever moment it is made.

use loop_audio::{Preset, SongFile, TakePlan, When};

use crate::rig::*;

/// Saves the song and reads it back. Returns each note's start, key and length, with times in
/// seconds.
fn saved(rig: &Rig) -> Vec<(f64, u8, f64)> {
    let file = SongFile::parse(&rig.looper.song_file().to_text("a.ron").unwrap(), "a.ron").unwrap();
    let seconds = |ticks| (file.song().tempo.seconds_in(ticks) * 1e3).round() / 1e3;
    let notes = file.song().recordings().flat_map(|recording| recording.notes());
    let describe = |note: &loop_audio::Note| {
        (seconds(note.at), note.key.get(), note.kind.length().map_or(0.0, seconds))
    };
    notes.map(describe).collect()
}

/// Strikes every quarter of a second from 0, and returns what a save should hold.
fn strike_in_time(rig: &mut Rig, count: u32) -> Vec<(f64, u8, f64)> {
    let notes: Vec<_> = (0..count).map(|step| (0.25 * f64::from(step), KICK, 0.0)).collect();
    notes.iter().for_each(|&(at, key, _)| rig.strike(at, key));
    notes
}

#[test]
fn a_save_in_a_free_take_holds_each_stroke_at_its_time_and_the_take_goes_on() {
    let mut rig = Rig::new();
    rig.looper.record(TakePlan { free: true, ..When::Now.into() }).unwrap();
    let played = strike_in_time(&mut rig, 120);
    assert_eq!(saved(&rig), played);
    rig.until(32.0).looper.finish_take().unwrap();
    assert_eq!((saved(rig.until(32.1)), rig.looper.song().tempo), (played, bpm(120.0)));
}

#[test]
fn a_save_straight_after_the_end_of_a_take_or_a_capture_holds_it() {
    let free = TakePlan { free: true, ..When::Now.into() };
    for case in 0..3 {
        let mut rig = Rig::new();
        if case < 2 { rig.looper.record(free).map(drop) } else { rig.looper.play() }.unwrap();
        let played = strike_in_time(&mut rig, 8);
        match (case, &rig.until(1.9).looper) {
            (0, looper) => looper.stop(),
            (1, looper) => looper.finish_take().unwrap(),
            (_, looper) => drop(looper.capture().unwrap()),
        }
        assert_eq!(saved(&rig), played, "case {case}");
    }
}

#[test]
fn notes_that_a_key_or_the_pedal_holds_are_saved_with_their_length_so_far() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    let held = rig.keys.press(60, 1.0).unwrap();
    rig.keys.set_pedal(true).unwrap();
    rig.hold(0.25, 0.5, 64);
    assert_eq!(saved(rig.until(1.0)), [(0.0, 60, 1.0), (0.25, 64, 0.75)]);
    rig.until(1.5).keys.set_pedal(false).unwrap();
    rig.until(1.75);
    held.release();
    assert_eq!(saved(rig.until(3.0)), [(0.0, 60, 1.75), (0.25, 64, 1.25)]);
}

#[test]
fn a_song_lists_the_instruments_that_it_plays_and_those_that_it_came_with() {
    let names = |rig: &Rig| -> Vec<_> {
        rig.looper.song_file().instruments().map(|(name, _)| name.to_string()).collect()
    };
    let mut rig = Rig::new();
    let text = r#"(version: 1, instruments: {"lead": "noise"}, sections: [(name: "a", bars: 1)])"#;
    rig.looper.open(SongFile::parse(text, "song.ron").unwrap()).unwrap();
    rig.engine.add_instrument(Preset::builtin("triangle").unwrap()).unwrap();
    rig.looper.record(When::Now).unwrap();
    rig.hold(0.5, 1.0, 60);
    assert_eq!(names(&rig), ["keys", "lead"]);
    assert_eq!(saved(&rig), [(0.5, 60, 0.5)]);
}

#[test]
fn a_song_opens_without_the_file_of_a_preset_that_no_note_needs() {
    let text = |notes| {
        format!(
            r#"(version: 1, instruments: {{"tried": "gone.ron", "drums": "kit"}},
                sections: [(name: "a", bars: 1, recordings: [(notes: {{"{notes}": [(0, 36, 1)]}})])])"#
        )
    };
    let file = SongFile::parse(&text("drums"), "song.ron").unwrap();
    assert!(file.warnings()[0].starts_with(r#""tried" has no notes, and is left out: "#));
    let mut rig = Rig::new();
    rig.looper.open(file).unwrap();
    rig.looper.play().unwrap();
    assert_eq!(&*rig.until(0.1).notes[0].instrument, "drums");
    assert!(SongFile::parse(&text("tried"), "song.ron").is_err());
}

#[test]
fn a_capture_on_a_takes_first_frame_leaves_the_take_its_notes() {
    let mut rig = Rig::new();
    rig.strike(0.0, KICK);
    rig.until(1.0).looper.record(When::Now).unwrap();
    rig.drums.strike(SNARE, 1.0).and(rig.looper.capture()).unwrap();
    assert_eq!(saved(rig.until(1.5)), [(0.0, SNARE, 0.0), (0.0, KICK, 0.0)]);
}

#[test]
fn a_take_is_saved_that_follows_one_which_was_undone_before_it_began() {
    let mut rig = Rig::new();
    let _held = rig.keys.press(60, 1.0).unwrap();
    rig.until(0.3).looper.record(When::Now).and(rig.looper.undo()).unwrap();
    rig.looper.record(When::Now).and(rig.drums.strike(KICK, 1.0)).unwrap();
    assert_eq!(saved(&rig), [(0.0, KICK, 0.0)]);
}

#[test]
fn a_song_is_not_saved_over_its_own_preset() {
    let (rig, dir) = (Rig::new(), tempfile::tempdir().unwrap());
    let path = dir.path().join("mine.ron");
    let text = r#"(version: 1, notes: [(recipe: "a")], recipes: {"a": Wave(Harmonics([1]))})"#;
    std::fs::write(&path, text).unwrap();
    rig.keys.set_preset(Preset::load(&path).unwrap()).unwrap();
    rig.looper.record(When::Now).and(rig.keys.strike(60, 1.0)).unwrap();
    assert!(rig.looper.save(&path).unwrap_err().to_string().contains("plays this file"));
    assert_eq!(std::fs::read_to_string(path).unwrap(), text);
}
