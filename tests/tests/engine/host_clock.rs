//! An engine that is given the game's own clock never needs the system clock.

use std::{
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use assert_no_alloc::assert_no_alloc;
use loop_audio::{ClockSource, Config, Engine, HostTime, Preset, SystemClock, When};

/// The game clock's first time. It is far from the system clock's times, so a test fails if the
/// engine reads the system clock by mistake.
const START: HostTime = HostTime(-7_000_000_000_000_000);
const CALLBACK: Duration = Duration::from_millis(20);
const LATENCY: Duration = Duration::from_millis(100);

struct GameClock(AtomicI64);

impl ClockSource for GameClock {
    fn now(&self) -> HostTime {
        HostTime(self.0.load(Relaxed))
    }
}

#[test]
fn notes_are_recorded_and_events_are_timed_by_the_games_clock() {
    let clock = Arc::new(GameClock(START.0.into()));
    let (engine, mut renderer) = Engine::with_clock(Config::default(), clock.clone()).unwrap();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    let (looper, mut notes) = (engine.looper(), kit.events());
    looper.record(When::Now).unwrap();

    let mut audio = [0.0; 2 * 960];
    for callback in 0..250 {
        clock.0.store((START + CALLBACK * callback).0, Relaxed);
        assert_no_alloc(|| renderer.render_timed(&mut audio, clock.now(), LATENCY));
        match callback {
            // At 0.6 s the player hears beat 1. A call with no timestamp reads the clock itself.
            30 => kit.strike("kick", 1.0).unwrap(),
            // This stroke was made at 1.1 s, as the player heard beat 2.
            57 => kit.strike_at("snare", 1.0, START + Duration::from_millis(1100)).unwrap(),
            _ => {}
        }
    }

    let song = looper.song();
    let recorded = song.recordings().flat_map(|recording| recording.notes());
    assert_eq!(recorded.map(|note| note.at.quarters()).collect::<Vec<_>>(), [1.0, 2.0]);
    // The last callback began at 4.98 s, and the cycle is four seconds long.
    assert!((looper.t() - 0.88 / 4.0).abs() < 1e-6, "{}", looper.t());
    let replayed = notes.drain().find(|note| note.recording.is_some()).unwrap();
    let heard = replayed.host_time.unwrap().seconds_since(START);
    assert!((heard - 4.6).abs() < 1e-6, "{heard}");
    assert_eq!(replayed.heard_at, None);
    // No time passes on this clock within a callback.
    assert_eq!(engine.stats().worst_callback, Duration::ZERO);
}

/// Records a take, and returns the beats of its notes. `callbacks` gives the time and the latency of
/// each callback. A drum is struck after each callback for which `stroke_after` gives a time.
fn record_with(
    callbacks: impl Iterator<Item = (HostTime, Duration)>,
    stroke_after: impl Fn(usize) -> Option<HostTime>,
) -> Vec<f64> {
    let clock = Arc::new(GameClock(START.0.into()));
    let (engine, mut renderer) = Engine::with_clock(Config::default(), clock.clone()).unwrap();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    engine.looper().record(When::Now).unwrap();
    for (callback, (time, latency)) in callbacks.enumerate() {
        clock.0.store(time.0, Relaxed);
        assert_no_alloc(|| renderer.render_timed(&mut [0.0; 2 * 960], time, latency));
        if let Some(time) = stroke_after(callback) {
            clock.0.store(time.0, Relaxed);
            kit.strike_at("kick", 1.0, time).unwrap();
        }
    }
    let song = engine.looper().song();
    let notes = song.recordings().flat_map(|recording| recording.notes());
    notes.map(|note| (note.at.quarters() * 1e3).round() / 1e3).collect()
}

#[test]
fn notes_are_recorded_in_place_straight_after_a_sleep() {
    // The process sleeps for ten minutes before callback 55, while the clock runs on.
    let time_of = |callback: usize| {
        START + CALLBACK * callback as u32 + Duration::from_secs(600) * u32::from(callback >= 55)
    };
    let callbacks = (0..250).map(|callback| (time_of(callback), LATENCY));
    let beats = record_with(callbacks, |callback| match callback {
        30 | 80 | 105 => Some(time_of(callback)),
        // The game wakes before the audio thread does.
        54 => Some(time_of(55)),
        _ => None,
    });
    assert_eq!(beats, [1.0, 2.0, 3.0, 4.0]);
}

#[test]
fn callbacks_that_do_not_know_their_latency_yet_misplace_no_note() {
    let latency_of = |callback| if callback < 10 { Duration::from_nanos(50) } else { LATENCY };
    let callbacks = (0..250).map(|callback| (START + CALLBACK * callback, latency_of(callback)));
    let beats = record_with(callbacks, |callback| (callback == 30).then(|| START + CALLBACK * 30));
    assert_eq!(beats, [1.0]);
}

#[test]
fn an_instant_converts_to_the_system_clocks_time_and_back() {
    let (now, hour) = (Instant::now(), Duration::from_secs(3600));
    for instant in [now, now + hour, now - Duration::from_secs(1)] {
        assert_eq!(SystemClock.instant_at(instant.into()), Some(instant));
    }
    assert_eq!(HostTime::from(now + hour).duration_since(now.into()), hour);
}

#[test]
fn extreme_times_cause_no_overflow() {
    let (engine, mut renderer) = Engine::new(Config::default()).unwrap();
    let kit = engine.add_instrument(Preset::builtin("kit").unwrap()).unwrap();
    let (looper, mut events) = (engine.looper(), engine.events());
    looper.record(When::Now).unwrap();
    let extremes = [i64::MIN, 0, i64::MAX].map(HostTime);
    for (callback, call) in extremes.iter().flat_map(|&a| extremes.map(|b| (a, b))) {
        let mut audio = [0.0; 512];
        renderer.render_timed(&mut audio, callback, Duration::MAX);
        kit.strike_at("kick", 1.0, call).unwrap();
        assert!((0.0..=1.0).contains(&looper.t_at(call)));
        events.drain_heard_by(call).for_each(drop);
        looper.upcoming_at(call, CALLBACK);
        assert!(audio.iter().all(|sample| sample.is_finite()));
    }
}
