//! Measures moving sources on headphones, in Loopwood and in OpenAL Soft. `docs/performance.md`
//! gives the method.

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
    println!("In the open air:\n");
    compare(Place::OpenAir, &["ambi3", "full"])?;
    println!("\nOccluded, in a room:\n");
    compare(Place::Room, &["ambi3"])
}

/// Prints Loopwood's cost beside that of OpenAL Soft in each of its HRTF `modes`.
fn compare(place: Place, modes: &[&str]) -> Result<()> {
    let mut players: Vec<(String, Box<dyn Player>)> = vec![];
    players.push(("Loopwood".into(), Box::new(Loopwood::new(place)?)));
    let scratch = tempfile::tempdir()?;
    match loopwood_benches::peers_prefix() {
        #[cfg(target_os = "linux")]
        Some(prefix) => {
            for mode in modes {
                let peer = openal::Binaural::new(&prefix, mode, place, scratch.path())?;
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
        // Plain panning would give a far greater difference between the ears, and silence or a
        // fixed mix would give none. A reverb, which is the same in both ears, hides most of it.
        if !(if place == Place::Room { 0.5 } else { 6.0 }..30.0).contains(&db) {
            return Err(format!("{name} is not rendering binaurally").into());
        }
    }
    Ok(())
}

/// Returns this thread's CPU time for one frame of one source, including the calls that move it.
fn nanoseconds_per_source_frame(player: &mut dyn Player, moves: &[(u32, Vec<Pose>)]) -> f64 {
    let mut out = [0.0; 2 * CALLBACK];
    let start = ThreadTime::now();
    for (number, poses) in moves {
        player.move_sources(poses, *number);
        (0..CALLBACKS_A_MOVE).for_each(|_| player.render(black_box(&mut out)));
    }
    start.elapsed().as_nanos() as f64 / (moves.len() * CALLBACKS_A_MOVE * CALLBACK * SOURCES) as f64
}

/// Moves every source to the right, and returns how much louder the right ear is than the left.
fn right_ear_db(player: &mut dyn Player) -> f32 {
    let right = [(); SOURCES].map(|()| Pose { position: [2.0, 0.0, 0.0], velocity: [0.0; 3] });
    player.move_sources(&right, 2 * ROUNDS * MOVES_A_ROUND);
    let mut callbacks = vec![[0.0; 2 * CALLBACK]; 200];
    callbacks.iter_mut().for_each(|out| player.render(out));
    let settled = callbacks[100..].as_flattened();
    let power = |ear| settled.iter().skip(ear).step_by(2).map(|x| x * x).sum::<f32>();
    10.0 * (power(1) / power(0)).log10()
}
