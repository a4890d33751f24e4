//! Edits, undo, and the numbers of recordings.

use loop_core::{
    Editor, Error, Recording, RecordingId, Song, TakePlan,
    limits::{NOTES, UNDO_BYTES, UNDO_DEPTH},
};

use crate::machine::rig::*;

fn to_tempo(bpm: u32) -> ParamChange {
    ParamChange::new(Target::Song, Param::Tempo, bpm).unwrap()
}

fn to_volume(volume: f32) -> ParamChange {
    ParamChange::new(Target::Recording(RecordingId(1)), Param::Volume, volume).unwrap()
}

fn to_muted(muted: bool) -> ParamChange {
    ParamChange::new(Target::Recording(RecordingId(1)), Param::Mute, muted).unwrap()
}

/// Returns an editor that has opened a song of one empty recording.
fn opened(number: u32) -> Editor {
    let (mut editor, mut song) = (Editor::default(), Song::default());
    song.add_recording("main", Recording::new(RecordingId(number), vec![], None)).unwrap();
    editor.open(song);
    editor
}

fn undo_all(editor: &mut Editor) -> usize {
    (0..=UNDO_DEPTH).take_while(|_| (editor.can_undo(), editor.undo()).0).count()
}

#[test]
fn undo_and_redo_walk_the_edits_and_a_new_edit_ends_redo() {
    let mut rig = Rig::new();
    let seen = |rig: &mut Rig| (rig.stored(), rig.editor.can_undo(), rig.editor.can_redo());
    rig.write("main", "36@0").write("main", "38@0");
    assert_eq!(seen(rig.with_editor(Editor::undo)), ("36@0".into(), true, true));
    assert_eq!(seen(rig.with_editor(Editor::undo)), ("".into(), false, true));
    assert_eq!(rig.with_editor(Editor::redo).change(Play).at(100).replays(), "36@0");
    assert_eq!(seen(rig.write("main", "42@0")), ("36@0 | 42@0".into(), true, false));
}

#[test]
fn an_edit_that_fails_or_changes_nothing_leaves_no_trace() {
    let mut editor = Editor::default();
    let half_done = ["main", "verse"].map(|name| Edit::Double(name.into())).into_iter().collect();
    assert_eq!(editor.apply(half_done), Err(Error::NoSection("verse".into())));
    editor.apply(Edit::ClearSection("main".into())).unwrap();
    editor.set(to_tempo(120), 0.0).unwrap();
    assert_eq!(editor.song(), &Song::default());
    assert!(!editor.can_undo() && editor.take_snapshot().is_none());
}

#[test]
fn only_the_last_two_thousand_edits_can_be_undone() {
    let mut editor = Editor::default();
    (0..2005).for_each(|step| editor.set(to_tempo(1 + step % 100), step.into()).unwrap());
    assert_eq!((undo_all(&mut editor), editor.song().tempo.get()), (2000, 5.0));
}

#[test]
fn a_dragged_slider_is_one_step_of_undo() {
    let (slow, fast) = (to_tempo(60), to_tempo(180));
    for (moves, steps) in [
        (vec![(slow, 10.0), (fast, 10.5), (slow, 11.0)], 1),
        (vec![(slow, 10.0), (fast, 10.51)], 2),
        (vec![(slow, 0.0), (to_volume(0.5), 0.1), (fast, 0.2), (to_volume(0.7), 0.3)], 2),
        (vec![(slow, 0.0), (to_muted(true), 0.1), (fast, 0.2)], 3),
        (vec![(to_muted(true), 0.0), (to_muted(false), 0.1)], 2),
    ] {
        let mut editor = opened(1);
        moves.iter().for_each(|&(change, seconds)| editor.set(change, seconds).unwrap());
        let mut expected = opened(1).song().clone();
        moves.iter().for_each(|&(change, _)| _ = expected.set(change));
        assert_eq!((editor.song().clone(), undo_all(&mut editor)), (expected, steps), "{moves:?}");
    }
}

#[test]
fn another_edit_ends_a_drag_even_if_it_is_undone() {
    for (undone, steps) in [(false, 3), (true, 2)] {
        let mut editor = Editor::default();
        editor.set(to_tempo(60), 0.0).unwrap();
        editor.apply(Edit::Double("main".into())).unwrap();
        if undone {
            editor.undo();
        }
        editor.set(to_tempo(70), 0.1).unwrap();
        assert_eq!(undo_all(&mut editor), steps);
    }
}

#[test]
fn opening_over_a_saved_song_clears_the_history_and_shares_the_notes() {
    let mut rig = Rig::new();
    let song = rig.write("main", "36@0").editor.song().clone();
    rig.write("main", "38@0").editor.mark_saved();
    rig.with_editor(|editor| editor.open(song.clone()));
    assert_eq!((rig.stored(), rig.editor.can_undo()), ("36@0".into(), false));
    let notes = |song: &Song| song.recordings().next().unwrap().notes().as_ptr();
    assert_eq!(notes(rig.editor.song()), notes(&song));
}

#[test]
fn opening_over_unsaved_work_can_be_undone_through_any_number_of_songs() {
    let mut rig = Rig::new();
    rig.write("main", "36@0").write("main", "38@0");
    let kept = rig.editor.work_kept_by_opening(false);
    assert_eq!(kept.map(|it| it.instruments.iter().collect()), Some(vec![DRUMS]));
    for number in [1, 7] {
        rig.with_editor(|editor| editor.open(opened(number).song().clone()));
        assert!(!rig.editor.has_unsaved_work() && rig.editor.work_kept_by_opening(false) == kept);
    }
    assert_eq!(rig.with_editor(Editor::undo).stored(), "36@0 | 38@0");
    assert_eq!(rig.editor.reserve_recordings(1), Ok(RecordingId(8)));
    assert_eq!(rig.with_editor(Editor::redo).stored(), "empty");
}

#[test]
fn only_the_version_that_was_saved_last_counts_as_saved() {
    let mut rig = Rig::new();
    rig.write("main", "36@0").editor.mark_saved();
    rig.edit(Edit::ClearSection("main".into())).editor.mark_saved();
    assert!(rig.with_editor(Editor::undo).editor.has_unsaved_work());
}

#[test]
fn no_section_id_is_given_out_twice() {
    let mut rig = Rig::new();
    let mut ids = std::collections::HashSet::new();
    let mut is_new = |rig: &Rig| ids.insert(rig.editor.song().sections().last().unwrap().id());
    assert!(is_new(&rig) && is_new(rig.add_section("a", 1)));
    assert!(is_new(rig.edit(Edit::DeleteSection("a".into())).add_section("b", 1)));
    assert!(is_new(rig.with_editor(Editor::undo).add_section("c", 1)));
    assert!(is_new(rig.with_editor(|editor| editor.open(Song::default()))));
    assert!(is_new(rig.add_section("d", 1)));
}

#[test]
fn the_history_holds_as_many_large_edits_as_fit_in_its_bytes() {
    let mut rig = Rig::new();
    let notes = vec![rig.parse("36@10"); 200_000];
    rig.add_recording("main", Recording::new(RecordingId(1), notes, None));
    for _ in 0..30 {
        rig.editor.apply(Edit::Reverse(RecordingId(1))).unwrap();
    }
    // Each step has notes of its own.
    let kept = undo_all(&mut rig.editor);
    assert_eq!(kept, UNDO_BYTES / (200_000 * size_of::<loop_core::Note>()));
    assert_eq!(rig.editor.take_discarded().len(), 31 - kept);
}

#[test]
fn recordings_are_numbered_on_from_the_highest_and_no_number_is_used_twice() {
    let mut editor = opened(7);
    assert_eq!(editor.reserve_recordings(3), Ok(RecordingId(8)));
    editor.copy_section("main", "copy").unwrap();
    assert_eq!(editor.song().section("copy").unwrap().recordings()[0].id, RecordingId(11));
    editor.undo();
    assert_eq!(editor.reserve_recordings(1), Ok(RecordingId(12)));
    let numbered = [0, 1, 12, 13].map(|id| editor.has_numbered(RecordingId(id)));
    assert_eq!(numbered, [false, true, true, false]);
}

#[test]
fn a_written_number_near_the_top_uses_the_numbers_up() {
    assert_eq!(opened(u32::MAX - 3).reserve_recordings(1), Ok(RecordingId(u32::MAX - 2)));
    let refusal = opened(u32::MAX - 2).reserve_recordings(1).unwrap_err();
    assert_eq!(refusal.to_string(), "a song holds at most 4294967295 recording numbers");
}

#[test]
fn doubling_repeats_the_music_and_keeps_silent_notes_beyond_the_end() {
    let mut rig = Rig::new();
    rig.write("main", "36@500 38@2000 42@3000")
        .set_cycle(1, "4/4")
        .edit(Edit::Double("main".into()));
    assert_eq!(rig.stored(), "36@500 36@2500 38@4000 42@5000");
}

#[test]
fn the_repeat_of_a_note_sounds_however_lately_the_note_was_played() {
    let mut rig = Rig::new();
    rig.set_cycle(1, "1/8").record(Now).at(100).strike(36).at(150).change(FinishTake);
    assert_eq!(rig.edit(Edit::Double("main".into())).at(700).replays(), "36@350 36@600");
}

#[test]
fn a_song_is_a_clone_only_of_one_that_shares_its_notes_sections_and_settings() {
    let song = opened(1).song().clone();
    let mut edited = song.clone();
    assert!(edited.is_clone_of(&song));
    _ = edited.set(to_tempo(90));
    let mut reopened = opened(1);
    assert!(reopened.song() == &song && !reopened.song().is_clone_of(&song));
    reopened.open(song.clone());
    assert!(!reopened.song().is_clone_of(&song) && !edited.is_clone_of(&song));
}

#[test]
fn a_played_note_has_one_id_in_every_version_and_an_undone_notes_id_is_not_used_again() {
    let ids = |rig: &Rig| -> Vec<(u8, u64)> {
        let notes = rig.editor.song().recordings().flat_map(Recording::notes);
        notes.map(|note| (note.key.get(), note.id().0)).collect()
    };
    let mut rig = Rig::new();
    rig.record(Now).at(100).strike(36).at(200).press(60).at(4100);
    // The held key joins its recording after an edit, and so joins the version before the edit too.
    rig.edit(Edit::Quantize(RecordingId(1), quarters())).release(60);
    assert_eq!(ids(&rig), [(36, 1), (60, 2)]);
    assert_eq!(ids(rig.with_editor(Editor::undo)), [(36, 1), (60, 2)]);

    let overdub = TakePlan { overdub: Some(RecordingId(1)), ..Now.into() };
    rig.record(overdub).at(4500).strike(38).at(4600).change(FinishTake);
    assert_eq!(ids(&rig), [(36, 1), (60, 2), (38, 3)]);
    rig.with_editor(Editor::undo).record(overdub).at(4700).strike(42).at(4800).change(FinishTake);
    assert_eq!(ids(&rig), [(36, 1), (60, 2), (42, 4)]);
}

#[test]
fn undo_never_leads_to_a_song_past_its_limit_and_redo_restores_what_had_no_room() {
    let count =
        |rig: &Rig| rig.editor.song().recordings().map(|it| it.notes().len()).sum::<usize>();
    let mut rig = Rig::new();
    rig.add_section("full", 1).record(Now).at(100).strike(36).at(200).press(60).at(4100);
    let filler = Recording::new(RecordingId(9), vec![rig.parse("38@10"); NOTES - 1], None);
    rig.add_recording("full", filler).edit(Edit::DeleteRecording(RecordingId(9))).release(60);
    assert_eq!(rig.stored(), "36@100 60@200+3900");
    assert_eq!(count(rig.with_editor(Editor::undo)), NOTES);
    assert_eq!(rig.with_editor(Editor::redo).stored(), "36@100 60@200+3900");
}

#[test]
fn the_repeats_of_held_keys_have_the_same_ids_in_every_version() {
    let notes = |rig: &Rig| -> Vec<_> {
        let notes = rig.editor.song().recordings().flat_map(Recording::notes);
        notes.map(|note| (note.at, note.key, note.id())).collect()
    };
    let mut rig = Rig::new();
    rig.record(Now).at(100).press(60).at(200).press(64).at(4100);
    rig.edit(Edit::Double("main".into())).edit(Edit::Double("main".into()));
    rig.stall().release(60).release(64).wake();
    let doubled_twice = notes(&rig);
    assert_eq!(doubled_twice.len(), 8);
    assert_eq!(notes(rig.with_editor(Editor::undo)), doubled_twice[..4]);
}

#[test]
fn a_held_key_of_a_deleted_recording_leaves_the_saved_song_saved() {
    let mut rig = Rig::new();
    rig.write("main", "36@500").record(Now).at(50).strike(38).at(100).press(60).at(4100);
    rig.edit(Edit::DeleteRecording(RecordingId(2))).with_editor(Editor::mark_saved).release(60);
    assert!(!rig.editor.has_unsaved_work());
}

#[test]
fn an_edit_that_would_use_an_id_twice_is_refused() {
    let mut editor = opened(1);
    let song = editor.song().clone();
    let section = &song.sections()[0];
    let copy = |first| Edit::CopySection(section.name().clone(), "copy".into(), RecordingId(first));
    let refusal = editor.apply(copy(1)).unwrap_err();
    assert_eq!(refusal.to_string(), "a song cannot have two recordings with one number");
    assert_eq!(editor.song(), &song);

    editor.apply(copy(7)).unwrap();
    assert_eq!(editor.reserve_recordings(1), Ok(RecordingId(8)));
}
