//! Shows how long each call keeps other threads waiting, on a song of 512 recordings. Also shows
//! that the cost of playback depends on the number of notes, not on how many recordings hold them.

mod calls;
mod session;

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    thread,
    time::{Duration, Instant},
};

use cpu_time::ThreadTime;
use loop_audio::When;
use loopwood_benches::Result;

use self::{
    calls::{CALLS, Call},
    session::Session,
};

const RECORDINGS: u32 = 512;
const NOTES_EACH: [u32; 2] = [16, 256];
const ROUNDS: usize = 9;

fn main() -> Result<()> {
    println!("| Call | Longest wait, 16 notes each | 256 notes each |\n|---|---|---|");
    for call in &CALLS {
        let waits = NOTES_EACH.map(|notes| median(|| longest_wait(call, notes)));
        let [few, many] = waits;
        println!("| {} | {:.2} ms | {:.2} ms |", call.name, few?, many?);
    }

    println!(
        "\n| Recordings that hold 8,192 notes | `upcoming`, 4 s | Rendering a cycle |\n|---|---|---|"
    );
    for recordings in [1, 64, 512] {
        let mut session = Session::new(recordings, 8192 / recordings)?;
        let upcoming =
            median(|| Ok(cpu_time(|| drop(session.looper.upcoming(Duration::from_secs(4))))))?;
        let cycle = median(|| Ok(cpu_time(|| session.play(4.0))))?;
        println!("| {recordings} | {upcoming:.1} ms | {cycle:.0} ms |");
    }

    println!("\n| Pedalled notes in a take | The callback that lifts the pedal |\n|---|---|");
    for notes in [1000, 2000, 4000] {
        println!("| {notes} | {:.2} ms |", median(|| lift_pedal(notes))?);
    }
    Ok(())
}

/// Makes the call while another thread takes the engine's lock over and over, and returns the
/// longest that the other thread had to wait.
fn longest_wait(call: &Call, notes_each: u32) -> Result<Duration> {
    let mut session = Session::new(RECORDINGS, notes_each)?;
    session.play(0.01);
    (call.before)(&mut session)?;
    let (keys, locks, is_done) = (session.keys.clone(), AtomicU64::new(0), AtomicBool::new(false));
    let has_begun = AtomicBool::new(false);
    thread::scope(|scope| {
        let waiter = scope.spawn(|| {
            let mut longest = Duration::ZERO;
            while !is_done.load(Ordering::Relaxed) {
                let (is_timed, asked) = (has_begun.load(Ordering::Relaxed), Instant::now());
                // This takes the lock and does nothing else.
                keys.id();
                longest = longest.max(if is_timed { asked.elapsed() } else { Duration::ZERO });
                locks.fetch_add(1, Ordering::Relaxed);
            }
            longest
        });
        // Both threads stay busy for a while, so that the system gives each a core of its own.
        // Otherwise the wait would be for the core, and not for the lock.
        let spin_for = |more| {
            let until = locks.load(Ordering::Relaxed) + more;
            while locks.load(Ordering::Relaxed) < until {
                std::hint::spin_loop();
            }
        };
        spin_for(200_000);
        has_begun.store(true, Ordering::Relaxed);
        spin_for(2);
        let outcome = (call.run)(&mut session);
        is_done.store(true, Ordering::Relaxed);
        outcome?;
        waiter.join().map_err(|_| "the waiting thread panicked".into())
    })
}

fn lift_pedal(notes: u32) -> Result<Duration> {
    let mut session = Session::new(1, 1)?;
    session.looper.record(When::Now)?;
    session.keys.set_pedal(true)?;
    let press = |number: u32| session.keys.press(24 + (number % 72) as u8, 0.1);
    let held = (0..notes).map(press).collect::<std::result::Result<Vec<_>, _>>()?;
    session.play(0.05);
    drop(held);
    session.play(0.05);
    session.keys.set_pedal(false)?;
    Ok(cpu_time(|| session.callback()))
}

fn cpu_time(work: impl FnOnce()) -> Duration {
    let start = ThreadTime::now();
    work();
    start.elapsed()
}

/// Returns the median of [`ROUNDS`] measurements, in milliseconds.
fn median(mut measure: impl FnMut() -> Result<Duration>) -> Result<f64> {
    let mut times = (0..ROUNDS).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    times.sort();
    Ok(times[ROUNDS / 2].as_secs_f64() * 1e3)
}
