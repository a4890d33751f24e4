//! The machine plays a take by itself until the editor's snapshot holds it.

use loop_core::{Command::CancelTake, Editor, RecordingId, Song};

use crate::machine::{
    rig::*,
    take_plans::{overdub, series},
};

/// Returns a rig in which a take has ended at 4,000, and the editor has not read its reports.
fn unreported_take() -> Rig {
    let mut rig = Rig::new();
    rig.stall().record(NextCycle).at(750).strike(36).at(3100).strike(38).at(4100).clear_log();
    rig
}

#[test]
fn a_take_repeats_alike_before_and_after_the_editor_hears_of_it() {
    let mut rig = unreported_take();
    rig.at(9000).add_section("verse", 1).at(12_000).wake().at(16_000);
    assert_eq!(rig.replays_of(1), "36@4750 38@7100 36@8750 38@11100 36@12750 38@15100");
    assert_eq!((rig.stored(), rig.mixes()), ("36@750 38@3100".into(), "".into()));
}

#[test]
fn a_take_repeats_complete_if_the_editor_stalls_in_the_middle_of_it() {
    let mut rig = Rig::new();
    rig.record(Now).at(750).strike(36).add_section("verse", 1).stall().at(3100).strike(38);
    assert_eq!(rig.at(8000).replays(), "36@4750 38@7100");
}

#[test]
fn notes_on_one_tick_fire_in_the_same_order_wherever_they_are_held() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.write("main", "38@500").record(overdub(1)).at(500).strike(42).strike(36);
        assert_eq!(rig.at(4000).clear_log().at(5000).replays(), "36@4500 38@4500 42@4500");
    }
}

#[test]
fn an_unreported_take_sounds_only_in_its_own_section() {
    let mut rig = unreported_take();
    rig.add_section("verse", 2).write("verse", "").switch(Now, "verse").change(mix(
        2,
        Param::Solo,
        true,
    ));
    rig.change(mix(2, Param::Solo, false)).at(8100).switch(Now, "main").at(9000);
    assert_eq!((rig.replays(), rig.mixes()), ("36@8750".into(), "".into()));
}

#[test]
fn an_unreported_take_follows_a_new_cycle_length() {
    assert_eq!(unreported_take().set_cycle(1, "4/4").at(8000).replays(), "36@4750 36@6750");
}

#[test]
fn an_unreported_overdub_follows_its_recordings_grid_and_mix() {
    let mut rig = Rig::new();
    rig.write("main", "").stall().record(overdub(1)).at(600).strike(36).at(4100);
    rig.edit(Edit::Quantize(RecordingId(1), quarters()));
    rig.at(5000).change(mix(1, Param::Mute, true)).at(9000);
    assert_eq!((rig.replays(), rig.mixes()), ("36@4500".into(), "silence1@5000".into()));
}

#[test]
fn a_solo_silences_an_unreported_take_and_has_nothing_to_silence_of_an_empty_one() {
    let mut rig = Rig::new();
    rig.write("main", "").stall().record(series(2)).at(500).press(60).at(1500).release(60);
    rig.at(4700).clear_log().change(mix(1, Param::Solo, true));
    assert_eq!(rig.everything(), "silence2@4700 -60@4700");
    assert_eq!(rig.at(9000).replays(), "");
}

#[test]
fn undoing_a_take_silences_it_at_once() {
    let mut rig = unreported_take();
    rig.wake().with_editor(Editor::undo).at(9000);
    assert_eq!((rig.replays(), rig.mixes()), ("".into(), "silence1@4100".into()));
}

#[test]
fn cancelling_a_take_leaves_an_unreported_one_playing() {
    let mut rig = unreported_take();
    rig.record(Now).at(4300).strike(42).run(CancelTake);
    assert_eq!(rig.at(9000).replays(), "36@4750 38@7100 36@8750");
}

#[test]
fn an_unreported_take_outlasts_any_number_of_empty_ones() {
    let mut rig = unreported_take();
    rig.record(Now);
    (4101..4620).for_each(|at| _ = rig.at(at).change(seek(0.0)));
    assert_eq!(rig.at(5500).replays(), "36@5369");
}

#[test]
fn what_the_machine_did_to_one_song_stays_out_of_the_next() {
    // The editor reads those reports before the new song is sent, or after.
    for reads_first in [true, false] {
        let mut rig = unreported_take();
        rig.change(tempo(60.0)).clear_log().editor.open(Song::default());
        if !reads_first {
            rig.with_editor(|_| {}).at(9000);
        }
        assert_eq!(rig.wake().at(9000).events(), "tempo120@4100");
        assert_eq!((rig.editor.song(), rig.replays()), (&Song::default(), "".into()));
        assert_eq!(rig.record(Now).strike(42).at(9100).change(Stop).stored(), "42@1000");
    }
}

#[test]
fn a_song_from_another_machine_plays_from_its_first_pass() {
    let song = unreported_take().wake().editor.song().clone();
    let mut rig = Rig::new();
    rig.with_editor(|editor| editor.open(song)).change(Play);
    assert_eq!(rig.at(4000).replays(), "36@750 38@3100");
}

#[test]
fn undoing_the_deletion_of_a_section_brings_back_the_take_that_was_under_way_in_it() {
    let mut rig = Rig::new();
    rig.add_section("verse", 1).record(Now).at(500).strike(36).press(60).at(1000);
    assert_eq!(rig.edit(Edit::DeleteSection("main".into())).at(1200).release(60).stored(), "");
    assert_eq!(rig.with_editor(Editor::undo).stored(), "36@500 60@500+700");
    assert_eq!(rig.with_editor(Editor::undo).stored(), "");
    assert_eq!((rig.editor.song().sections().len(), rig.editor.unrecorded_notes()), (2, 0));
}

/// Returns a rig in which a take has been finished and undone, and the editor has not read the
/// report of its end.
fn undone_before_its_report() -> Rig {
    let mut rig = Rig::new();
    rig.write("main", "38@100").record(Now).at(750).strike(36).at(1000).stall();
    let take = rig.replica.takes_to_withdraw(0)[0];
    rig.change(FinishTake).with_editor(|editor| {
        editor.expect(&take);
        editor.undo();
    });
    rig.clear_log();
    rig
}

#[test]
fn a_take_that_is_undone_before_its_report_is_silent_until_it_is_redone() {
    let mut rig = undone_before_its_report();
    assert_eq!(
        rig.at(8000).with_editor(Editor::redo).at(9000).replays(),
        "38@4100 38@8100 36@8750"
    );
    assert_eq!(rig.wake().stored(), "38@100 | 36@750");
    assert_eq!(rig.with_editor(Editor::undo).stored(), "38@100");
}

#[test]
fn a_new_edit_makes_the_undoing_of_an_unreported_take_final() {
    let mut rig = undone_before_its_report();
    assert_eq!(rig.add_section("verse", 1).at(5000).wake().at(9000).replays_of(2), "");
    assert_eq!((rig.stored(), rig.editor.can_redo()), ("38@100".into(), false));
}

#[test]
fn an_expected_take_that_does_not_come_leaves_no_step_of_undo() {
    let mut rig = Rig::new();
    let take = rig.record(Now).at(750).strike(36).replica.takes_to_withdraw(0)[0];
    rig.editor.expect(&take);
    assert!(rig.editor.can_undo());
    assert!(!rig.run(CancelTake).with_editor(Editor::stop_expecting).editor.can_undo());
}

#[test]
fn what_was_asked_for_before_an_undo_does_not_make_it_final() {
    let mut rig = Rig::new();
    rig.write("main", "38@100").record(Now).at(100).queue(NextBar, tempo(60.0));
    rig.with_editor(Editor::undo).at(500).strike(36).at(3000).change(FinishTake);
    assert_eq!(rig.stored(), "36@1000");
    assert_eq!(rig.with_editor(Editor::redo).stored(), "38@200 | 36@1000");
}

#[test]
fn a_take_that_is_asked_for_after_an_undo_makes_it_final() {
    let mut rig = Rig::new();
    rig.write("main", "38@100").with_editor(Editor::undo).record(Now).at(500).strike(36);
    assert!(!rig.at(4100).editor.can_redo());
}

#[test]
fn a_take_from_before_the_undos_leaves_the_nearest_sixty_four_to_redo() {
    let mut rig = Rig::new();
    (1..=70).for_each(|number| _ = rig.add_section(&number.to_string(), 1));
    rig.record(Now);
    (0..70).for_each(|_| rig.editor.undo());
    rig.at(500).strike(36).at(4100);
    (0..70).for_each(|_| rig.editor.redo());
    assert_eq!((rig.editor.song().sections().len(), rig.stored()), (1 + 64, "36@500".into()));
}
