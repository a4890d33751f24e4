//! The cost of sound that is dying away.

use loop_audio::Bus;

use super::{Row, percent_of_core};
use crate::{
    Result,
    cost::{self, ROUND},
    players::{Loopwood, Setup},
    workload::{CALLBACK, RATE, USUAL, VOICES, Workload},
};

/// The number of times that a tail is played. Each round's cost is its lowest in any repeat.
const REPEATS: usize = 20;
const HELD_SECONDS: f32 = 1.0;
const RELEASE_SECONDS: f32 = 2.0;
const RING_SECONDS: f32 = 12.0;
/// The usual level, and one from which a tail falls through the denormal floats, below 10⁻³⁸.
const LEVELS: [(f32, &str); 2] = [(1.0, ""), (1e-31, ", into denormals")];

pub fn tails() -> Result<Vec<Row>> {
    let (mut voices, mut effects) = (Vec::new(), Vec::new());
    for (level, depth) in LEVELS {
        let mut workload = Workload::noise(VOICES, USUAL);
        workload.voices.iter_mut().for_each(|voice| voice.gain *= level);

        let mut loopwood =
            Loopwood::new(&workload, Setup { release: RELEASE_SECONDS, ..Setup::default() })?;
        let (held, tail) = hold_and_release(&mut loopwood, 1.1 * RELEASE_SECONDS)?;
        let figure = format!("{:.2}× held ones", highest(&tail) / highest(&held));
        voices.push(Row(format!("Released voices{depth}"), figure, "no spike"));

        let mut loopwood = Loopwood::new(&workload, Setup::default())?;
        loopwood.engine.mixer().set_reverb(Bus::Instruments, 1.0)?;
        loopwood.engine.mixer().set_delay(Bus::Instruments, 1.0)?;
        let (_, tail) = hold_and_release(&mut loopwood, RING_SECONDS)?;
        // The voices end in the first round.
        let [worst, last] = [highest(&tail[1..]), tail[tail.len() - 1]].map(percent_of_core);
        let figure = format!("{worst:.2}% of a core, and {last:.3}% after {RING_SECONDS} s");
        effects.push(Row(format!("Reverb and delay tails{depth}"), figure, "next to nothing"));
    }
    Ok(voices.into_iter().chain(effects).collect())
}

/// Holds every key and then releases them. Returns the cost of each round while the keys are down,
/// and of each round in the `seconds` after their release.
fn hold_and_release(loopwood: &mut Loopwood, seconds: f32) -> Result<(Vec<f64>, Vec<f64>)> {
    let rounds = |seconds| vec![f64::INFINITY; (seconds * RATE as f32) as usize / CALLBACK / ROUND];
    let (mut held, mut tail) = (rounds(HELD_SECONDS), rounds(seconds));
    let play = |loopwood: &mut Loopwood, costs: &mut [f64]| {
        costs.iter_mut().for_each(|least| *least = least.min(cost::per_frame(loopwood, ROUND)));
    };
    for _ in 0..REPEATS {
        loopwood.press_all()?;
        play(loopwood, &mut held);
        loopwood.expect_voices(VOICES)?;
        loopwood.held.clear();
        play(loopwood, &mut tail);
        loopwood.expect_voices(0)?;
    }
    Ok((held, tail))
}

fn highest(costs: &[f64]) -> f64 {
    costs.iter().copied().fold(0.0, f64::max)
}
