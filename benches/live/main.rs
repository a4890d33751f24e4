//! Plays 256 voices on a JACK server while four threads send commands. The run lasts ten minutes,
//! or the number of seconds given as an argument.

use std::{
    collections::VecDeque,
    thread,
    time::{Duration, Instant},
};

use loop_audio::{Bpm, Config, Engine, Instrument, Output, OutputConfig, OutputState, Preset};

const THREADS: usize = 4;
const KEYS_EACH: usize = 64;
const PAUSE: Duration = Duration::from_millis(20);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seconds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(600);
    let (engine, renderer) = Engine::new(Config::default())?;
    let keys = engine.add_instrument(Preset::builtin("triangle")?)?;
    let config = OutputConfig { host: Some("JACK".into()), buffer: Some(128), device: None };
    let output = Output::open_with(renderer, &config)?;
    if let OutputState::Silent(why) = output.state() {
        return Err(why.into());
    }
    engine.looper().set_metronome(true)?;
    engine.looper().play()?;

    let end = Instant::now() + Duration::from_secs(seconds);
    let (mut voices, mut loads) = (vec![], vec![]);
    let commands: usize = thread::scope(|scope| {
        let players = [(); THREADS].map(|()| scope.spawn(|| play(&engine, &keys, end)));
        thread::sleep(Duration::from_secs(1));
        while Instant::now() + PAUSE < end {
            voices.push(engine.stats().voices);
            loads.push(engine.stats().load);
            thread::sleep(PAUSE);
        }
        players.into_iter().filter_map(|player| player.join().ok()).sum()
    });

    let stats = engine.stats();
    let (fewest, most) = (voices.iter().min().unwrap_or(&0), voices.iter().max().unwrap_or(&0));
    println!("{} for {seconds} s, latency {:.1?}", output.state(), stats.latency);
    println!("{fewest} to {most} voices, {commands} commands, {} dropped", stats.dropped_commands);
    println!("mean load {:.1}%", 100.0 * loads.iter().sum::<f32>() / loads.len() as f32);
    println!("worst callback {:.2?}, {} late", stats.worst_callback, stats.late_callbacks);
    Ok(())
}

/// Holds [`KEYS_EACH`] keys until `end`, and keeps replacing the oldest key and changing the tempo.
/// Returns the number of commands sent.
fn play(engine: &Engine, keys: &Instrument, end: Instant) -> usize {
    let (mut held, mut commands) = (VecDeque::new(), 0);
    while Instant::now() < end {
        while held.len() <= KEYS_EACH {
            held.extend(keys.press(fastrand::u8(36..84), 0.1).ok());
            commands += 1;
        }
        held.pop_front();
        let tempo = Bpm::new(90.0 + 60.0 * fastrand::f64()).expect("a tempo in range");
        let _ = engine.looper().set_tempo(tempo);
        commands += 2;
        thread::sleep(PAUSE);
    }
    commands
}
