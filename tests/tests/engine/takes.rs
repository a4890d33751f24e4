//! Count-ins, free takes, overdubs, captures, and other ways to begin, end or extend a take.

use loop_audio::{Config, Engine, MachineEvent, RecordState, RecordingId, TakePlan, When};
use loopwood_tests::render;

use crate::rig::*;

const BEAT: &str = r#""drums": [(0, 36, 1), (2, 38, 1)]"#;

#[test]
fn a_count_in_clicks_with_the_metronome_off_and_then_the_take_begins() {
    let mut rig = Rig::new();
    rig.looper.record(TakePlan { count_in: 2, ..TakePlan::default() }).unwrap();
    rig.strike(3.0, SNARE);
    assert_eq!((rig.looper.record_state(), rig.looper.t()), (RecordState::Armed, 0.0));
    rig.strike(5.75, KICK);
    assert_eq!(rig.until(6.1).recorded(), [[(3.5, KICK, 0.0)]]);
    let clicks: Vec<bool> = (0..12).map(|beat| rig.audio[48_000 * beat + 2] != 0.0).collect();
    assert_eq!(clicks, [[true; 4], [true; 4], [false; 4]].concat());
}

#[test]
fn recording_from_now_lasts_one_cycle_across_the_wrap() {
    let mut rig = Rig::playing(&[]);
    rig.until(1.25).looper.record(When::Now).unwrap();
    for at in [1.5, 2.5, 3.3] {
        rig.strike(at, KICK);
    }
    assert_eq!(rig.until(5.9).recorded(), [[(1.0, KICK, 0.0), (3.0, KICK, 0.0)]]);
    assert_eq!(rig.replays(), [3.5, 4.5, 5.5]);
}

#[test]
fn the_first_note_starts_a_stopped_loop() {
    let mut rig = Rig::new();
    rig.looper.record(TakePlan { on_first_note: true, ..TakePlan::default() }).unwrap();
    rig.strike(7.3, KICK);
    rig.strike(8.3, SNARE);
    rig.strike(9.28, KICK);
    assert_eq!(rig.until(11.5).recorded(), [[(0.0, KICK, 0.0), (2.0, SNARE, 0.0)]]);
    assert_eq!(rig.replays(), [9.3, 10.3, 11.3]);
}

#[test]
fn the_first_note_starts_the_take_in_a_running_loop() {
    let mut rig = Rig::playing(&[]);
    rig.looper.record(TakePlan { on_first_note: true, ..TakePlan::default() }).unwrap();
    for at in [5.5, 7.0, 7.6] {
        rig.strike(at, KICK);
    }
    assert_eq!(rig.until(8.0).recorded(), [[(2.0, KICK, 0.0), (3.0, KICK, 0.0)]]);
}

#[test]
fn takes_in_a_row_are_each_a_recording_and_empty_ones_do_not_count() {
    let mut rig = Rig::new();
    let first = rig.looper.record(TakePlan { takes: 3, ..TakePlan::default() }).unwrap();
    for (at, key) in [(0.5, 36), (1.99, 37), (3.0, 38), (7.5, 39), (8.5, 40)] {
        rig.strike(at, key);
    }
    let takes = [vec![(1.0, 36, 0.0), (3.98, 37, 0.0)], vec![(2.0, 38, 0.0)], vec![(3.0, 39, 0.0)]];
    assert_eq!(rig.until(11.0).recorded(), takes);
    let ids: Vec<_> = rig.looper.song().recordings().map(|it| it.id.0 - first.0).collect();
    assert_eq!(ids, [0, 1, 2]);
}

#[test]
fn an_overdub_goes_into_the_recording_and_is_undone_alone() {
    let mut rig = Rig::playing(&[BEAT]);
    rig.looper.record(TakePlan { overdub: Some(RecordingId(1)), ..TakePlan::default() }).unwrap();
    rig.hold(1.5, 2.25, 60);
    assert_eq!(rig.until(3.9).recorded(), [[(0.0, KICK, 0.0), (2.0, SNARE, 0.0), (3.0, 60, 1.5)]]);
    rig.looper.undo().unwrap();
    assert_eq!(rig.until(5.9).replays(), [0.0, 1.0, 2.0, 3.0, 3.5, 4.0, 5.0]);
}

#[test]
fn a_free_take_sets_the_cycle_and_the_tempo() {
    let mut rig = Rig::new();
    rig.looper.record(TakePlan { free: true, on_first_note: true, ..TakePlan::default() }).unwrap();
    rig.strike(1.0, KICK);
    rig.hold(2.2, 2.8, 60);
    rig.strike(4.6, SNARE);
    rig.strike(5.79, KICK);
    rig.until(5.8).looper.finish_take().unwrap();

    // 4.8 seconds are two bars at 100, the nearest fit to 120.
    assert_eq!(rig.until(11.0).recorded(), [[(0.0, KICK, 0.0), (2.0, 60, 1.0), (6.0, SNARE, 0.0)]]);
    assert_eq!(rig.replays(), [5.8, 7.0, 9.4, 10.6]);
    let song = rig.looper.song();
    assert_near(song.tempo.get(), 100.0, 1e-4);
    assert_eq!(song.sections()[0].cycle().bars, bars(2));

    assert!(rig.looper.record(TakePlan { free: true, ..TakePlan::default() }).is_err());
    rig.looper.undo().unwrap();
    assert_eq!((rig.looper.song().tempo, rig.recorded().len()), (bpm(120.0), 0));
}

#[test]
fn doubling_keeps_the_beat_so_a_longer_melody_fits_over_it() {
    let mut rig = Rig::playing(&[BEAT]);
    rig.until(0.7).looper.double("main").unwrap();
    rig.until(3.3).looper.double("main").unwrap();
    rig.looper.record(When::NextCycle).unwrap();
    rig.hold(14.5, 15.0, 60);
    rig.until(23.9);
    assert_eq!(rig.spans(Some(2)), [(22.5, 23.0)]);
    let beat: Vec<f64> = rig.spans(Some(1)).iter().map(|(start, _)| *start).collect();
    assert_eq!(beat, (0..24).map(f64::from).collect::<Vec<_>>());
}

#[test]
fn capture_keeps_the_last_pass_of_what_was_played_over_the_loop() {
    let mut rig = Rig::playing(&[]);
    for (at, key) in [(0.5, 30), (1.51, SNARE), (2.5, KICK), (3.5, SNARE)] {
        rig.strike(at, key);
    }
    let id = rig.until(4.7).looper.capture().unwrap();
    assert_eq!(rig.until(7.0).recorded(), [[(1.0, KICK, 0.0), (3.0, SNARE, 0.0)]]);
    assert_eq!(rig.replays(), [5.5, 6.5]);
    assert!(rig.machine_events.contains(&(225_600, MachineEvent::TakeFinished(id))));

    rig.looper.capture().unwrap();
    assert_eq!(rig.until(8.0).recorded().len(), 1);
}

#[test]
fn capture_with_the_loop_stopped_starts_it_in_the_players_pulse() {
    let mut rig = Rig::new();
    rig.strike(10.3, KICK);
    rig.hold(11.3, 11.8, 60);
    rig.until(12.0).looper.capture().unwrap();
    assert_eq!(rig.until(14.0).recorded(), [[(0.0, KICK, 0.0), (2.0, 60, 1.0)]]);
    assert_eq!(rig.replays(), [12.3, 13.3]);
}

#[test]
fn a_take_repeats_complete_while_the_game_thread_stalls_across_its_end() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let (kit, looper) = (engine.add_instrument(drums()).unwrap(), engine.looper());
    looper.set_meter("1/4".parse().unwrap()).unwrap();
    looper.record(When::NextCycle).unwrap();
    let mut audio = vec![];
    for _ in 0..4 {
        kit.strike(KICK, 1.0).unwrap();
        audio.extend(render(&mut renderer, 11_776));
    }
    // No call reaches the engine for the next two seconds and more.
    audio.extend(render(&mut renderer, 110_000));
    assert_eq!(looper.song().recordings().count(), 1);
    audio.extend(render(&mut renderer, 240_000 - audio.len() / 2));

    let expected = (0..5).flat_map(|cycle| (0..4).map(move |hit| cycle * 48_000 + hit * 11_776));
    assert_eq!(onsets(&audio), expected.collect::<Vec<u64>>());
}

/// With a latency of more than a cycle, the first take is over as soon as it begins.
#[test]
fn an_early_downbeat_is_kept_by_the_take_after_one_that_began_a_cycle_late() {
    let mut rig = Rig::new();
    rig.looper.set_meter("1/16".parse().unwrap()).unwrap();
    rig.looper.play().unwrap();
    rig.strike(0.1, KICK);
    rig.until(0.2).engine.set_latency(Some(std::time::Duration::from_millis(300))).unwrap();
    rig.looper.record(When::Now).unwrap();
    assert_eq!(rig.until(1.0).recorded(), [[(0.0, KICK, 0.0)]]);
}

/// The note would have been the next take's downbeat, but the seek postpones that take.
#[test]
fn a_first_note_just_before_a_queued_seek_stays_in_its_own_take() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    let seek = loop_audio::Action::Seek(loop_audio::Phase::new(0.25).unwrap());
    rig.until(1.0).looper.queue(When::NextCycle, seek).unwrap();
    rig.strike(1.99, KICK);
    assert_eq!(rig.until(6.0).recorded(), [[(3.98, KICK, 0.0)]]);
}

#[test]
fn a_first_note_near_the_end_stays_in_its_take_if_a_note_heard_earlier_follows_it() {
    let mut rig = Rig::new();
    rig.looper.record(When::NextCycle).unwrap();
    rig.strike(1.96, KICK);
    rig.engine.set_latency(Some(std::time::Duration::from_millis(30))).unwrap();
    rig.strike(1.97, SNARE);
    assert_eq!(rig.until(6.0).recorded(), [[(3.88, SNARE, 0.0), (3.92, KICK, 0.0)]]);
}
