//! Shows that the cost of rendering depends on the notes that sound, not on how many are stored,
//! and times the edit of one note.
//!
//! Every song repeats the same bar, so all have the same density of notes.

use std::{
    error::Error,
    time::{Duration, Instant},
};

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
    engine: Engine,
    renderer: Renderer,
    notes: Events<NoteEvent>,
    best: Duration,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut players =
        STORED_NOTES.into_iter().map(|it| player(it, RECORDINGS)).collect::<Result<Vec<_>, _>>()?;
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
            assert!(round == 0 || started == NOTES_PER_BAR as usize);
        }
    }
    println!("| Notes stored | ns a frame | Ratio |\n|---|---|---|");
    for (stored, player) in STORED_NOTES.iter().zip(&players) {
        let cost = player.best.as_nanos() as f64 / ROUND_FRAMES as f64;
        println!("| {stored} | {cost:.2} | {:.2} |", player.best.div_duration_f64(players[0].best));
    }
    println!("\n| Recordings that hold 100,000 notes | Moving one note |\n|---|---|");
    for recordings in [1, 10, 100, 1000] {
        println!("| {recordings} | {:.1} µs |", edit_cost(recordings)?.as_secs_f64() * 1e6);
    }
    Ok(())
}

/// Returns the median time of moving one note while the song plays, with a callback between edits.
fn edit_cost(recordings: u32) -> Result<Duration, Box<dyn Error>> {
    let Player { engine, mut renderer, .. } = player(100_000, recordings)?;
    let (looper, mut times) = (engine.looper(), vec![]);
    let song = looper.song();
    let notes = song.recordings().flat_map(|it| it.notes().iter().map(|note| (it.id, *note)));
    for (recording, note) in notes.step_by(97) {
        let start = Instant::now();
        looper.move_note(recording, note.id(), (note.at.quarters() + 1234.5) % 4000.0)?;
        times.push(start.elapsed());
        renderer.render(&mut [0.0; 2 * CALLBACK_FRAMES]);
    }
    times.sort();
    Ok(times[times.len() / 2])
}

fn player(stored: u32, recordings: u32) -> Result<Player, Box<dyn Error>> {
    let cycle = Cycle { meter: Meter::default(), bars: Bars::new(stored / NOTES_PER_BAR)? };
    let mut song = Song::new(Bpm::default(), "main", cycle);
    let velocity = Velocity::new(0.3)?;
    for recording in 0..recordings {
        let key = Key::new(48 + (recording % 24) as u8)?;
        let note = |index: u32| {
            let at = Ticks::from_quarters(f64::from(index) * 4.0 / f64::from(NOTES_PER_BAR));
            let kind = NoteKind::Sustained(Ticks::from_quarters(0.1));
            Note::new(at, InstrumentId(0), key, velocity, kind)
        };
        let notes = (recording..stored).step_by(recordings as usize).map(note).collect();
        song.add_recording("main", Recording::new(RecordingId(recording + 1), notes, None))?;
    }

    let (engine, renderer) = Engine::new(Config::default())?;
    engine.looper().open(SongFile::new(song, &[("keys", Preset::builtin("triangle")?)])?)?;
    engine.looper().seek(0.5)?;
    engine.looper().play()?;
    Ok(Player { renderer, notes: engine.instrument("keys")?.events(), best: Duration::MAX, engine })
}
