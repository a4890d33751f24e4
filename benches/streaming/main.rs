//! Loads a big sample library and holds notes on it in real time, in Loopwood and in kira.
//!
//! Each row runs in its own process, so that its memory figure includes no other row's.

#[path = "../kira_backend.rs"]
mod kira_backend;
mod library;
mod players;

use std::{
    env,
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use cpu_time::ProcessTime;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RATE: u32 = 48_000;
const CALLBACK: usize = 128;
const CALLBACKS_A_SECOND: usize = RATE as usize / CALLBACK;
const SECONDS: usize = 10;
/// Notes start in chords of this many, a quarter of a second apart.
const CHORD: usize = 64;
const ROW_VARIABLE: &str = "LOOPWOOD_STREAMING_ROW";

/// The rows of the table: the engine, the number of files and the number of held notes.
const ROWS: [(&str, usize, usize); 5] = [
    ("Loopwood", 180, 64),
    ("kira, static", 180, 64),
    ("kira, streaming", 180, 64),
    ("Loopwood", 1800, 64),
    ("Loopwood", 1800, 400),
];

fn main() -> Result<()> {
    if let Ok(row) = env::var(ROW_VARIABLE) {
        return measure(*ROWS.get(row.parse::<usize>()?).ok_or("there is no such row")?);
    }
    ROWS.iter().try_for_each(|&(_, files, _)| library::generate(files))?;
    println!(
        "| Engine | Files | Notes | Load | Load, CPU | Memory | A press | Playing | Late reads |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    for (index, row) in ROWS.iter().enumerate() {
        if !Command::new(env::current_exe()?)
            .env(ROW_VARIABLE, index.to_string())
            .status()?
            .success()
        {
            return Err(format!("{row:?} failed").into());
        }
    }
    Ok(())
}

fn measure((name, files, notes): (&str, usize, usize)) -> Result<()> {
    let (start, cpu) = (Instant::now(), ProcessTime::now());
    let mut player = players::load(name, files)?;
    let (load, load_cpu) = (start.elapsed().as_secs_f64(), cpu.elapsed().as_secs_f64());

    let (mut out, mut memory, mut pressing) = ([0.0; 2 * CALLBACK], 0, Duration::ZERO);
    let mut unpressed = (0..notes).map(|note| note * files / notes);
    let (mut due, cpu) = (Instant::now(), ProcessTime::now());
    for callback in 0..SECONDS * CALLBACKS_A_SECOND {
        if callback % (CALLBACKS_A_SECOND / 4) == 0 {
            let start = Instant::now();
            unpressed.by_ref().take(CHORD).try_for_each(|file| player.press(file))?;
            pressing += start.elapsed();
            // A game would press on another thread, so the callbacks need not make up the time.
            due += start.elapsed();
            memory =
                memory.max(memory_stats::memory_stats().ok_or("no memory figure")?.physical_mem);
        }
        player.render(&mut out);
        due += Duration::from_secs(1) / CALLBACKS_A_SECOND as u32;
        sleep(due.saturating_duration_since(Instant::now()));
    }
    let share = 100.0 * cpu.elapsed().as_secs_f64() / SECONDS as f64;

    let (press, megabytes) = (pressing.as_secs_f64() * 1e6 / notes as f64, memory / 1_000_000);
    let late = player.late_reads().map_or("not counted".into(), |count| count.to_string());
    println!(
        "| {name} | {files} | {notes} | {load:.2} s | {load_cpu:.2} s | {megabytes} MB \
         | {press:.1} µs | {share:.0}% | {late} |"
    );
    let faded = player.late_reads().unwrap_or(0) as usize;
    if player.voices() + faded < notes || out.iter().all(|&sample| sample == 0.0) {
        return Err(format!("only {} of the notes still sound", player.voices()).into());
    }
    Ok(())
}
