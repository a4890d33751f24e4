//! Measures every contender on the same workloads.

use std::ops::RangeInclusive;

use crate::{
    Result, cost,
    players::Contender,
    quality,
    workload::{USUAL, VOICES, Workload},
};

/// One contender's figures.
pub struct Measurement {
    pub name: String,
    /// The nanoseconds for one frame of one voice: within six semitones of the root, and from 7 to
    /// 12 semitones above it.
    pub costs: [f64; 2],
    /// The purity of a sine at 5, 10 and 15 kHz.
    pub purity_db: [f64; 3],
    /// The level of the worst alias when a sample is played an octave up.
    pub alias_db: f64,
}

pub fn measure(contenders: &[Contender]) -> Result<Vec<Measurement>> {
    let (usual, high) = (costs(contenders, USUAL)?, costs(contenders, 7..=12)?);
    let measurement = |(index, contender): (usize, &Contender)| {
        let purity_db = |hertz| quality::purity_db(contender, hertz);
        Ok(Measurement {
            name: contender.name.clone(),
            costs: [usual[index], high[index]],
            purity_db: [purity_db(5_000.0)?, purity_db(10_000.0)?, purity_db(15_000.0)?],
            alias_db: quality::worst_alias_db(contender, 12)?,
        })
    };
    contenders.iter().enumerate().map(measurement).collect()
}

/// Prints the table. Each cost is also given as a multiple of the first contender's cost.
pub fn print(measurements: &[Measurement]) {
    println!("| Engine | ±6 semitones | +7 to +12 | Quality at 5 / 10 / 15 kHz | Alias at +12 |");
    println!("|---|---|---|---|---|");
    for Measurement { name, costs, purity_db: [low, middle, high], alias_db } in measurements {
        let [usual, pitched_up] = [0, 1]
            .map(|i| format!("{:.2} ns ({:.1}×)", costs[i], costs[i] / measurements[0].costs[i]));
        let quality = format!("{low:.0} / {middle:.0} / {high:.0} dB");
        println!(
            "| {name} | {usual} | {pitched_up} | {quality} | {} dB |",
            alias_db.round() as i32
        );
    }
}

fn costs(contenders: &[Contender], semitones: RangeInclusive<i8>) -> Result<Vec<f64>> {
    let workload = Workload::noise(VOICES, semitones);
    let players = contenders.iter().map(|contender| (contender.start)(&workload));
    let mut players = players.collect::<Result<Vec<_>>>()?;
    let least = cost::least_in_turns(players.iter_mut().map(|player| player.as_mut() as _));

    for (player, Contender { name, .. }) in players.iter_mut().zip(contenders) {
        let heard = quality::voices_heard(player.as_mut(), &workload)?;
        if heard != VOICES {
            return Err(format!("{name} played {heard} of {VOICES} voices").into());
        }
    }
    Ok(least.iter().map(|cost| cost / VOICES as f64).collect())
}
