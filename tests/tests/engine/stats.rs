//! The statistics on the engine's output, and the state that survives a change of sample rate.

use std::time::{Duration, Instant};

use loop_audio::{Action, Config, Engine, Error, Preset, Script, ScriptPlayer, SongFile, Step};
use loopwood_tests::{Tone, render};

#[test]
fn a_callback_is_late_once_the_device_has_played_all_it_had() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let start = Instant::now();
    // Each callback is 10 seconds long, with 20 of latency, so that real time is too short to
    // matter.
    let mut buffer = vec![0.0; 2 * 480_000];
    for (second, late) in [(0, 0), (10, 0), (35, 0), (66, 1), (76, 1)] {
        let now = start + Duration::from_secs(second);
        renderer.render_timed(&mut buffer, now, Duration::from_secs(20));
        assert_eq!(engine.stats().late_callbacks, late, "at {second} s");
    }
    let stats = engine.stats();
    assert!(stats.load > 0.0 && stats.load <= stats.worst_callback.as_secs_f32() / 9.99);
}

#[test]
fn refused_calls_are_counted() {
    let (engine, _renderer) = Engine::new(Config { commands: 512, ..Config::default() }).unwrap();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    assert!(kit.strike("no such drum", 0.5).is_err());
    let refused = (0..600).filter(|_| kit.strike("kick", 0.5) == Err(Error::QueueFull)).count();
    assert!(refused >= 88);
    assert_eq!(engine.stats().dropped_commands, refused as u64);
    let soundtrack = engine.scene().play_soundtrack(SongFile::demo().unwrap());
    assert_eq!(soundtrack, Err(Error::QueueFull));
    assert_eq!(engine.stats().dropped_commands, refused as u64 + 1);
}

#[test]
fn a_held_key_keeps_its_pitch_and_level_at_another_rate() {
    for (note, hertz) in [("A4", 440.0), ("A6", 1760.0)] {
        let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
        let keys = engine.add_instrument(Preset::builtin("triangle").unwrap()).unwrap();
        let held = keys.press(note, 0.5).unwrap();
        render(&mut renderer, 96_001);
        let levels = [48_000, 22_050, 96_000].map(|rate| {
            renderer.set_rate(rate).unwrap();
            let audio = render(&mut renderer, rate as usize / 4);
            let left: Vec<_> = audio.into_iter().step_by(2).skip(64).collect();
            let tone = Tone::measure(&left, hertz, rate);
            assert!(tone.purity_db > 15.0, "{note} at {rate} Hz: {tone:?}");
            tone.level
        });
        assert!(levels.iter().all(|level| (level / levels[0] - 1.0).abs() < 0.01), "{levels:?}");
        held.release();
        render(&mut renderer, 96_000);
        assert_eq!(engine.stats().voices, 0);
    }
}

#[test]
fn a_scripts_steps_and_their_log_keep_their_seconds_when_the_rate_changes() {
    let config = Config { log_performance: true, ..Config::default() };
    let (engine, mut renderer) = Engine::new(config).unwrap();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    let mut events = kit.events();
    let velocity = loop_audio::Velocity::new(0.5).unwrap();
    let kick = Action::Strike("kit".into(), loop_audio::Key::new(36).unwrap().into(), velocity);
    let steps = [0.5, 1.5, 3.0].map(|at| Step::new(at, kick.clone())).into();
    let script = Script { config, steps, end: Some(4.0), cycles: None };
    let mut player = ScriptPlayer::new(script, &engine).unwrap();

    // When the rate changes, the second step is already queued and the third is not.
    player.update(Duration::from_secs(2)).unwrap();
    render(&mut renderer, 48_000);
    renderer.set_rate(32_000).unwrap();
    player.update(Duration::from_millis(2500)).unwrap();
    render(&mut renderer, 96_000);

    let starts = events.drain().filter(|note| note.is_start()).map(|note| note.frame.0);
    assert_eq!(starts.collect::<Vec<_>>(), [24_000, 64_000, 112_000]);
    let log = engine.performance().unwrap();
    assert_eq!(log.steps[1..].iter().map(|step| step.at).collect::<Vec<_>>(), [0.5, 1.5, 3.0]);
}
