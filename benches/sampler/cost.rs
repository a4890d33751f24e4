//! Costs, in nanoseconds of this thread's CPU time for one frame of output.

use std::hint::black_box;

use cpu_time::ThreadTime;

use crate::{players::Player, workload::CALLBACK};

pub const ROUNDS: usize = 200;
/// The number of callbacks in a round.
pub const ROUND: usize = 32;

/// Renders `callbacks` callbacks, and returns their cost for each frame.
pub fn per_frame(player: &mut dyn Player, callbacks: usize) -> f64 {
    let mut out = [0.0; 2 * CALLBACK];
    let start = ThreadTime::now();
    for _ in 0..callbacks {
        player.render(black_box(&mut out));
    }
    start.elapsed().as_nanos() as f64 / (callbacks * CALLBACK) as f64
}

/// Returns the cost for each frame in each player's fastest round. The players take turns, so that
/// other load on the machine affects them all alike.
pub fn least_in_turns<'a>(players: impl IntoIterator<Item = &'a mut dyn Player>) -> Vec<f64> {
    let mut entries: Vec<_> = players.into_iter().map(|player| (player, f64::INFINITY)).collect();
    for _ in 0..ROUNDS {
        for (player, least) in &mut entries {
            *least = least.min(per_frame(*player, ROUND));
        }
    }
    entries.into_iter().map(|(_, least)| least).collect()
}
