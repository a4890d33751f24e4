use loop_audio::{Arrangement, Grid, RecordingId, When};

use crate::rig::*;

#[test]
fn every_kind_of_edit_is_one_step_of_undo_and_redo() {
    let rig = Rig::playing(&[r#""drums": [(0.1, 36, 1)]"#, r#""keys": [(1, 60, 1, 1)]"#]);
    let (looper, id) = (&rig.looper, RecordingId(1));
    let edits: [&dyn Fn() -> Result<(), loop_audio::Error>; 20] = [
        &|| looper.set_tempo(bpm(90.0)),
        &|| looper.set_meter("7/8".parse().unwrap()),
        &|| looper.set_bars("main", bars(3)),
        &|| looper.double("main"),
        &|| looper.set_muted(id, true),
        &|| looper.set_solo(id, true),
        &|| looper.set_volume(id, 0.5),
        &|| looper.set_pan(id, 0.5),
        &|| looper.set_transpose(id, 7),
        &|| looper.set_quantize(id, Some("1/8T".parse::<Grid>().unwrap().into())),
        &|| looper.swap_instrument(id, &rig.drums, &rig.keys),
        &|| looper.rename(id, "beat"),
        &|| looper.copy_section("main", "copy"),
        &|| looper.add_section("new", bars(1)),
        &|| looper.set_arrangement(Arrangement::new([("copy", 2), ("new", 1)])),
        &|| looper.rename_section("copy", "chorus"),
        &|| looper.move_section("new", 0),
        &|| looper.delete(id),
        &|| looper.clear_section("chorus"),
        &|| looper.delete_section("main"),
    ];
    let dir = tempfile::tempdir().unwrap();
    let mut songs = vec![looper.song()];
    for edit in edits {
        edit().unwrap();
        assert_ne!(Some(&looper.song()), songs.last());
        songs.push(looper.song());

        looper.save(dir.path().join("song.ron")).unwrap();
        let other = Rig::new();
        other.looper.load(dir.path().join("song.ron")).unwrap();
        assert_eq!(other.looper.song(), looper.song());
    }
    for song in songs.iter().rev().skip(1) {
        looper.undo().unwrap();
        assert_eq!(looper.song(), *song);
    }
    assert!(!looper.can_undo());
    for song in &songs[1..] {
        looper.redo().unwrap();
        assert_eq!(looper.song(), *song);
    }
    assert!(!looper.can_redo());
}

#[test]
fn undo_goes_two_thousand_deep() {
    let mut rig = Rig::new();
    let bars_at = |step: u32| bars(10 + step);
    (1..=2500).for_each(|step| rig.looper.set_bars("main", bars_at(step)).unwrap());
    rig.until(0.1);
    (0..2600).for_each(|_| rig.looper.undo().unwrap());
    assert_eq!(rig.looper.song().sections()[0].cycle().bars, bars_at(500));
}

#[test]
fn a_key_let_go_after_its_take_was_undone_comes_back_with_redo() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    let held = rig.until(1.5).keys.press(60, 1.0).unwrap();
    rig.until(2.2).looper.undo().unwrap();
    rig.until(2.5);
    held.release();
    assert!(rig.until(4.0).recorded().is_empty() && rig.replays().is_empty());
    rig.looper.redo().unwrap();
    assert_eq!(rig.recorded(), [[(3.0, 60, 2.0)]]);
}

#[test]
fn a_new_edit_forgets_what_was_undone() {
    let rig = Rig::playing(&[]);
    rig.looper.set_tempo(bpm(90.0)).unwrap();
    rig.looper.undo().unwrap();
    rig.looper.set_tempo(bpm(80.0)).unwrap();
    rig.looper.redo().unwrap();
    assert_eq!(rig.looper.song().tempo, bpm(80.0));
}

#[test]
fn a_drag_of_a_slider_is_one_step_and_a_rest_begins_another() {
    let mut rig = Rig::playing(&[r#""drums": [(0, 36, 1)]"#]);
    let id = RecordingId(1);
    for (start, from) in [(0.0, 1.0), (2.0, 2.0)] {
        for step in 1..=90u8 {
            let volume = from + f32::from(step) / 90.0;
            rig.until(start + f64::from(step) / 90.0).looper.set_volume(id, volume).unwrap();
        }
    }
    for volume in [2.0, 1.0] {
        rig.looper.undo().unwrap();
        assert_eq!(rig.looper.song().recording(id).unwrap().mix.volume.get(), volume);
    }
    assert!(!rig.looper.can_undo());
}

#[test]
fn a_crossfade_does_not_flush_the_history() {
    let rig = Rig::playing(&[r#""drums": [(0, 36, 1)]"#, r#""drums": [(1, 38, 1)]"#]);
    let before = rig.looper.song();
    for step in 1..100u8 {
        rig.looper.set_volume(RecordingId(1), f32::from(step) / 100.0).unwrap();
        rig.looper.set_volume(RecordingId(2), 1.0 - f32::from(step) / 100.0).unwrap();
    }
    (0..2).for_each(|_| rig.looper.undo().unwrap());
    assert_eq!(rig.looper.song(), before);
}

#[test]
fn undo_in_a_fluffed_take_drops_that_take_and_not_the_one_before() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    rig.strike(0.5, KICK);
    rig.until(2.5).looper.record(When::NextCycle).unwrap();
    rig.strike(4.5, SNARE);
    rig.until(5.0).looper.undo().unwrap();
    assert_eq!(rig.until(7.0).recorded(), [[(1.0, KICK, 0.0)]]);
}

/// Returns a rig in which recording 1 is a kick, and a second take has begun at 2.2 s.
fn in_a_second_take() -> Rig {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    rig.strike(0.5, KICK);
    rig.until(2.2).looper.record(When::Now).unwrap();
    rig
}

#[test]
fn undo_takes_back_the_take_however_lately_its_note_was_played_and_redo_restores_it() {
    let plays: [fn(&mut Rig); 6] = [
        |rig| rig.drums.strike(SNARE, 1.0).unwrap(),
        |rig| rig.strike(2.4, SNARE),
        |rig| rig.hold(2.4, 2.6, SNARE),
        |rig| {
            rig.keys.set_pedal(true).unwrap();
            rig.hold(2.4, 2.6, SNARE);
            rig.until(3.0);
        },
        |rig| {
            rig.strike(2.4, SNARE);
            rig.looper.finish_take().unwrap();
        },
        |rig| {
            rig.looper.cancel_take().unwrap();
            rig.strike(2.4, SNARE);
            rig.looper.capture().unwrap();
        },
    ];
    let keys = |rig: &Rig| rig.recorded().concat().iter().map(|note| note.1).collect::<Vec<_>>();
    for (case, play) in plays.iter().enumerate() {
        let mut rig = in_a_second_take();
        play(&mut rig);
        rig.looper.undo().unwrap();
        assert_eq!(keys(rig.until(7.0)), [KICK], "case {case}");
        assert_eq!(rig.replays(), [2.5, 4.5, 6.5], "case {case}");
        rig.looper.redo().unwrap();
        assert_eq!(keys(&rig), [KICK, SNARE], "case {case}");
    }
}

#[test]
fn undoing_a_take_leaves_what_was_undone_before_it_to_be_redone() {
    let mut rig = in_a_second_take();
    rig.looper.undo().unwrap();
    rig.strike(2.5, SNARE);
    rig.looper.undo().unwrap();
    assert!(rig.until(5.0).recorded().is_empty());
    (0..2).for_each(|_| rig.looper.redo().unwrap());
    assert_eq!(rig.recorded(), [[(1.0, KICK, 0.0)], [(1.0, SNARE, 0.0)]]);
}

#[test]
fn undo_brings_back_unsaved_takes_that_a_song_was_opened_over() {
    let mut rig = in_a_second_take();
    rig.strike(2.5, SNARE);
    for tempo in [90.0, 100.0] {
        rig.looper.open(song(tempo, &[r#""drums": [(3, 42, 1)]"#])).unwrap();
    }
    assert_eq!(rig.until(3.0).recorded(), [[(3.0, 42, 0.0)]]);
    rig.looper.undo().unwrap();
    assert_eq!(rig.recorded(), [[(1.0, KICK, 0.0)], [(1.0, SNARE, 0.0)]]);
    rig.looper.play().unwrap();
    assert_eq!(rig.until(4.0).replays(), [3.5, 3.5]);
}

#[test]
fn opening_over_a_saved_song_clears_the_history() {
    let (mut rig, dir) = (in_a_second_take(), tempfile::tempdir().unwrap());
    assert!(rig.until(3.0).looper.has_unsaved_work());
    rig.looper.save(dir.path().join("song.ron")).unwrap();
    assert!(!rig.looper.has_unsaved_work());
    rig.looper.open(song(90.0, &[])).unwrap();
    assert!(!rig.looper.can_undo());
}

#[test]
fn a_late_note_that_is_in_flight_as_a_song_opens_can_be_restored() {
    let mut rig = Rig::new();
    rig.engine.set_latency(Some(std::time::Duration::from_millis(200))).unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    rig.until(1.0).looper.finish_take().unwrap();
    rig.strike(1.05, KICK);
    rig.looper.open(song(90.0, &[])).unwrap();
    rig.until(2.0).looper.undo().unwrap();
    assert_eq!(rig.recorded(), [[(1.7, KICK, 0.0)]]);
}

/// If both calls came on the same frame, the take would begin in the remaining section instead.
#[test]
fn a_take_that_begins_a_frame_before_its_section_is_deleted_can_be_had_back() {
    let mut rig = Rig::new();
    rig.looper.add_section("verse", bars(1)).unwrap();
    rig.looper.play().unwrap();
    rig.strike(0.99, KICK);
    rig.until(1.0).looper.record(When::Now).unwrap();
    rig.until(1.0 + 1.0 / RATE).looper.delete_section("main").unwrap();
    rig.looper.undo().unwrap();
    rig.until(1.5).looper.undo().unwrap();
    assert_eq!(rig.recorded(), [[(1.98, KICK, 0.0)]]);
}
