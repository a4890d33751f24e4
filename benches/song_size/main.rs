//! Shows that the cost of rendering depends on the notes that sound, not on how many are stored.
//!
//! Every song repeats the same bar, so all have the same density of notes.

use std::{error::Error, time::Duration};

use cpu_time::ThreadTime;
use loop_audio::{
    Bars, Bpm, Config, Cycle, Engine, Events, InstrumentId, Key, Meter, Note, NoteEvent, NoteKind,
    Preset, Recording, RecordingId, Renderer, Song, SongFile, Ticks, Velocity,
};

const STORED_NOTES: [u32; 4] = [1_000, 10_000, 100_000, 1_000_000];
const RECORDINGS: u32 = 10;
const NOTES_PER_BAR: u32 = 100;
const ROUNDS: u32 = 40;
/// One bar at 120 BPM and 48 kHz.
const ROUND_FRAMES: usize = 96_000;
const CALLBACK_FRAMES: usize = 128;

struct Player {
    renderer: Renderer,
    notes: Events<NoteEvent>,
    best: Duration,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut players = STORED_NOTES.into_iter().map(player).collect::<Result<Vec<_>, _>>()?;
    let mut buffer = [0.0; 2 * CALLBACK_FRAMES];
    for round in 0..=ROUNDS {
        for player in &mut players {
            let start = ThreadTime::now();
            (0..ROUND_FRAMES / CALLBACK_FRAMES).for_each(|_| player.renderer.render(&mut buffer));
            // Skip the first bar, which is cheaper because no notes ring on into it.
            if round > 0 {
                player.best = player.best.min(start.elapsed());
            }
            let started = player.notes.drain().filter(NoteEvent::is_start).count();
            assert_eq!(started, NOTES_PER_BAR as usize);
        }
    }
    println!("| Notes stored | ns a frame | Ratio |\n|---|---|---|");
    for (stored, player) in STORED_NOTES.iter().zip(&players) {
        let cost = player.best.as_nanos() as f64 / ROUND_FRAMES as f64;
        println!("| {stored} | {cost:.2} | {:.2} |", player.best.div_duration_f64(players[0].best));
    }
    Ok(())
}

fn player(stored: u32) -> Result<Player, Box<dyn Error>> {
    let cycle = Cycle { meter: Meter::default(), bars: Bars::new(stored / NOTES_PER_BAR)? };
    let mut song = Song::new(Bpm::default(), "main", cycle);
    let velocity = Velocity::new(0.3)?;
    for recording in 0..RECORDINGS {
        let key = Key::new(48 + recording as u8)?;
        let note = |index: u32| {
            let at = Ticks::from_quarters(f64::from(index) * 4.0 / f64::from(NOTES_PER_BAR));
            let kind = NoteKind::Sustained(Ticks::from_quarters(0.1));
            Note::new(at, InstrumentId(0), key, velocity, kind)
        };
        let notes = (recording..stored).step_by(RECORDINGS as usize).map(note).collect();
        song.add_recording("main", Recording::new(RecordingId(recording + 1), notes, None))?;
    }

    let (engine, renderer) = Engine::new(Config::default())?;
    engine.looper().open(SongFile::new(song, &[("keys", Preset::builtin("triangle")?)])?)?;
    engine.looper().seek(0.5)?;
    engine.looper().play()?;
    Ok(Player { renderer, notes: engine.instrument("keys")?.events(), best: Duration::MAX })
}
