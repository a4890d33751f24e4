//! Moving sources on headphones, beside OpenAL Soft. `docs/performance.md` has the method.

mod loopwood;
#[cfg(target_os = "linux")]
mod openal;
mod workload;

use std::hint::black_box;

use cpu_time::ThreadTime;
use loopwood_benches::Result;

use crate::{loopwood::Loopwood, workload::*};

const ROUNDS: u32 = 200;
const MOVES_A_ROUND: u32 = 8;

fn main() -> Result<()> {
    let mut players: Vec<(String, Box<dyn Player>)> = vec![];
    players.push(("Loopwood".into(), Box::new(Loopwood::new()?)));
    let scratch = tempfile::tempdir()?;
    match loopwood_benches::peers_prefix() {
        #[cfg(target_os = "linux")]
        Some(prefix) => {
            for mode in ["ambi3", "full"] {
                let peer = openal::Binaural::new(&prefix, mode, scratch.path())?;
                players.push((format!("OpenAL {}, {mode}", peer.version()?), Box::new(peer)));
            }
        }
        _ => println!("To compare with OpenAL Soft, run `scripts/bench binaural` on Linux.\n"),
    }

    let mut least = vec![f64::INFINITY; players.len()];
    for round in 0..ROUNDS {
        let moves = round * MOVES_A_ROUND..(round + 1) * MOVES_A_ROUND;
        let moves: Vec<_> = moves.map(|number| (number, poses(number))).collect();
        for ((_, player), least) in players.iter_mut().zip(&mut least) {
            *least = least.min(nanoseconds_per_source_frame(player.as_mut(), &moves));
        }
    }

    println!("| Engine | One frame of one source | Right ear over left |\n|---|---|---|");
    for ((name, player), cost) in players.iter_mut().zip(&least) {
        let db = right_ear_db(player.as_mut());
        println!("| {name} | {cost:.2} ns ({:.1}×) | {db:.0} dB |", cost / least[0]);
        // Panning would give far more, and silence or a fixed mix nothing.
        if !(6.0..30.0).contains(&db) {
            return Err(format!("{name} is not rendering binaurally").into());
        }
    }
    Ok(())
}

/// The CPU time of this thread, the game's calls included.
fn nanoseconds_per_source_frame(player: &mut dyn Player, moves: &[(u32, Vec<Pose>)]) -> f64 {
    let mut out = [0.0; 2 * CALLBACK];
    let start = ThreadTime::now();
    for (number, poses) in moves {
        player.move_sources(poses, *number);
        (0..CALLBACKS_A_MOVE).for_each(|_| player.render(black_box(&mut out)));
    }
    start.elapsed().as_nanos() as f64 / (moves.len() * CALLBACKS_A_MOVE * CALLBACK * SOURCES) as f64
}

/// How much louder the right ear is once every source has gone to the right.
fn right_ear_db(player: &mut dyn Player) -> f32 {
    let right = [(); SOURCES].map(|()| Pose { position: [2.0, 0.0, 0.0], velocity: [0.0; 3] });
    player.move_sources(&right, 2 * ROUNDS * MOVES_A_ROUND);
    let mut callbacks = vec![[0.0; 2 * CALLBACK]; 200];
    callbacks.iter_mut().for_each(|out| player.render(out));
    let settled = callbacks[100..].as_flattened();
    let power = |ear| settled.iter().skip(ear).step_by(2).map(|x| x * x).sum::<f32>();
    10.0 * (power(1) / power(0)).log10()
}
