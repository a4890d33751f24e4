//! A live run, logged and rendered again.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use loop_audio::{
    Action, Config, Engine, Preset, RecordingId, Script, ScriptRender, SongFile, TakePlan, When,
};
use loopwood_tests::{Device, Random, assert_starts_with};

use crate::rig::*;

fn logging_engine() -> (Engine, loop_audio::Renderer) {
    let config =
        Config { log_performance: true, seed: 5, voices: 24, rate: 44_100, ..Config::default() };
    let (engine, renderer) = Engine::new(config).unwrap();
    engine.looper().open(SongFile::demo().unwrap()).unwrap();
    engine.looper().set_meter("1/4".parse().unwrap()).unwrap();
    engine.looper().set_tempo(bpm(400.0)).unwrap();
    engine.looper().add_section("b", bars(1)).unwrap();
    engine.add_instrument_as("keys", Preset::builtin("pulse-25").unwrap()).unwrap();
    engine.looper().play().unwrap();
    (engine, renderer)
}

/// Something that a player might do. Some are refused, and those are not logged.
fn whim(random: &mut Random) -> (When, Action) {
    let mut pick = |count: usize| (random.fraction() * count as f64) as usize;
    let when = [When::Now, When::NextBeat, When::NextBar, When::NextCycle][pick(4)];
    let velocity = loop_audio::Velocity::new(pick(100) as f32 / 99.0).unwrap();
    let (id, on) = (RecordingId(1 + pick(12) as u32), pick(2) == 0);
    let key = ["C4", "E4", "G4"][pick(3)].into();
    match pick(24) {
        0 => (when, Action::Record(TakePlan { takes: 2, ..when.into() })),
        1 => (when, Action::Switch(["main", "b"][pick(2)].into())),
        2 => (when, Action::Mute(id, on)),
        3 => (when, Action::Volume(id, loop_audio::Volume::new(velocity.get()).unwrap())),
        4 => (when, Action::Tempo(bpm(300.0 + pick(300) as f64))),
        5 => (When::Now, if on { Action::Undo } else { Action::Redo }),
        6 => (When::Now, if on { Action::Capture } else { Action::Tap }),
        7 => (When::Now, Action::Pedal("keys".into(), on)),
        8..12 => (When::Now, Action::Press("keys".into(), key, velocity)),
        12..18 => (When::Now, Action::Release("keys".into(), key)),
        _ => (
            When::Now,
            Action::Strike(
                "drums".into(),
                ["kick", "hat-open", "hat-closed"][pick(3)].into(),
                velocity,
            ),
        ),
    }
}

fn assert_replays(engine: &Engine, live: &[f32]) {
    let dir = tempfile::tempdir().unwrap();
    engine.performance().unwrap().save(dir.path().join("run.ron")).unwrap();
    let script = Script::load(dir.path().join("run.ron")).unwrap();
    assert!(script.steps.len() > 200 && live.iter().any(|sample| sample.abs() > 0.2));
    let replayed = ScriptRender::new(script).unwrap().into_audio().unwrap();
    assert_starts_with(&replayed, live);
}

#[test]
fn a_run_with_latency_and_timestamps_replays_bit_for_bit() {
    for (seed, callback) in [(1, 441), (2, 64), (3, 2048)] {
        let (engine, renderer) = logging_engine();
        let (mut device, mut random, mut now) =
            (Device::new(renderer, callback, 0.06), Random(seed), 0.0);
        engine.set_steady_latency((seed == 2).then_some(Duration::from_millis(5))).unwrap();
        while now < 15.0 {
            now += 0.05 * random.fraction();
            device.run_until(now + 0.01);
            let _ = match whim(&mut random) {
                (When::Now, action) => engine.perform_at(action, device.instant(now)),
                (when, action) => engine.looper().queue(when, action),
            };
        }
        assert_replays(&engine, &device.audio);
    }
}

#[test]
fn a_run_in_which_the_game_races_the_audio_thread_replays_bit_for_bit() {
    let (engine, mut renderer) = logging_engine();
    let playing = AtomicBool::new(true);
    let live = std::thread::scope(|scope| {
        let audio_thread = scope.spawn(|| {
            let mut audio = vec![];
            while playing.load(Ordering::Relaxed) {
                audio.extend(loopwood_tests::render(&mut renderer, 300));
                std::thread::yield_now();
            }
            audio
        });
        let mut random = Random(9);
        for step in 0..1500 {
            while engine.stats().frames.0 < step * 400 {
                std::thread::yield_now();
            }
            let (when, action) = whim(&mut random);
            let _ = engine.looper().queue(when, action);
        }
        let last = engine.stats().frames.0;
        while engine.stats().frames.0 < last + 1000 {
            std::thread::yield_now();
        }
        playing.store(false, Ordering::Relaxed);
        audio_thread.join().unwrap()
    });
    assert_replays(&engine, &live);
}
