use loop_audio::{
    Action, Config, InputState, MachineEvent, Offline, RecordState, TakePlan, UndoStep,
};
use loopwood_tests::greatest_difference;

use super::*;
use crate::rig::{SNARE, bars, bpm};

#[test]
fn a_take_is_silent_while_it_is_recorded_and_then_repeats_sample_for_sample() {
    let input = strokes(&[0.0, 0.5, 1.25], 2.0);
    let (mut rig, _) = Rig::recording_audio(input.clone());
    rig.until(6.1);
    assert!(rig.left(0.0, 2.0).iter().all(|&it| it == 0.0));
    let wanted: Vec<_> = input.to_channels()[0].iter().map(|it| it * CENTRE).collect();
    for start in [2.0, 4.0] {
        assert!(greatest_difference(&rig.left(start, start + 2.0), &wanted) < 1e-7, "at {start}");
    }
}

#[test]
fn notes_and_audio_are_recorded_in_one_pass_and_undone_as_one() {
    let (mut rig, id) = Rig::recording_audio(clicks(&[0.25]));
    rig.strike(1.0, SNARE);
    rig.until(3.5);
    assert_eq!(rig.clicks(), [1.0, 2.25, 3.0]);
    let recording = rig.looper.recording(id).unwrap();
    assert_eq!((recording.notes().len(), recording.clips().len()), (1, 1));
    rig.looper.undo().unwrap();
    rig.until(5.5).looper.redo().unwrap();
    assert_eq!(rig.until(7.5).clicks()[3..], [6.25, 7.0]);
}

#[test]
fn a_take_whose_input_stays_below_the_threshold_stores_no_audio() {
    let (mut rig, id) = Rig::recording_audio(mono(vec![0.003; frames(8.0)]));
    assert!(rig.until(2.5).machine_events.contains(&(96_000, MachineEvent::TakeEmpty(id))));
    rig.strike(3.0, SNARE);
    assert_eq!(rig.until(5.0).looper.recording(id).unwrap().clips(), []);
}

#[test]
fn the_first_sound_starts_a_stopped_loop_on_its_frame() {
    let mut rig = Rig::new();
    rig.engine.input().play(clicks(&[0.1, 0.7003, 1.2003])).unwrap();
    rig.until(0.2).looper.record(TakePlan { on_first_note: true, ..TakePlan::default() }).unwrap();
    assert_eq!(rig.until(5.0).clicks(), [2.7003, 3.2003, 4.7003]);
}

#[test]
fn a_free_take_sets_the_tempo_and_plays_at_once_without_being_stretched() {
    let mut rig = Rig::new();
    rig.engine.input().play(clicks(&[0.3, 0.31, 1.0])).unwrap();
    let free = TakePlan { free: true, on_first_note: true, ..TakePlan::default() };
    rig.looper.record(free).unwrap();
    rig.until(2.7).looper.finish_take().unwrap();
    assert_eq!(rig.until(6.0).clicks(), [2.7, 2.71, 3.4, 5.1, 5.11, 5.8]);
    assert!((rig.looper.tempo().get() - 100.0).abs() < 1e-3);
    assert!(rig.onsets().iter().all(|&at| rig.audio[2 * at as usize] == 0.5 * CENTRE));
}

#[test]
fn a_series_after_a_count_in_puts_each_cycle_in_its_own_recording() {
    let mut rig = Rig::new();
    rig.engine.input().play(clicks(&[1.0, 2.5, 5.0, 6.1])).unwrap();
    rig.engine.perform(Action::Sound(false)).unwrap();
    rig.looper.record(TakePlan { count_in: 1, takes: 2, ..TakePlan::default() }).unwrap();
    rig.until(6.2).engine.perform(Action::Sound(true)).unwrap();
    assert_eq!(rig.until(9.9).clicks(), [6.5, 7.0, 8.5, 9.0]);
    assert_eq!(rig.looper.song().recordings().count(), 2);
}

#[test]
fn an_overdub_from_the_middle_of_the_cycle_adds_a_layer_at_the_pitch_that_was_sung() {
    let (mut rig, id) = Rig::recording_audio(clicks(&[0.25, 3.5, 4.75]));
    rig.until(3.0).looper.record(TakePlan { overdub: Some(id), ..When::Now.into() }).unwrap();
    assert_eq!(rig.until(8.0).clicks(), [2.25, 4.25, 5.5, 6.25, 6.75, 7.5]);
    rig.looper.undo().unwrap();
    assert_eq!(rig.until(10.0).clicks()[6..], [8.25]);

    rig.looper.set_transpose(id, 5).unwrap();
    rig.engine.input().play(tone(440.0, 3.0)).unwrap();
    rig.looper.record(TakePlan { overdub: Some(id), ..When::Now.into() }).unwrap();
    assert!(cents(hertz_of(&rig.until(14.0).left(12.5, 13.5)), 440.0).abs() < 0.01);
}

#[test]
fn a_pause_is_left_out_of_a_take() {
    let (mut rig, _) = Rig::recording_audio(clicks(&[0.5, 1.2, 2.0]));
    rig.until(1.0).looper.pause();
    rig.until(1.7).looper.play().unwrap();
    assert_eq!(rig.until(4.6).clicks(), [3.2, 4.0]);
}

#[test]
fn sound_stays_on_its_beats_through_a_change_of_tempo_and_through_a_drag() {
    let (mut rig, _) = Rig::recording_audio(strokes(&[0.5, 1.625], 3.0));
    rig.until(1.0).looper.set_tempo(bpm(96.0)).unwrap();
    assert_times(&onsets(&rig.until(4.8).left(2.25, 4.75)), &[0.625, 1.875], 0.003);

    let (mut rig, id) = Rig::recording_audio(tone(440.0, 3.0));
    for step in 1..100 {
        rig.until(0.01 * f64::from(step))
            .looper
            .set_tempo(bpm(120.0 + 0.1 * f64::from(step)))
            .unwrap();
    }
    let recording = rig.until(2.1).looper.recording(id).unwrap();
    assert!(recording.clips().len() < 8, "{:?}", recording.clips());
    let ends = recording.clips().iter().map(|it| (it.placement.at, it.placement.end()));
    assert_eq!(
        ends.reduce(|a, b| (a.0, if a.1 == b.0 { b.1 } else { a.0 })).unwrap().1,
        recording.length()
    );
}

#[test]
fn the_round_trip_is_taken_out_of_a_take() {
    let (mut rig, _) = Rig::recording_audio(clicks(&[0.08, 1.08, 2.07]));
    rig.engine.input().set_round_trip(Some(0.08)).unwrap();
    assert_eq!(rig.until(4.1).clicks(), [2.0, 3.0, 3.99, 4.0]);
}

#[test]
fn undo_withdraws_a_take_in_progress_and_cancel_discards_it() {
    let (mut rig, id) = Rig::recording_audio(clicks(&[0.25, 1.5, 4.5]));
    assert_eq!(rig.until(1.0).looper.status().undo, Some(UndoStep::Take(id)));
    rig.looper.undo().unwrap();
    assert_eq!(rig.looper.record_state(), RecordState::Idle);
    rig.until(3.9).looper.redo().unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    rig.until(5.0).looper.cancel_take().unwrap();
    assert_eq!(rig.until(8.0).clicks(), [4.25, 6.25]);
}

#[test]
fn a_capture_keeps_the_last_cycle_of_sound_in_its_place() {
    let mut rig = Rig::new();
    rig.engine.input().play(clicks(&[0.3, 3.5, 4.25])).unwrap();
    rig.looper.play().unwrap();
    rig.strike(4.5, SNARE);
    rig.until(11.0).looper.capture().unwrap();
    assert_eq!(rig.until(14.0).clicks(), [4.5, 11.5, 12.25, 12.5, 13.5]);

    // With the loop stopped, the first sound becomes the downbeat.
    let mut rig = Rig::new();
    rig.engine.input().play(clicks(&[0.3, 1.3])).unwrap();
    rig.until(2.0).looper.capture().unwrap();
    assert_eq!(rig.until(4.5).clicks(), [2.3, 3.3, 4.3]);
}

#[test]
fn a_capture_recovers_a_cancelled_take_and_spans_a_change_of_tempo_but_leaves_old_sound() {
    let (mut rig, _) = Rig::recording_audio(clicks(&[0.25, 1.0]));
    rig.until(1.5).looper.cancel_take().unwrap();
    rig.until(1.9).looper.capture().unwrap();
    assert_eq!(rig.until(4.0).clicks(), [2.25, 3.0]);

    // The strokes are on beats 0.5 and 2.5, and the cycle ends at 3 seconds.
    let mut rig = Rig::new();
    rig.engine.input().play(strokes(&[0.25, 1.5], 2.0)).unwrap();
    rig.looper.play().unwrap();
    rig.until(1.0).looper.set_tempo(bpm(60.0)).unwrap();
    rig.until(2.9).looper.capture().unwrap();
    let heard = onsets(&rig.until(7.0).left(3.0, 7.0));
    assert_times(&heard, &[0.5, 2.5], 0.003);

    let mut rig = Rig::new();
    rig.engine.input().play(clicks(&[0.5])).unwrap();
    rig.looper.play().unwrap();
    rig.strike(20.3, SNARE);
    rig.until(21.0).looper.capture().unwrap();
    assert!(!rig.until(22.0).looper.song().has_audio());
}

#[test]
fn a_long_pause_neither_ends_a_take_nor_loses_its_sound() {
    let mut offline = Offline::new(Config { rate: 8000, ..Config::default() }).unwrap();
    let (input, looper) = (offline.engine().input(), offline.engine().looper());
    looper.set_bars("main", bars(1)).unwrap();
    let second = || Audio::new(8000, vec![vec![0.25; 8000]]).unwrap();
    input.play(second()).unwrap();
    let id = looper.record(When::Now).unwrap();
    offline.render(1.0).unwrap();
    looper.pause();
    offline.render(1300.0).unwrap();
    input.play(second()).unwrap();
    looper.play().unwrap();
    offline.render(1.1).unwrap();
    let mut outline = [0.0; 8];
    looper.outline(id, &mut outline);
    assert_eq!(outline, [0.25; 8]);
}

#[test]
fn gain_applies_to_the_take_the_meter_and_the_monitor_which_is_off_by_default() {
    let (mut rig, _) = Rig::recording_audio(tone(1000.0, 2.1));
    let input = rig.engine.input();
    input.set_gain(0.5).unwrap();
    rig.until(1.0);
    assert!((input.level() - 0.25).abs() < 0.005 && rig.audio.iter().all(|&it| it == 0.0));
    input.set_monitor(2.0).unwrap();
    rig.until(4.0);
    let level = |from| loopwood_tests::peak(&rig.left(from, from + 0.5)) / CENTRE;
    assert!((level(1.2) - 0.5).abs() < 1e-4 && (level(2.5) - 0.25).abs() < 1e-4);

    input.close().unwrap();
    rig.until(4.1);
    assert_eq!((input.state(), input.level()), (InputState::Closed, 0.0));
}

#[test]
fn a_stereo_take_keeps_its_sides_and_one_at_another_rate_its_time() {
    let mut sides = vec![vec![0.0; 44_100]; 2];
    (sides[0][11_025], sides[1][22_050]) = (0.5, 0.5);
    let (mut rig, _) = Rig::recording_audio(Audio::new(44_100, sides).unwrap());
    rig.until(3.0);
    let loud: Vec<_> = (0..rig.audio.len()).filter(|&at| rig.audio[at] > 0.3).collect();
    assert_eq!(loud, [2 * 108_000, 2 * 120_000 + 1]);
}

#[test]
fn the_outline_grows_while_a_take_is_recorded() {
    let (mut rig, id) = Rig::recording_audio(clicks(&[0.3, 1.3]));
    let outline = |rig: &Rig| {
        let mut outline = [9.0; 4];
        rig.looper.outline(id, &mut outline);
        outline
    };
    assert_eq!(outline(rig.until(1.0)), [0.5, 0.0, 0.0, 0.0]);
    assert_eq!(outline(rig.until(2.01)), [0.5, 0.0, 0.5, 0.0]);
    rig.until(2.5).looper.reverse(id).unwrap();
    assert_eq!(outline(&rig), [0.0, 0.5, 0.0, 0.5]);
}

#[test]
fn a_take_of_over_twenty_minutes_is_cut_short_and_kept() {
    let mut rig = Rig::with(loop_audio::Config { rate: 8000, ..Default::default() });
    rig.looper.set_bars("main", bars(1000)).unwrap();
    rig.engine.input().play(Audio::new(8000, vec![vec![0.5; 80]]).unwrap()).unwrap();
    let id = rig.looper.record(When::Now).unwrap();
    rig.until(1201.0);
    assert!(rig.machine_events.iter().any(|it| it.1 == MachineEvent::TakeCutShort(id)));
    let seconds = rig.looper.recording(id).unwrap().clips()[0].placement.seconds();
    assert!((seconds - 1200.0).abs() < 0.1, "{seconds}");
}

#[test]
fn audio_that_could_poison_the_mix_is_refused() {
    for channels in [
        vec![vec![f32::NAN]],
        vec![vec![1e30]],
        vec![],
        vec![vec![]],
        vec![vec![0.0], vec![]],
        vec![vec![0.0]; 3],
    ] {
        assert!(Audio::new(48_000, channels.clone()).is_err(), "{channels:?}");
    }
    let rig = Rig::new();
    for beats in [0.0, 0.01, -1.0, f64::NAN, 1e9] {
        assert!(rig.looper.add_audio("main", tone(440.0, 0.1), beats).is_err(), "{beats}");
    }
    assert!(
        rig.engine.input().measure_round_trip().is_err()
            && rig.engine.input().open(48_000, 3).is_err()
    );
}
