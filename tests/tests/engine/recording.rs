use loop_audio::{Grid, MachineEvent, RecordState, RecordingId, TakePlan, When};

use crate::rig::*;

/// Returns a rig that has played since 0 s, and is armed to record the cycle from 2 to 4 s.
fn armed() -> Rig {
    armed_with(TakePlan::default())
}

fn armed_with(plan: TakePlan) -> Rig {
    let mut rig = Rig::playing(&[]);
    rig.until(0.5).looper.record(plan).unwrap();
    rig
}

fn quarters() -> Option<loop_audio::Quantize> {
    Some("1/4".parse::<Grid>().unwrap().into())
}

#[test]
fn live_notes_sound_at_once_and_repeat_in_every_later_cycle() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    rig.strike(0.0, KICK);
    rig.strike(0.7301, SNARE);
    let pass = [0, 35_045];
    let expected: Vec<u64> = (0..3).flat_map(|cycle| pass.map(|at| at + cycle * 96_000)).collect();
    assert_eq!(rig.until(5.9).onsets(), expected);
}

#[test]
fn record_arms_for_the_next_cycle_and_takes_only_that() {
    let mut rig = armed();
    rig.strike(1.0, KICK);
    assert_eq!(rig.looper.record_state(), RecordState::Armed);
    rig.strike(2.5, SNARE);
    assert_eq!(rig.looper.record_state(), RecordState::Recording(RecordingId(1)));
    rig.strike(4.2, KICK);
    assert_eq!(rig.looper.record_state(), RecordState::Idle);
    assert_eq!(rig.until(7.0).recorded(), [[(1.0, SNARE, 0.0)]]);
    assert!(rig.machine_events.contains(&(96_000, MachineEvent::TakeStarted(RecordingId(1)))));
    assert!(rig.machine_events.contains(&(192_000, MachineEvent::TakeFinished(RecordingId(1)))));
}

#[test]
fn cancel_stores_nothing_before_or_during_the_take() {
    for cancel_at in [1.0, 3.0] {
        let mut rig = armed();
        rig.strike(cancel_at - 0.5, KICK);
        rig.until(cancel_at).looper.cancel_take().unwrap();
        rig.strike(3.5, SNARE);
        assert!(rig.until(8.0).recorded().is_empty() && rig.replays().is_empty());
    }
}

#[test]
fn the_record_toggle_arms_disarms_and_finishes_a_take() {
    let mut rig = Rig::playing(&[]);
    let mut toggle_at = |seconds| rig.until(seconds).looper.toggle_record(When::NextCycle).unwrap();
    assert_eq!(
        [0.5, 1.0, 1.5].map(&mut toggle_at),
        [Some(RecordingId(1)), None, Some(RecordingId(2))]
    );
    rig.strike(2.5, KICK);
    assert_eq!(rig.until(3.0).looper.toggle_record(When::NextCycle), Ok(None));
    rig.strike(3.5, SNARE);
    assert_eq!(rig.until(5.0).recorded(), [[(1.0, KICK, 0.0)]]);
}

#[test]
fn an_empty_take_stores_nothing_and_stays_armed() {
    let mut rig = armed();
    assert!(rig.until(6.2).recorded().is_empty());
    rig.strike(6.5, KICK);
    assert_eq!(rig.until(9.0).recorded(), [[(1.0, KICK, 0.0)]]);
}

#[test]
fn a_note_up_to_50_ms_early_is_the_downbeat() {
    let mut rig = armed();
    rig.strike(1.94, SNARE);
    rig.strike(1.955, KICK);
    assert_eq!(rig.until(7.0).recorded(), [[(0.0, KICK, 0.0)]]);
    assert_eq!(rig.replays(), [4.0, 6.0]);
}

#[test]
fn coming_in_early_after_an_empty_cycle_is_a_downbeat_too() {
    let mut rig = armed();
    rig.strike(3.98, KICK);
    rig.strike(5.0, SNARE);
    assert_eq!(rig.until(7.0).recorded(), [[(0.0, KICK, 0.0), (2.0, SNARE, 0.0)]]);
}

#[test]
fn an_early_downbeat_struck_again_at_the_end_is_held_once() {
    let mut rig = armed();
    rig.strike(1.97, KICK);
    rig.strike(3.98, KICK);
    rig.strike(3.98, SNARE);
    assert_eq!(rig.until(5.0).recorded(), [[(0.0, KICK, 0.0), (3.96, SNARE, 0.0)]]);
}

#[test]
fn a_key_held_into_the_take_starts_at_zero() {
    let mut rig = armed();
    rig.hold(1.0, 2.75, 60);
    assert_eq!(rig.until(5.0).recorded(), [[(0.0, 60, 1.5)]]);
    assert_eq!(rig.spans(Some(1)), [(4.0, 4.75)]);
}

#[test]
fn a_key_held_past_the_end_keeps_its_full_length() {
    let mut rig = armed();
    rig.hold(3.5, 4.75, 60);
    assert_eq!(rig.until(7.0).recorded(), [[(3.0, 60, 2.5)]]);
    assert_eq!(rig.spans(Some(1)), [(5.5, 6.75)]);
}

#[test]
fn a_key_that_is_never_let_go_is_recorded_one_cycle_long() {
    let mut rig = armed();
    let _held = rig.until(3.0).keys.press(60, 1.0).unwrap();
    assert_eq!(rig.until(9.5).recorded(), [[(2.0, 60, 4.0)]]);
    assert_eq!(rig.replays(), [5.0, 7.0, 9.0]);
}

#[test]
fn the_pedal_is_recorded_as_note_length() {
    let mut rig = armed();
    rig.keys.set_pedal(true).unwrap();
    rig.hold(2.5, 2.6, 60);
    rig.hold(3.0, 3.1, 64);
    rig.until(3.5).keys.set_pedal(false).unwrap();
    assert_eq!(rig.until(5.0).recorded(), [[(1.0, 60, 2.0), (2.0, 64, 1.0)]]);
}

#[test]
fn stop_during_a_take_keeps_what_was_played() {
    let mut rig = armed();
    rig.strike(2.25, KICK);
    let _held = rig.until(2.5).keys.press(60, 1.0).unwrap();
    rig.until(3.0).looper.stop();
    assert_eq!(rig.until(3.1).recorded(), [[(0.5, KICK, 0.0), (1.0, 60, 1.0)]]);
    assert_eq!(rig.looper.record_state(), RecordState::Idle);
}

#[test]
fn a_take_goes_on_after_a_pause_without_what_was_played_in_it() {
    let mut rig = armed();
    rig.strike(2.5, KICK);
    rig.until(3.0).looper.pause();
    rig.strike(3.2, 50);
    rig.until(10.0).looper.play().unwrap();
    rig.strike(10.5, SNARE);
    assert_eq!(rig.until(12.0).recorded(), [[(1.0, KICK, 0.0), (3.0, SNARE, 0.0)]]);
}

#[test]
fn a_tempo_change_during_a_take_keeps_notes_on_their_beats() {
    let mut rig = armed();
    rig.strike(2.5, KICK);
    rig.until(3.0).looper.set_tempo(bpm(60.0)).unwrap();
    rig.strike(4.0, SNARE);
    assert_eq!(rig.until(5.1).recorded(), [[(1.0, KICK, 0.0), (3.0, SNARE, 0.0)]]);
}

#[test]
fn quantising_keeps_the_played_time_and_the_length_and_can_be_removed() {
    let mut rig = armed_with(TakePlan { quantize: quarters(), ..TakePlan::default() });
    rig.hold(2.6, 2.9, 60);
    rig.until(6.0).looper.set_quantize(RecordingId(1), None).unwrap();
    assert_eq!(rig.until(7.9).spans(Some(1)), [(4.5, 4.8), (6.6, 6.9)]);
    assert_eq!(rig.recorded(), [[(1.2, 60, 0.6)]]);
}

#[test]
fn a_note_quantised_forwards_does_not_sound_twice_in_its_own_pass() {
    let mut rig = armed_with(TakePlan { quantize: quarters(), ..TakePlan::default() });
    rig.strike(2.4, KICK);
    rig.strike(3.9, SNARE);
    // The snare is quantised to t = 0. It is not replayed at 4 s, because it has only just been
    // played.
    assert_eq!(rig.until(6.9).replays(), [4.5, 6.0, 6.5]);
}

#[test]
fn two_strokes_quantised_to_one_step_sound_as_the_louder() {
    let mut rig = Rig::playing(&[r#""drums": [(0.9, 38, 0.3), (1.1, 38, 0.8)]"#]);
    rig.looper.set_quantize(RecordingId(1), quarters()).unwrap();
    assert_eq!(rig.until(1.0).replays(), [0.5]);
    assert_eq!(rig.notes[0].velocity, 0.8);
}
