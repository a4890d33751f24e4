//! The cost and quality of Loopwood's sampler beside its peers. docs/performance.md gives the method.

mod measure;
mod players;
mod workload;

use std::ops::RangeInclusive;

use players::{CONTENDERS, Contender};
use workload::Workload;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const ROUNDS: usize = 200;

fn main() -> Result<()> {
    let (usual, high) = (costs(-6..=6)?, costs(7..=12)?);
    println!("| Engine | ±6 semitones | +7 to +12 | Quality at 5 / 10 / 15 kHz |");
    println!("|---|---|---|---|");
    for (index, contender) in CONTENDERS.iter().enumerate() {
        let cost =
            |costs: &[f64]| format!("{:.2} ns ({:.1}×)", costs[index], costs[index] / costs[0]);
        let quality = |hertz| measure::quality_db(contender, hertz);
        println!(
            "| {} | {} | {} | {:.0} / {:.0} / {:.0} dB |",
            contender.name,
            cost(&usual),
            cost(&high),
            quality(5_000.0)?,
            quality(10_000.0)?,
            quality(15_000.0)?,
        );
    }
    Ok(())
}

/// Each contender's least cost for a voice-frame, taking turns so that all meet the same noise.
fn costs(semitones: RangeInclusive<i8>) -> Result<Vec<f64>> {
    let workload = Workload::noise(semitones);
    let players = CONTENDERS.iter().map(|contender| (contender.start)(&workload));
    let mut players = players.collect::<Result<Vec<_>>>()?;
    let mut least = vec![f64::INFINITY; players.len()];
    for _ in 0..ROUNDS {
        for (player, least) in players.iter_mut().zip(&mut least) {
            *least = least.min(measure::nanoseconds_per_frame(player.as_mut()));
        }
    }

    for (player, Contender { name, .. }) in players.iter_mut().zip(CONTENDERS) {
        let heard =
            measure::voices_heard(player.as_mut(), &workload, ROUNDS * measure::TIMED_FRAMES);
        if heard != workload.voices.len() {
            return Err(format!("{name} played {heard} of {} voices", workload.voices.len()).into());
        }
    }
    Ok(least.iter().map(|cost| cost / workload.voices.len() as f64).collect())
}
