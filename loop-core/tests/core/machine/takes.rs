//! The notes that a single take records, and the ways in which it ends.

use loop_core::{
    Command::CancelTake,
    RecordState::{Armed, Idle, Recording},
    RecordingId, TakePlan,
};

use crate::machine::rig::*;

/// Returns a rig that has played since 0, and is armed for the cycle from 4,000 to 8,000.
pub fn armed() -> Rig {
    let mut rig = Rig::new();
    rig.change(Play).at(1000).record(NextCycle).clear_log();
    rig
}

#[test]
fn a_take_holds_the_notes_of_the_next_cycle_and_repeats_them() {
    let mut rig = armed();
    let state = |rig: &mut Rig| rig.transport().record_state();
    assert_eq!(state(rig.at(2000).strike(35)), Armed);
    assert_eq!(state(rig.at(4000).strike(36).at(5250).press(60)), Recording(RecordingId(1)));
    assert_eq!(state(rig.at(5750).release(60).at(8000).strike(38).at(8001)), Idle);
    assert_eq!(rig.stored(), "36@0 60@1250+500");
    assert_eq!(rig.at(14_000).replays(), "36@8000 60@9250 36@12000 60@13250");
    assert_eq!(rig.events(), "take1@4000 kept1@8000");
}

#[test]
fn record_starts_a_stopped_loop_and_the_take_begins_as_its_downbeat_sounds() {
    let mut rig = Rig::new();
    assert_eq!(rig.at(300).record(NextCycle).transport().record_state(), Armed);
    assert_eq!(rig.at(301).events(), "play@300 take1@300");
}

#[test]
fn an_empty_take_stores_nothing_and_begins_again() {
    let mut rig = armed();
    assert_eq!(rig.at(9000).strike(36).at(13_000).stored(), "36@1000");
    assert_eq!(rig.events(), "take1@4000 empty1@8000 take1@8000 kept1@12000");
}

#[test]
fn cancelling_stores_nothing_before_or_during_the_take() {
    for (at, before) in [(3000, ""), (6000, "take1@4000 ")] {
        let mut rig = armed();
        rig.at(at - 500).strike(36).at(at).run(CancelTake).run(CancelTake).at(7000).strike(38);
        assert_eq!(rig.at(13_000).events(), format!("{before}cancelled@{at}"));
        assert_eq!((rig.stored(), rig.replays()), ("".into(), "".into()));
    }
}

#[test]
fn a_note_up_to_50_ms_early_is_the_downbeat() {
    let mut rig = armed();
    rig.at(3949).strike(38).at(3950).strike(36).press(60).at(4250).release(60);
    assert_eq!(rig.at(8100).stored(), "36@0 60@0+300");
}

#[test]
fn a_note_just_before_a_take_in_mid_cycle_keeps_its_place() {
    let mut rig = Rig::new();
    rig.at(100).change(Play).at(600).record(NextBar).at(2070).strike(36);
    assert_eq!(rig.at(6200).stored(), "36@1970");
}

#[test]
fn in_a_very_short_cycle_a_note_may_be_early_by_a_quarter_of_it() {
    let mut rig = Rig::new();
    // The cycle lasts 125 frames.
    rig.set_cycle(1, "1/16").change(Play).at(10).record(NextCycle);
    assert_eq!(rig.at(90).strike(38).at(95).strike(36).at(300).stored(), "36@0");
}

#[test]
fn an_early_downbeat_struck_again_at_the_end_is_held_once() {
    for end in [Play, Stop] {
        let mut rig = armed();
        rig.at(3970).strike(36).at(4000).strike(42).at(7949).strike(36);
        rig.at(7950).strike(36).strike(42).at(7990).change(end);
        assert_eq!(rig.at(8100).stored(), "36@0 42@0 36@3949 42@3950");
    }
}

#[test]
fn coming_in_early_after_an_empty_cycle_is_the_downbeat_of_the_next() {
    let mut rig = armed();
    assert_eq!(rig.at(7980).strike(36).at(9000).strike(38).at(12_100).stored(), "36@0 38@1000");
}

#[test]
fn a_note_that_came_in_for_the_next_take_stays_in_this_one_if_there_is_no_next() {
    for end in [Stop, FinishTake] {
        assert_eq!(armed().at(7980).strike(36).at(7990).change(end).stored(), "36@3980");
    }
}

#[test]
fn stop_or_finish_keeps_what_was_played_and_disarms() {
    for end in [Stop, FinishTake] {
        let mut rig = armed();
        rig.at(4500).strike(36).at(5000).change(end).at(5500).strike(38);
        assert_eq!((rig.stored(), rig.transport().record_state()), ("36@500".into(), Idle));
    }
}

#[test]
fn a_note_struck_just_before_a_restart_is_in_the_first_pass() {
    let mut rig = Rig::new();
    rig.record(NextCycle).at(100).strike(36).at(150).change(Stop).change(Play);
    assert_eq!(rig.at(1000).replays(), "36@250");
}

#[test]
fn a_jump_or_a_new_cycle_length_ends_the_take_and_keeps_it() {
    let jumps: [fn(&mut Rig) -> &mut Rig; 3] =
        [|it| it.change(seek(0.9)), |it| it.switch(Now, "verse"), |it| it.set_cycle(3, "4/4")];
    for jump in jumps {
        let mut rig = armed();
        jump(rig.add_section("verse", 1).at(4500).strike(36).at(5000)).at(5100).strike(38);
        assert_eq!(rig.stored(), "36@500");
    }
}

#[test]
fn notes_between_a_jump_and_the_next_take_are_in_no_take() {
    let mut rig = armed();
    rig.at(5000).change(seek(0.1)).at(8200).strike(36).at(8300).change(Stop);
    assert_eq!(rig.stored(), "");
}

#[test]
fn a_take_waits_out_a_pause_and_leaves_out_what_is_played_in_it() {
    let mut rig = armed();
    rig.at(4500).strike(36).at(5000).change(Pause).at(5200).strike(37).at(9000).strike(37);
    rig.at(10_000).change(Play).at(10_500).strike(38).at(12_900).strike(42);
    assert_eq!(rig.at(13_100).stored(), "36@500 38@1500 42@3900");
    assert_eq!(rig.events(), "take1@4000 pause@5000 play@10000 kept1@13000");
}

#[test]
fn a_note_in_a_pause_at_the_end_of_an_empty_take_is_not_kept_by_a_stop() {
    assert_eq!(armed().at(7970).change(Pause).at(7980).strike(36).change(Stop).stored(), "");
}

#[test]
fn an_armed_take_waits_out_a_pause() {
    let events = armed().at(2000).change(Pause).at(7000).change(Play).at(9100).events();
    assert_eq!(events, "pause@2000 play@7000 take1@9000");
}

#[test]
fn a_tempo_change_in_a_take_keeps_notes_on_their_beats() {
    let mut rig = armed();
    rig.at(4500).strike(36).at(5000).change(tempo(60.0)).at(6000).strike(38);
    assert_eq!(rig.at(11_100).stored(), "36@1000 38@3000");
}

#[test]
fn a_note_quantised_ahead_does_not_sound_twice_in_its_own_pass() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.record(TakePlan { quantize: quarters(), ..TakePlan::default() });
        rig.at(400).strike(36).at(450).change(Pause).at(1450).change(Play).at(4900).strike(38);
        assert_eq!(rig.at(9600).replays(), "36@5500 38@9000 36@9500");
        assert_eq!(rig.wake().stored(), "36@400 38@3900");
    }
}

#[test]
fn in_a_short_cycle_a_note_quantised_back_sounds_in_the_very_next_pass() {
    let mut rig = Rig::new();
    rig.set_cycle(1, "1/4").record(TakePlan { quantize: quarters(), ..TakePlan::default() });
    assert_eq!(rig.at(200).strike(36).at(1100).replays(), "36@500 36@1000");
}

#[test]
fn a_first_note_that_was_deferred_for_the_next_take_is_kept_if_that_is_held_up() {
    for change in [Pause, seek(0.5), tempo(480.0), Stop] {
        let mut rig = Rig::new();
        rig.record(Now).at(3960).strike(36).at(3970).change(change).at(5000).change(Play);
        assert_eq!(rig.at(20_000).change(tempo(120.0)).stored(), "36@3960", "{change:?}");
    }
}

#[test]
fn the_margin_for_an_early_downbeat_keeps_its_length_when_the_tempo_drops() {
    let mut rig = Rig::new();
    rig.record(Now).at(3000).change(tempo(12.0)).at(12_700).strike(36);
    assert_eq!(rig.at(14_000).stored(), "36@39700");
}

#[test]
fn a_note_on_a_takes_first_frame_survives_a_halt_on_that_frame() {
    for halt in [Stop, FinishTake, Pause] {
        let mut rig = Rig::new();
        assert_eq!(rig.record(Now).strike(36).change(halt).saved(), "36@0", "{halt:?}");
        let mut rig = Rig::new();
        rig.record(crate::machine::take_plans::series(2))
            .strike(36)
            .at(4000)
            .strike(38)
            .change(halt);
        assert_eq!(rig.change(Stop).stored(), "36@0 | 38@0", "{halt:?}");
    }
}
