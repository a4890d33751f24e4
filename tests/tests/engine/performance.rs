//! Logs live runs, and checks that rendering each log gives the same audio.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use loop_audio::{
    Action, Config, Engine, Offline, Preset, RecordingId, Script, ScriptRender, SongFile, TakePlan,
    When,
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

/// Returns a random action that a player might perform. The engine refuses some, and does not log
/// those.
fn random_action(random: &mut Random) -> (When, Action) {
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
    eprintln!("the log has {} bytes", dir.path().join("run.ron").metadata().unwrap().len());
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
            let _ = match random_action(&mut random) {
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
            let (when, action) = random_action(&mut random);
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

#[test]
fn emitters_that_are_removed_by_name_are_removed_in_the_replay() {
    let mut offline = Offline::new(Config { log_performance: true, ..Config::default() }).unwrap();
    let engine = offline.engine().clone();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    let mut live = vec![];
    for number in 0..1100 {
        let name: Arc<str> = number.to_string().into();
        engine.perform(Action::Emitter(name.clone(), [number as f32 / 500.0, 0.0, -1.0])).unwrap();
        engine.perform(Action::InstrumentEmitter("kit".into(), Some(name.clone()))).unwrap();
        kit.strike("snare", 0.8).and(engine.perform(Action::RemoveEmitter(name))).unwrap();
        live.extend(offline.render(0.002).unwrap());
    }
    assert_replays(&engine, &live);
}

/// Moves a head and ten emitters at 72 Hz, with a stroke in each second, and replays the log's file.
fn a_headset_replays(seconds: u32) {
    let config = Config { log_performance: true, rate: 8000, ..Config::default() };
    let mut offline = Offline::new(config).unwrap();
    let engine = offline.engine().clone();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    let emitters: Vec<_> = (0..10).map(|_| engine.add_emitter([0.0; 3]).unwrap()).collect();
    let (mut random, mut live) = (Random(3), vec![]);
    let mut near = |value: f32| value + 0.001 * random.fraction() as f32;
    for frame in 0..72 * seconds {
        let (sin, cos) = (frame as f32 / 100.0).sin_cos();
        engine.listener().move_to([near(0.0), near(1.6), near(0.0)], [0.0, sin, 0.0, cos]).unwrap();
        for (emitter, place) in emitters.iter().zip(1u8..) {
            emitter.move_to([near(sin), near(place.into()) / 5.0, near(cos)]).unwrap();
        }
        if frame % 72 == 0 {
            kit.set_emitter(Some(&emitters[frame as usize / 72 % 10])).unwrap();
            kit.strike("snare", 1.0).unwrap();
        }
        live.extend(offline.render(1.0 / 72.0).unwrap());
    }
    assert_eq!(engine.stats().unlogged_actions, 0);
    assert_replays(&engine, &live);
}

#[test]
fn a_log_with_more_poses_than_are_written_as_text_replays_bit_for_bit() {
    a_headset_replays(520);
}

#[test]
#[ignore = "writes a log of 82 MB"]
fn an_hour_in_a_headset_replays_bit_for_bit() {
    a_headset_replays(3600);
}

#[test]
fn damaged_poses_are_refused_with_their_line() {
    for packed in ["not base 64", "AAECAA=="] {
        let text = format!("(version: 1, steps: [\n(at: 0.0, do: Poses({packed:?}))])");
        let played =
            Script::parse(&text, "x.ron").and_then(|it| ScriptRender::new(it)?.into_audio());
        let error = played.unwrap_err().to_string();
        assert!(error.starts_with("x.ron:2:") && error.contains("packed poses"), "{error}");
    }
}

/// Saved logs hold this encoding, so it must never change.
#[test]
fn packed_poses_are_read_as_they_are_encoded() {
    let Ok(Action::Poses(run)) = r#"Poses("AQFhAgAAAAAAAADgPwABAAAAgD8AAABAAABAQA==")"#.parse()
    else {
        panic!("it should parse")
    };
    let [step] = &run.steps().unwrap()[..] else { panic!("it should hold one pose") };
    assert_eq!((step.at, step.sent), (0.5, None));
    assert!(matches!(&step.action, Action::Place(name, [1.0, 2.0, 3.0]) if &**name == "a"));
}
