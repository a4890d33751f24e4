//! A game's frame loop: a scripted player drums for a bar, and the game draws each note as it is
//! heard, live and then from the loop. With no sound card it runs on a silent clock.
//!
//! `cargo run --example game_loop`

use std::{
    thread,
    time::{Duration, Instant},
};

use loop_audio::{Bars, Config, Engine, Output, Preset, When};

const GAME_FRAME: Duration = Duration::from_millis(11);
/// The simulated input: each stroke's time in milliseconds from the start, and its drum.
const STROKES: [(u64, &str); 4] = [(250, "kick"), (750, "snare"), (1250, "kick"), (1500, "clap")];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (engine, renderer) = Engine::new(Config::default())?;
    let _output = Output::open(renderer)?; // The sound stops when this is dropped.
    let kit = engine.add_instrument(Preset::builtin("kit")?)?;
    let mut notes = kit.events();

    let looper = engine.looper();
    looper.set_bars("main", Bars::new(1)?)?; // Two seconds, at the default tempo.
    looper.record(When::NextCycle)?;

    let start = Instant::now();
    let strokes = STROKES.map(|(millis, drum)| (start + Duration::from_millis(millis), drum));
    let mut strokes = strokes.into_iter().peekable();
    let (mut live, mut replayed) = (vec![], vec![]);
    while replayed.len() < 2 * STROKES.len() {
        assert!(start.elapsed() < Duration::from_secs(30), "the loop should have come round twice");
        // Strokes happen between frames. Passing a stroke's time records it when it was played.
        while let Some((time, drum)) = strokes.next_if(|(time, _)| *time <= Instant::now()) {
            kit.strike_at(drum, 0.8, time)?;
        }
        // Unlike `drain`, this holds each event back until its sound reaches the player.
        for note in notes.drain_heard().filter(|note| note.is_start()) {
            let (player, keys) = match note.recording {
                Some(_) => ("loop", &mut replayed),
                None => ("live", &mut live),
            };
            keys.push(note.key);
            let progress = "#".repeat((looper.t() * 32.0) as usize);
            println!("[{progress:32}] {player}: key {}", note.key.get());
        }
        thread::sleep(GAME_FRAME);
    }
    assert_eq!(replayed[..2 * STROKES.len()], live.repeat(2), "each cycle should repeat the bar");
    Ok(())
}
