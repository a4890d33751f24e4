//! Changes that wait for a beat, a bar or a cycle.

use loop_core::{Command, Editor, TakePlan, limits::QUEUED_CHANGES};

use crate::machine::rig::*;

#[test]
fn a_change_waits_for_its_boundary() {
    for (when, frame) in [(Now, 700), (NextBeat, 1100), (NextBar, 2100), (NextCycle, 4100)] {
        let mut rig = Rig::new();
        rig.write("main", "36@750").at(100).change(Play).at(700).queue(when, Stop);
        assert_eq!(rig.at(5000).events(), format!("play@100 stop@{frame}"));
    }
}

#[test]
fn a_change_comes_before_the_notes_on_its_boundary() {
    for change in [Stop, Pause, mix(1, Param::Mute, true)] {
        let mut rig = Rig::new();
        rig.write("main", "36@0").change(Play).at(700).queue(NextCycle, change);
        assert_eq!(rig.at(5000).replays(), "36@0");
    }
}

#[test]
fn nothing_waits_unless_the_loop_plays() {
    assert_eq!(Rig::new().at(700).queue(NextCycle, Play).events(), "play@700");
}

#[test]
fn in_a_count_in_the_next_cycle_is_the_first() {
    let mut rig = Rig::new();
    rig.record(TakePlan { count_in: 3, ..TakePlan::default() }).at(1700);
    rig.queue(NextCycle, Stop).queue(NextBar, tempo(60.0));
    assert_eq!(rig.at(11_000).events(), "play@0 tempo60@2000 stop@10000");
}

#[test]
fn a_change_replaces_only_one_that_sets_the_same_thing() {
    let mut rig = Rig::new();
    let main = Switch(rig.editor.song().sections()[0].id());
    rig.change(Play).at(100);
    for change in [tempo(90.0), mix(1, Param::Mute, true), Metronome(true), main, Pause] {
        rig.queue(NextBar, change);
    }
    for change in [tempo(60.0), Arrange, Metronome(false)] {
        rig.queue(NextCycle, change);
    }
    let kept = [mix(1, Param::Mute, true), Pause].map(|change| (NextBar, change));
    let new = [tempo(60.0), Arrange, Metronome(false)].map(|change| (NextCycle, change));
    assert_eq!(rig.transport().queued(), [&kept[..], &new].concat());
}

#[test]
fn the_switch_or_the_whole_queue_can_be_cancelled() {
    let mut rig = Rig::new();
    rig.change(Play).at(100).queue(NextBar, Arrange).queue(NextBar, Pause);
    assert_eq!(rig.run(Command::CancelSwitch).transport().queued(), [(NextBar, Pause)]);
    assert_eq!(rig.run(Command::CancelQueued).transport().queued(), []);
}

#[test]
fn a_stop_makes_the_queued_settings_and_forgets_the_queued_moves() {
    let mut rig = Rig::new();
    rig.add_section("verse", 1).change(Play).at(100).switch(NextCycle, "verse");
    for change in [tempo(60.0), Metronome(true), seek(0.5), Play] {
        rig.queue(NextBar, change);
    }
    assert_eq!(rig.change(Stop).at(5000).events(), "play@0 stop@100 verse@100 tempo60@100");
    assert!(rig.transport().metronome());
}

#[test]
fn a_full_queue_has_room_only_for_a_replacement_and_makes_other_changes_at_once() {
    let mut rig = Rig::new();
    rig.change(Play).at(100);
    for recording in 0..QUEUED_CHANGES as u32 {
        assert!(rig.transport().has_room_for(Pause));
        rig.queue(NextBar, mix(recording, Param::Mute, true));
    }
    assert!(rig.transport().has_room_for(mix(7, Param::Mute, false)));
    assert!(!rig.transport().has_room_for(Pause));
    assert_eq!(rig.queue(NextBar, Pause).events(), "play@0 pause@100");
}

#[test]
fn a_queued_edit_outlasts_a_snapshot_that_was_made_without_it() {
    let mut rig = Rig::new();
    rig.stall().change(Play).at(100).queue(NextBeat, tempo(60.0)).at(600).add_section("verse", 1);
    assert_eq!(rig.at(700).wake().events(), "play@0 tempo60@500");
    assert_eq!(rig.editor.song().tempo.get(), 60.0);
}

#[test]
fn a_queued_edit_can_be_undone_as_soon_as_the_editor_hears_of_it() {
    let mut rig = Rig::new();
    rig.stall().change(Play).at(100).queue(NextBeat, tempo(60.0)).at(600);
    rig.editor.apply_reports(rig.log.reports.pop_front());
    assert_eq!(rig.with_editor(Editor::undo).events(), "play@0 tempo60@500 tempo120@600");
}

#[test]
fn an_edit_is_not_lost_behind_three_full_queues_that_the_editor_has_not_heard_of() {
    let mut rig = Rig::new();
    rig.stall().change(Play).at(100).queue(NextBeat, tempo(60.0));
    for beat in [600, 1600, 2600] {
        rig.at(beat);
        (0..QUEUED_CHANGES as u32)
            .for_each(|id| _ = rig.queue(NextBeat, mix(id, Param::Mute, true)));
    }
    assert_eq!(rig.at(3600).add_section("verse", 1).events(), "play@0 tempo60@500");
}
