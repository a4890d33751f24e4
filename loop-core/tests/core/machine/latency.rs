//! A note sounds at once, and is recorded where the player heard the loop to be.

use loop_core::{
    Command::{CancelTake, Pedal},
    Frames, RecordState, TakePlan,
};

use crate::machine::{rig::*, take_plans::series, takes::armed};

#[test]
fn a_late_or_early_player_is_recorded_where_they_heard_the_loop() {
    for (lag, stored) in
        [(200, "36@800 60@800+500 64@800+750"), (-40, "36@1040 60@1040+500 64@1040+750")]
    {
        let mut rig = armed();
        rig.lag(lag).at(5000).strike(36).press(60).press(64).at(5500).release(60);
        rig.run(Pedal(KEYS, true)).release(64).at(5750).run(Pedal(KEYS, false));
        assert_eq!(rig.notes(), "+36@5000 +60@5000 +64@5000 -36@5100 -60@5500 -64@5750");
        assert_eq!(rig.at(8100).stored(), stored);
    }
}

#[test]
fn what_was_heard_is_within_two_seconds_of_now() {
    let mut rig = Rig::new();
    let transport = rig.at(5000).transport();
    let reached = [0, 4000, 9000].map(|at| transport.clamp_lag(Frames(at).into()).frames());
    assert_eq!(reached, [3000.0, 4000.0, 7000.0]);
}

#[test]
fn a_note_that_arrives_two_seconds_after_its_take_still_joins_it() {
    let mut rig = armed();
    rig.at(4500).strike(36).lag(2000).at(9890).add_section("verse", 1).at(9900).strike(38);
    assert_eq!(rig.at(10_000).strike(42).stored(), "36@500 38@3900");
    assert_eq!(rig.at(12_000).replays(), "36@8500 38@11900");
    assert_eq!(rig.events(), "take1@4000 kept1@8000");
}

#[test]
fn a_late_note_fills_a_take_that_seemed_empty_and_cancels_the_next() {
    let mut rig = armed();
    rig.lag(300).at(8100).strike(36).at(9000).strike(38).at(12_500);
    assert_eq!(
        (rig.stored(), rig.transport().record_state()),
        ("36@3800".into(), RecordState::Idle)
    );
    assert_eq!(rig.events(), "take1@4000 empty1@8000 take1@8000 kept1@8100");
}

#[test]
fn in_a_series_the_take_after_one_that_was_filled_late_gets_the_next_number() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.record(series(2)).lag(300).at(4100).strike(36).at(5300).strike(38).at(9500);
        assert_eq!([1, 2].map(|id| rig.replays_of(id)), ["36@7800", "38@9000"]);
        assert_eq!(rig.wake().stored(), "36@3800 | 38@1000");
    }
}

#[test]
fn a_late_note_does_not_fill_a_cancelled_take() {
    assert_eq!(armed().at(8050).run(CancelTake).lag(300).at(8100).strike(36).stored(), "");
}

#[test]
fn record_pressed_before_the_heard_downbeat_takes_that_cycle() {
    let mut rig = Rig::new();
    rig.change(Play).at(3000).press(60).at(4050).release(60).lag(200).at(4100).record(NextCycle);
    assert_eq!(rig.events(), "play@0 take1@4100");
    assert_eq!(rig.at(4200).strike(36).at(8100).stored(), "36@0 60@0+50");
}

#[test]
fn a_take_does_not_reach_back_past_a_jump() {
    let mut rig = Rig::new();
    rig.change(Play).at(1000).change(seek(0.025)).lag(300).at(1100).record(NextCycle);
    assert_eq!(rig.at(5000).events(), "play@0 seek@1000 take1@4900");
}

#[test]
fn a_key_heard_to_come_up_before_the_take_is_not_in_it() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.change(Play).at(1000).record(NextCycle).press(60).at(4050).strike(36);
        rig.at(4100).lag(200).release(60);
        assert_eq!(rig.at(8100).replays(), "36@8050");
        assert_eq!(rig.wake().stored(), "36@50");
    }
}

#[test]
fn a_stop_heard_before_the_take_leaves_no_empty_recording() {
    assert_eq!(armed().press(60).at(4100).lag(200).change(Stop).stored(), "");
}

#[test]
fn a_key_that_is_released_at_once_is_still_a_note() {
    assert_eq!(armed().at(4500).press(60).release(60).at(8100).stored(), "60@500+0");
}

#[test]
fn a_note_heard_before_a_pause_is_in_the_take_although_it_arrives_after() {
    let mut rig = armed();
    rig.at(5000).change(Pause).lag(200).at(5100).strike(36).at(5300).strike(38).change(Stop);
    assert_eq!(rig.stored(), "36@900");
}

#[test]
fn a_note_heard_just_before_record_started_the_loop_is_its_downbeat() {
    let mut rig = Rig::new();
    rig.at(1000).record(NextCycle).at(1010).lag(30).strike(36);
    assert_eq!(rig.at(5100).stored(), "36@0");
}

#[test]
fn a_first_note_starts_the_loop_where_it_was_heard_and_what_is_overdue_sounds_at_once() {
    let mut rig = Rig::new();
    rig.write("main", "42@100 44@500").record(TakePlan { on_first_note: true, ..Now.into() });
    assert_eq!(rig.lag(200).at(1000).strike(36).replays(), "42@1000");
    assert_eq!(rig.at(4900).replays(), "42@1000 44@1300 36@4800");
}

#[test]
fn an_early_player_cannot_move_the_transport_into_the_future() {
    let mut rig = Rig::new();
    rig.record(TakePlan { on_first_note: true, ..Now.into() }).lag(-300).at(1000).strike(36);
    // The loop starts now, and its downbeat comes when the note is heard.
    assert_eq!(rig.at(3300).t(), 0.5);
    assert_eq!(rig.press(60).at(3800).lag(-800).change(Stop).stored(), "36@0 60@2300+200.5");
}

#[test]
fn an_early_players_notes_stay_out_of_a_later_take_when_the_tempo_drops() {
    let mut rig = Rig::new();
    // These notes are 40 ms ahead. That is a twelfth of a beat, which would last five seconds at 1
    // BPM.
    rig.lag(-40).at(500).press(60).at(1000).release(60).strike(36).press(64).change(tempo(1.0));
    rig.at(1500).release(64).at(2000).record(Now).at(9000).change(Stop);
    assert_eq!(rig.stored(), "");
}

#[test]
fn an_early_players_note_stays_as_far_ahead_in_seconds_when_the_tempo_changes() {
    let mut rig = Rig::new();
    rig.change(Play).lag(-100).at(1000).strike(36).change(tempo(60.0));
    assert_eq!(rig.capture().stored(), "36@2100");
}
