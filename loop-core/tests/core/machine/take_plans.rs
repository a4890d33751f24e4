//! When takes begin, how many there are, and where they go.

use loop_core::{Editor, RecordingId, TakePlan, When};

use crate::machine::rig::*;

fn count_in(bars: u8, when: When) -> TakePlan {
    TakePlan { count_in: bars, ..when.into() }
}

fn on_first_note() -> TakePlan {
    TakePlan { on_first_note: true, ..TakePlan::default() }
}

pub fn series(takes: u32) -> TakePlan {
    TakePlan { takes, ..TakePlan::default() }
}

pub fn overdub(recording: u32) -> TakePlan {
    TakePlan { overdub: Some(RecordingId(recording)), ..TakePlan::default() }
}

#[test]
fn a_take_begins_on_its_boundary_and_lasts_one_cycle() {
    for (when, start) in [(Now, 750), (NextBeat, 1100), (NextBar, 2100), (NextCycle, 4100)] {
        let mut rig = Rig::new();
        rig.at(100).change(Play).press(60).at(750).record(when).at(4600).release(60);
        assert_eq!(rig.at(9000).events(), format!("play@100 take1@{start} kept1@{}", start + 4000));
        assert_eq!(rig.stored(), format!("60@{}+{}", (start - 100) % 4000, 4600 - start));
    }
}

#[test]
fn a_boundary_that_sounds_on_the_frame_of_the_call_is_still_to_come() {
    // At 130 BPM a bar lasts 1,846.15, so the third downbeat is at 7,384.6.
    for (plan, start) in [(count_in(0, NextCycle), 7385), (count_in(1, Now), 9231)] {
        let mut rig = Rig::new();
        rig.change(tempo(130.0)).change(Play).at(7385).clear_log().record(plan);
        assert_eq!(rig.at(10_000).events(), format!("take1@{start}"));
    }
}

#[test]
fn a_count_in_from_a_stop_clicks_before_the_first_cycle() {
    let mut rig = Rig::new();
    rig.set_cycle(2, "2/4").write("main", "36@0").at(100).record(count_in(2, NextCycle));
    assert_eq!(rig.at(1500).t(), 0.0);
    assert_eq!(rig.at(2200).beats(), "-2:0@100 -2:1@600 -1:0@1100 -1:1@1600 cycle0@2100 0:0@2100");
    assert_eq!(rig.at(3000).clicks(), "accent@100 click@600 accent@1100 click@1600");
    assert_eq!((rig.events(), rig.replays()), ("play@100 take2@2100".into(), "36@2100".into()));
}

#[test]
fn a_count_in_over_the_loop_fills_whole_bars_before_the_take() {
    for (at, when, start) in [(0, Now, 2000), (700, Now, 4000), (2700, NextCycle, 8000)] {
        let mut rig = Rig::new();
        rig.change(Play).at(at).record(count_in(1, when)).at(start + 1000);
        assert_eq!(rig.events(), format!("play@0 take1@{start}"));
        let [one, two, three, four] = [2000, 1500, 1000, 500].map(|ahead| start - ahead);
        assert_eq!(rig.clicks(), format!("accent@{one} click@{two} click@{three} click@{four}"));
    }
}

#[test]
fn what_has_been_counted_in_stays_counted_through_a_pause_or_a_jump() {
    let mut rig = Rig::new();
    rig.record(count_in(1, NextCycle)).at(700).change(Pause).at(1700).change(Play);
    assert_eq!(rig.at(3100).events(), "play@0 pause@700 play@1700 take1@3000");

    let mut rig = Rig::new();
    rig.add_section("verse", 4).change(Play).at(1700).record(count_in(2, NextBar));
    assert_eq!(rig.at(4700).switch(Now, "verse").at(6100).events(), "play@0 verse@4700 take1@6000");
}

#[test]
fn the_first_note_starts_a_stopped_loop_and_is_held_once_if_struck_again() {
    let mut rig = Rig::new();
    rig.record(on_first_note()).at(7300).strike(36).at(8300).strike(38);
    rig.at(11_280).strike(36).strike(38).at(11_400);
    assert_eq!(rig.events(), "play@7300 take1@7300 kept1@11300");
    assert_eq!(rig.stored(), "36@0 38@1000 38@3980");
}

#[test]
fn in_a_running_loop_the_first_note_begins_only_the_first_take() {
    let mut rig = Rig::new();
    rig.change(Play).record(TakePlan { takes: 2, ..on_first_note() }).at(5500).strike(36);
    // A jump moves the next take of a series to the next cycle.
    rig.at(6000).change(seek(0.625)).at(6500).strike(37).at(8000).strike(38).at(11_600);
    assert_eq!(rig.events(), "play@0 take1@5500 kept1@6000 seek@6000 take2@7500 kept2@11500");
    assert_eq!(rig.at(13_100).replays(), "36@9000 38@12000 36@13000");
}

#[test]
fn after_a_jump_a_series_goes_on_with_the_next_cycle_wherever_it_began() {
    let mut rig = Rig::new();
    rig.record(TakePlan { takes: 2, ..Now.into() }).at(500).strike(36).change(seek(0.25));
    assert_eq!(rig.clear_log().at(4000).events(), "take2@3500");
}

#[test]
fn a_take_of_no_length_holds_only_the_note_that_began_it() {
    let mut rig = Rig::at_rate(TICK_RATE);
    rig.record(on_first_note()).at(100).strike(36).change(FinishTake).press(60);
    assert_eq!(rig.at(200).release(60).stored(), "36@0");
}

#[test]
fn takes_in_a_series_are_each_a_recording_and_empty_ones_do_not_count() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.record(series(3));
        for (at, key) in [(1000, 36), (3980, 37), (6000, 38), (15_000, 39), (17_500, 40)] {
            rig.at(at).strike(key);
        }
        let events =
            "play@0 take1@0 kept1@4000 take2@4000 kept2@8000 take3@8000 empty3@12000 take3@12000";
        assert_eq!(rig.events(), format!("{events} kept3@16000"));
        assert_eq!(rig.clear_log().at(21_500).replays(), "38@18000 39@19000 37@19980 36@21000");
        assert_eq!(rig.wake().stored(), "36@1000 37@3980 | 38@2000 | 39@3000");
    }
}

#[test]
fn a_new_plan_replaces_an_empty_take() {
    let mut rig = Rig::new();
    rig.record(NextCycle).at(700).record(NextBeat).at(1500).strike(36);
    assert_eq!(rig.at(6000).events(), "play@0 take1@0 empty1@700 take2@1000 kept2@5000");
}

#[test]
fn a_new_plan_waits_for_a_take_that_has_notes() {
    let mut rig = Rig::new();
    rig.record(series(3)).at(500).strike(36).at(700).record(count_in(1, Now));
    rig.at(2000).change(Pause).at(3000).change(Play).clear_log().at(8000).strike(38);
    assert_eq!(rig.at(12_000).events(), "kept1@5000 take4@7000 kept4@11000");
}

#[test]
fn an_overdub_joins_its_recording_is_quantised_with_it_and_is_undone_alone() {
    for mut rig in Rig::prompt_and_stalled() {
        rig.write("main", "36@0").edit(Edit::Quantize(RecordingId(1), quarters()));
        rig.record(overdub(1)).at(1100).strike(38).at(6000);
        assert_eq!(rig.replays_of(1), "36@0 36@4000 38@5000");
        assert_eq!(rig.wake().stored(), "36@0 38@1100");
        assert_eq!(rig.with_editor(Editor::undo).stored(), "36@0");
    }
}

#[test]
fn an_overdub_of_a_recording_in_another_section_makes_a_new_one() {
    let mut rig = Rig::new();
    rig.add_section("verse", 1).write("verse", "36@0").record(overdub(1)).at(500).strike(38);
    assert_eq!(rig.at(4100).stored(), "38@500 | 36@0");
}

#[test]
fn an_exact_take_has_no_early_downbeats() {
    let mut rig = Rig::new();
    rig.change(Play).at(1000).record(TakePlan { exact: true, ..TakePlan::default() });
    assert_eq!(rig.at(3990).strike(36).at(7990).strike(38).at(8100).stored(), "38@3990");
}

#[test]
fn an_overdub_replays_at_the_pitch_that_was_played_whatever_the_transposition() {
    let transposed = |by| mix(1, Param::Transpose, by);
    for mut rig in Rig::prompt_and_stalled() {
        rig.write("main", "")
            .change(transposed(7))
            .record(overdub(1))
            .at(500)
            .strike(64)
            .strike(36);
        assert_eq!(rig.at(5000).replays(), "36@4500 64@4500");
        rig.record(overdub(1)).at(8100).change(transposed(-48)).at(9000).strike(70).strike(90);
        // Key 90 would be stored as 138, so it goes an octave down.
        assert_eq!(rig.at(12_900).clear_log().at(13_100).replays(), "70@13000 78@13000");
    }
}
