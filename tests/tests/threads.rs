//! Four threads command one engine while it renders. `scripts/test-sanitizers` runs this under
//! ThreadSanitizer and RealtimeSanitizer.

use std::{
    hint::black_box,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
    time::{Duration, Instant},
};

use loop_audio::{Bank, Bpm, Bus, Config, Engine, Error, Instrument, Preset, Renderer, When};
use loopwood_tests::sine;
use rtsan_standalone::nonblocking;

const ROUNDS: usize = 300;

#[nonblocking]
fn callback(renderer: &mut Renderer, out: &mut [f32]) {
    renderer.render_timed(out, Instant::now(), Duration::from_millis(5));
}

/// Writes and loads a preset whose sample is long enough to stream.
fn streaming_preset(folder: &tempfile::TempDir) -> Preset {
    let sample_format = hound::SampleFormat::Float;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 32, sample_format };
    let mut wav = hound::WavWriter::create(folder.path().join("long.wav"), spec).unwrap();
    sine(440.0, 0.2, 8000, 25 * 8000)
        .into_iter()
        .for_each(|frame| wav.write_sample(frame).unwrap());
    wav.finalize().unwrap();
    let path = folder.path().join("long.ron");
    std::fs::write(&path, r#"(version: 1, sounds: [(name: "kick", file: "long.wav")])"#).unwrap();
    Preset::load(path).unwrap()
}

/// Sends one round of commands for the thread with the number `job`.
fn command(job: usize, round: usize, engine: &Engine, band: &[Instrument; 2]) -> Result<(), Error> {
    let ([keys, drum], looper, x) = (band, engine.looper(), round as f32 / 10.0);
    match job {
        0 => {
            let held = keys.press(48 + (round % 24) as u8, 0.5)?;
            keys.set_pedal(round.is_multiple_of(4))?;
            held.release();
            drum.strike("kick", 0.2)
        }
        1 => {
            looper.set_tempo(Bpm::new(300.0 + f64::from(x))?)?;
            match round % 20 {
                0 => looper.record(When::Now).map(drop),
                10 => looper.finish_take(),
                15 => looper.undo(),
                _ => keys.set_preset(keys.preset()),
            }
        }
        2 => {
            let emitter = engine.add_emitter([x, 0.0, 1.0])?;
            engine.listener().set_headphones(round % 50 < 25)?;
            engine.listener().move_to([0.0, 0.0, x], [0.0, 0.0, 0.0, 1.0])?;
            engine.scene().cue("hit")?.at(&emitter).play()?.stop()
        }
        _ => {
            engine.mixer().set_reverb(Bus::Instruments, x / 60.0)?;
            black_box((engine.stats(), looper.t(), engine.mixer().level(Bus::Master)));
            engine.scene().play("step", 0.5).map(drop)
        }
    }
}

#[test]
fn commands_from_four_threads_leave_every_note_released() {
    rtsan_standalone::ensure_initialized();
    let folder = tempfile::TempDir::new().unwrap();
    let config = Config { rate: 8000, voices: 16, ..Config::default() };
    let (engine, mut renderer) = Engine::new(config).unwrap();
    let presets = [Preset::builtin("triangle").unwrap(), streaming_preset(&folder)];
    let band = presets.map(|preset| engine.add_instrument(preset).unwrap());
    engine.load_bank(&Bank::builtin("forest").unwrap()).unwrap();
    let mut events = band[0].events();
    let callbacks = AtomicUsize::new(0);
    let wait_for_a_callback = || {
        let (seen, since) = (callbacks.load(Relaxed), Instant::now());
        while callbacks.load(Relaxed) == seen {
            assert!(since.elapsed() < Duration::from_secs(60), "the audio thread has stopped");
            thread::sleep(Duration::from_micros(200));
        }
    };

    let (mut starts, mut releases) = (0, 0);
    let mut count = || {
        events.drain().for_each(|it| *if it.is_start() { &mut starts } else { &mut releases } += 1)
    };
    let errors: Vec<_> = thread::scope(|scope| {
        // The audio thread runs until `running` is dropped, which also happens if this thread
        // panics.
        let running = Arc::new(());
        let (wanted, renderer, callbacks) = (Arc::downgrade(&running), &mut renderer, &callbacks);
        scope.spawn(move || {
            let mut out = [0.0; 256];
            while wanted.strong_count() > 0 {
                callback(renderer, &mut out);
                callbacks.fetch_add(1, Relaxed);
                thread::sleep(Duration::from_micros(500));
            }
        });
        let (engine, band) = (&engine, &band);
        let players = [0, 1, 2, 3].map(|job| {
            let round = move |round| {
                wait_for_a_callback();
                command(job, round, engine, band).err()
            };
            scope.spawn(move || (0..ROUNDS).filter_map(round).collect::<Vec<_>>())
        });
        while players.iter().any(|player| !player.is_finished()) {
            wait_for_a_callback();
            count();
        }
        engine.looper().stop();
        band[0].release_all();
        (0..50).for_each(|_| wait_for_a_callback());
        drop(running);
        players.into_iter().flat_map(|player| player.join().unwrap()).collect()
    });
    count();

    // Voices may hold replaced presets for longer than these calls wait.
    let is_busy = |error: &Error| matches!(error, Error::QueueFull | Error::TooMany { .. });
    assert!(errors.iter().all(is_busy) && errors.len() < ROUNDS, "{errors:?}");
    assert!(starts >= ROUNDS && starts == releases, "{starts} starts, {releases} releases");
    assert_eq!(engine.stats().notes, 0);
}
