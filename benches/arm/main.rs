//! Plays the sampler benchmark's workload for `scripts/bench-arm`, which counts its instructions.
//!
//! Each engine gets one line of output: its name, its pitches, and the number of frames that its
//! voices rendered between two marks. The plugin in `counter.rs` reports the count at each mark.
#![allow(dead_code, unused_imports, reason = "the sampler benchmark uses more of these modules")]

#[path = "../kira_backend.rs"]
mod kira_backend;
#[path = "../sampler/players/mod.rs"]
mod players;
#[path = "../sampler/workload.rs"]
mod workload;

use std::hint::black_box;

use loopwood_benches::Result;
use players::{Contender, KIRA, RUSTYSYNTH};
use workload::{CALLBACK, USUAL, VOICES, Workload};

const ENGINES: [&str; 4] = ["Loopwood", "oddio", RUSTYSYNTH, KIRA];
/// The callbacks before the first mark, in which the voices start.
const WARM_UP: usize = 32;
/// The callbacks between the two marks.
const COUNTED: usize = 128;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let contenders = players::contenders(scratch.path())?;
    for (pitches, semitones) in [("usual", USUAL), ("root", 0..=0)] {
        let workload = Workload::noise(VOICES, semitones);
        for name in ENGINES {
            play(contenders.iter().find(|it| it.name == name).ok_or(name)?, &workload)?;
            println!("played {name} {pitches} {}", COUNTED * CALLBACK * VOICES);
        }
    }
    Ok(())
}

fn play(contender: &Contender, workload: &Workload) -> Result<()> {
    let mut player = (contender.start)(workload)?;
    let mut out = [0.0; 2 * CALLBACK];
    for callbacks in [WARM_UP, COUNTED] {
        for _ in 0..callbacks {
            player.render(black_box(&mut out));
        }
        mark();
    }
    // An engine that played nothing would look very cheap.
    if out.iter().all(|it| it.abs() < 0.01) {
        return Err(format!("{} was silent", contender.name).into());
    }
    Ok(())
}

/// Makes the system call that the plugin watches for, which nothing else here makes.
fn mark() {
    #[cfg(unix)]
    black_box(std::os::unix::process::parent_id());
}
