//! A headset that goes to sleep. Android freezes the process while the clock runs on, and the
//! stream may be gone when the process wakes. Here SIGSTOP freezes the process.

use std::{process::Command, time::Instant};

use loop_audio::{Bars, Config, Engine, Preset, RecordState, When};

use crate::{
    jack::Jack, let_pass, open_on, pipewire::PipeWire, playing, process::Process, pulse::Pulse,
    wait_for,
};

const SLEEP_SECONDS: f64 = 4.0;

/// Freezes this process, sends a signal to the server meanwhile, and returns after waking.
fn sleep_and_wake(server: &Process, signal: &str) {
    let (own, server) = (std::process::id(), server.0.id());
    let script = format!(
        "kill -STOP {own}; kill -{signal} {server}; sleep {SLEEP_SECONDS}; kill -CONT {own}"
    );
    assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
}

/// Records strokes before a sleep, on waking and after `restore` has brought the server back.
/// Each must be recorded where the loop was when it was struck.
fn record_through_a_sleep(host: &str, server: &Process, signal: &str, restore: impl FnOnce()) {
    let (engine, renderer) = Engine::new(Config::default()).unwrap();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    let looper = engine.looper();
    looper.set_bars(&looper.section(), Bars::new(32).unwrap()).unwrap();
    // The take begins on frame 0, so the output's seconds are the loop's.
    let take = looper.record(When::Now).unwrap();
    let output = open_on(host, renderer);

    let rendered = || engine.stats().frames.0 as f64 / 48_000.0;
    let mut spans = vec![];
    let mut strike_thrice = || {
        for _ in 0..3 {
            let earliest = rendered() - engine.stats().latency.as_secs_f64();
            kit.strike_at("snare", 0.5, Instant::now()).unwrap();
            spans.push(earliest - 0.15..rendered() + 0.15);
            let_pass(&engine, 0.2);
        }
    };
    let_pass(&engine, 0.5);
    strike_thrice();
    let asleep = rendered();
    sleep_and_wake(server, signal);
    strike_thrice();
    assert!(rendered() - asleep < SLEEP_SECONDS - 1.0, "the loop has caught up on the sleep");
    restore();
    wait_for("sound", || playing(&output).is_some());
    strike_thrice();

    assert_eq!(looper.record_state(), RecordState::Recording(take));
    looper.stop();
    let_pass(&engine, 0.1);
    let song = looper.song();
    let notes = song.recording(take).unwrap().notes();
    let times: Vec<_> = notes.iter().map(|note| song.tempo.seconds_in(note.at)).collect();
    let is_in_place = times.iter().zip(&spans).all(|(time, span)| span.contains(time));
    assert!(times.len() == 9 && is_in_place, "{times:.2?} for {spans:.2?}");
}

#[test]
fn a_take_survives_a_sleep_that_its_stream_survives() {
    let pulse = Pulse::start(48_000);
    record_through_a_sleep("pulseaudio", &pulse.0, "CONT", || ());
    let pipewire = PipeWire::start(48_000);
    record_through_a_sleep("pipewire", &pipewire.server, "CONT", || ());
}

#[test]
fn a_take_survives_a_sleep_that_disconnects_its_stream() {
    let (pulse, mut restarted) = (Pulse::start(48_000), None);
    let restart = || restarted = Some(Pulse::start(48_000));
    record_through_a_sleep("pulseaudio", &pulse.0, "KILL", restart);
}

#[test]
fn a_take_survives_a_sleep_from_which_its_server_wakes_later() {
    let jack = Jack::start(48_000, 256);
    record_through_a_sleep("jack", &jack.0, "STOP", || jack.0.signal("CONT"));
}
