//! Takes whose length sets the cycle and the tempo.

use loop_core::{
    Command::{CancelTake, WithdrawTake},
    Editor, Frames, RecordState, TakePlan, TransportState,
};

use crate::machine::rig::*;

fn free() -> TakePlan {
    TakePlan { free: true, ..TakePlan::default() }
}

/// Returns a rig in which a free take began at 1,000 with a stroke.
fn begun() -> Rig {
    let mut rig = Rig::new();
    rig.at(1000).record(free()).strike(36).clear_log();
    rig
}

fn bars_and_tempo(rig: &Rig) -> (u32, f64) {
    let song = rig.editor.song();
    (song.sections()[0].cycle().bars.get(), song.tempo.get().round())
}

#[test]
fn a_free_take_loops_as_it_was_played() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.at(1000).record(free()).strike(36).at(2200).press(60).at(2800).release(60);
        assert!(rig.at(9000).strike(38).transport().is_free());
        assert!(!rig.at(10_600).change(FinishTake).transport().is_free());
        assert_eq!(rig.events(), "play@1000 take1@1000 kept1@10600 tempo100@10600");
        rig.clear_log().add_section("verse", 1).at(20_250);
        assert_eq!(
            rig.notes(),
            "+36@10600 -36@10700 +60@11800 -60@12400 +38@18600 -38@18700 +36@20200"
        );
        assert_eq!(rig.wake().stored(), "36@0 60@1200+600 38@8000");
    }
}

#[test]
fn it_becomes_the_power_of_two_of_bars_that_moves_the_tempo_least() {
    for (length, fit) in [(1500, (1, 160.0)), (4800, (2, 100.0)), (6400, (4, 150.0))] {
        let mut rig = begun();
        assert_eq!(bars_and_tempo(rig.at(1000 + length).change(FinishTake)), fit);
        assert_eq!(bars_and_tempo(rig.with_editor(Editor::undo)), (2, 120.0));
    }
}

#[test]
fn it_stops_a_running_loop_and_has_no_beat_until_it_ends() {
    let mut rig = Rig::new();
    rig.change(Play).at(700).clear_log().record(free()).change(Play).at(5000).capture();
    assert_eq!(rig.everything(), "stop@700 play@700 take1@700");
    assert_eq!((rig.transport().state(), rig.t()), (TransportState::Playing, 0.0));
}

#[test]
fn it_can_wait_for_the_first_note_in_a_stopped_or_a_running_loop() {
    for (change, play) in [(Pause, 1000), (Play, 300)] {
        let mut rig = Rig::new();
        rig.record(TakePlan { on_first_note: true, ..free() }).at(300).change(change);
        rig.at(1000).strike(36).at(5800).change(FinishTake);
        assert_eq!(rig.events(), format!("play@{play} take1@1000 kept1@5800 tempo100@5800"));
    }
}

#[test]
fn the_stroke_that_closes_the_loop_is_its_downbeat_again() {
    let mut rig = begun();
    rig.at(5740).strike(36).at(5760).strike(36).strike(38).at(5800).strike(42).change(FinishTake);
    assert_eq!(rig.stored(), "36@0 42@0 36@4740 38@4760");
}

#[test]
fn a_note_quantised_to_the_downbeat_does_not_sound_again_as_the_loop_closes() {
    let mut rig = Rig::new();
    rig.at(9000).record(TakePlan { quantize: quarters(), ..free() }).at(9550).strike(36);
    rig.at(13_700).strike(38).at(13_800).change(FinishTake);
    assert_eq!(rig.at(18_700).replays(), "36@14400 38@18600");
}

#[test]
fn a_key_held_as_the_loop_closes_keeps_its_length() {
    let mut rig = begun();
    rig.at(4600).press(60).press(64).at(5800).change(FinishTake).at(6400).release(60);
    assert_eq!(rig.stored(), "36@0 60@3600+1800");
    assert_eq!(rig.at(11_500).stored(), "36@0 60@3600+1800 64@3600+4800");
}

#[test]
fn it_is_as_long_as_the_player_heard_it_and_takes_notes_that_arrive_late() {
    let mut rig = Rig::new();
    rig.lag(200).at(1200).record(free()).strike(36).at(6000).change(FinishTake);
    assert_eq!(rig.replays(), "36@6000", "the downbeat is overdue");
    assert_eq!(rig.lag(0).at(6100).strike(42).at(10_700).replays(), "36@6000 36@10600");

    let mut rig = begun();
    rig.at(5000).change(FinishTake).lag(300).at(5100).strike(38);
    assert_eq!(rig.stored(), "36@0 38@3800");
}

#[test]
fn one_heard_to_end_before_it_began_is_the_shortest_cycle_there_is() {
    assert_eq!(bars_and_tempo(begun().lag(100).change(FinishTake)), (1, 999.0));
}

#[test]
fn an_empty_one_stops_and_waits_for_a_note() {
    let mut rig = Rig::new();
    rig.record(free()).at(3000).change(FinishTake);
    assert_eq!(rig.transport().record_state(), RecordState::Armed);
    rig.at(4000).strike(36).at(6000).change(FinishTake);
    assert_eq!(
        rig.events(),
        "play@0 take1@0 empty1@3000 stop@3000 play@4000 take1@4000 kept1@6000"
    );
}

#[test]
fn a_stop_or_a_jump_closes_it_first() {
    for change in [Stop, seek(0.5)] {
        assert_eq!(bars_and_tempo(begun().at(5800).change(change)), (2, 100.0));
    }
    assert_eq!(bars_and_tempo(begun().at(5800).switch(Now, "main")), (2, 100.0));
}

#[test]
fn it_waits_through_a_pause() {
    let mut rig = begun();
    rig.at(3000).strike(38).at(3500).press(60).at(3700).change(Pause).at(4000).strike(40);
    assert_eq!((rig.transport().state(), rig.stored()), (TransportState::Paused, "".into()));
    rig.at(4700).change(Play).at(5000).strike(42).at(6000).change(FinishTake);
    assert_eq!(rig.stored(), "36@0 38@2000 60@2500+200 42@3000");
    assert_eq!(bars_and_tempo(&rig), (2, 120.0));
}

#[test]
fn one_that_is_finished_in_a_pause_ends_where_it_paused_and_stays_paused() {
    let mut rig = begun();
    rig.at(5800).change(Pause).at(9000).change(FinishTake);
    assert_eq!(
        (bars_and_tempo(&rig), rig.transport().state()),
        ((2, 100.0), TransportState::Paused)
    );
    assert_eq!(rig.at(10_000).change(Play).at(15_000).replays(), "36@10000 36@14800");
}

#[test]
fn a_change_of_tempo_leaves_its_notes_at_their_times() {
    let mut rig = begun();
    rig.at(2000).press(60).at(3000).change(tempo(90.0)).at(3500).release(60).strike(38);
    assert_eq!(rig.at(5000).change(FinishTake).stored(), "36@0 60@1000+1500 38@2500");
}

#[test]
fn a_stop_keeps_even_the_stroke_that_came_with_it() {
    assert_eq!(begun().at(5000).strike(36).change(Stop).stored(), "36@0 36@4000");
}

#[test]
fn one_that_is_undone_leaves_the_tempo_alone_until_it_is_redone() {
    let mut rig = begun();
    let take = rig.at(5800).stall().replica.takes_to_withdraw(0)[0];
    rig.run(WithdrawTake).with_editor(|editor| {
        editor.expect_withdrawn(&take);
        editor.undo();
    });
    assert_eq!(rig.change(Play).at(6800).t(), 0.25);
    assert_eq!((bars_and_tempo(rig.wake()), rig.replays()), ((2, 120.0), "".into()));
    assert_eq!(bars_and_tempo(rig.with_editor(Editor::redo)), (2, 100.0));
}

#[test]
fn the_next_take_follows_at_once_in_the_new_cycle() {
    let mut rig = Rig::new();
    rig.record(TakePlan { takes: 2, ..free() }).strike(36).at(4800).change(FinishTake);
    assert_eq!(rig.at(6000).strike(38).at(9700).stored(), "36@0 | 38@1200");

    let mut rig = begun();
    assert_eq!(rig.at(5800).record(Now).at(7000).strike(38).at(10_700).stored(), "36@0 | 38@1200");
}

#[test]
fn it_goes_on_through_a_change_of_metre() {
    let mut rig = begun();
    rig.at(2000).set_cycle(1, "3/4").at(4600).change(FinishTake);
    assert_eq!(bars_and_tempo(&rig), (2, 100.0));
}

#[test]
fn cancelling_it_or_deleting_its_section_stops_and_leaves_the_tempo_alone() {
    assert_eq!(begun().at(3500).run(CancelTake).events(), "cancelled@3500 stop@3500");
    let mut rig = begun();
    rig.add_section("verse", 1).at(3500).edit(Edit::DeleteSection("main".into()));
    assert_eq!(rig.events(), "cancelled@3500 stop@3500 verse@3500");
}

#[test]
fn it_ends_by_itself_after_ten_minutes() {
    let mut rig = Rig::at_rate(10);
    rig.at(10).record(free()).strike(36);
    rig.machine.advance(Frames(6011), &mut rig.log);
    // Ten minutes are 300 bars, and 256 of them fit at 102.4 BPM.
    assert_eq!(rig.events(), "play@10 take1@10 kept1@6010 tempo102@6010");
    assert_eq!(rig.replays(), "36@6010");
}
