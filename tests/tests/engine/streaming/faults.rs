use std::sync::atomic::Ordering::SeqCst;

use loop_audio::{Action, Config, Engine, Offline, Script, ScriptRender, Step, Velocity};
use loopwood_tests::render;

use crate::streaming::{disk::Disk, key, peak};

/// The frequencies for each channel. Sines this slow change by under 0.0006 a frame, and these two
/// are never near zero together.
const SLOW: &[&[f64]] = &[&[20.0], &[13.0]];

#[track_caller]
fn assert_fades_after(audio: &[f32], least_seconds: f64) {
    let end = audio.iter().rposition(|&sample| sample != 0.0).unwrap() / 2;
    assert!((least_seconds..least_seconds + 0.6).contains(&(end as f64 / 48_000.0)), "{end}");
    assert!(peak(&audio[2 * (end - 300)..]) > 0.03, "there was no level to fade from");
    // A fade from 0.2 over 240 frames adds at most 0.0017.
    let steps: Vec<f32> = audio.windows(3).map(|it| it[2] - it[0]).collect();
    assert!(peak(&steps) < 0.0023, "{}", peak(&steps));
}

#[test]
fn a_late_read_fades_its_voice_and_is_counted() {
    let disk = Disk::new(SLOW);
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let keys = engine.add_instrument(disk.preset()).unwrap();
    let stall = disk.gate.write().unwrap();
    let _held = keys.press(key(60), 1.0).unwrap();
    let audio = render(&mut renderer, 3 * 48_000);
    drop(stall);
    assert_fades_after(&audio, 0.9);
    assert_eq!((engine.stats().late_reads, engine.stats().voices), (1, 0));
    assert_eq!(engine.stream_problem(), None);

    let _held = keys.press(key(60), 1.0).unwrap();
    let mut next = vec![0.0; 6 * 48_000];
    renderer.render_offline(&mut next).unwrap();
    assert!(peak(&next[5 * 48_000..]) > 0.1, "the next note plays on");
    assert_eq!(engine.stats().late_reads, 1);
}

#[test]
fn a_read_error_fades_its_voice_and_is_counted_and_named() {
    let disk = Disk::new(SLOW);
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let _held = engine.add_instrument(disk.preset()).unwrap().press(key(60), 1.0).unwrap();
    disk.damaged_from.store(3 * 8 * 44_100, SeqCst);
    let mut audio = vec![0.0; 10 * 48_000];
    let error = renderer.render_offline(&mut audio).unwrap_err();
    assert!(error.to_string().contains("long.wav"), "{error}");
    assert_fades_after(&audio, 2.7);
    assert_eq!(engine.stats().late_reads, 1);
    assert_eq!(engine.stream_problem().map(Into::into), Some(error));
}

#[test]
fn damage_fails_an_offline_render_only_once_it_is_reached() {
    let disk = Disk::new(SLOW);
    let mut offline = Offline::new(Config::default()).unwrap();
    let keys = offline.engine().add_instrument(disk.preset()).unwrap();
    disk.damaged_from.store(5 * 8 * 44_100, SeqCst);
    let _held = keys.press(key(60), 1.0).unwrap();
    offline.render(4.5).unwrap();
    assert!(offline.render(2.0).unwrap_err().to_string().contains("long.wav"));
}

#[test]
fn damage_fails_a_script() {
    let disk = Disk::new(SLOW);
    let strike = Action::Strike("long".into(), key(60).into(), Velocity::new(1.0).unwrap());
    let steps = [Action::Instrument("long".into(), disk.preset()), strike];
    let mut script = Script::parse("(version: 1, steps: [])", "empty.ron").unwrap();
    script.steps.extend(steps.map(|action| Step::new(0.0, action)));
    disk.damaged_from.store(5 * 8 * 44_100, SeqCst);
    let error = ScriptRender::new(script).unwrap().into_audio().map(drop).unwrap_err();
    assert!(error.to_string().contains("long.wav"), "{error}");
}

#[test]
fn a_read_that_failed_once_is_tried_again_although_the_note_keeps_repeating() {
    let disk = Disk::new(SLOW);
    let mut offline = Offline::new(Config::default()).unwrap();
    let keys = offline.engine().add_instrument(disk.preset()).unwrap();
    disk.damaged_from.store(2 * 8 * 44_100, SeqCst);
    let mut strike = || {
        keys.strike(key(60), 0.2).unwrap();
        offline.render(0.25).is_ok()
    };
    while strike() {}
    disk.damaged_from.store(usize::MAX, SeqCst);
    (0..2).for_each(|_| _ = strike());
    assert!((0..12).all(|_| strike()));
}
