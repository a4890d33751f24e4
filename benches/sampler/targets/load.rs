//! The cost of no voices, of many, and of many that start at once.

use loop_audio::Config;

use super::{Row, percent_of_core};
use crate::{
    Result,
    cost::{self, ROUND, ROUNDS},
    players::{Loopwood, Setup},
    workload::{SAMPLES, USUAL, VOICES, Workload},
};

pub fn idle() -> Result<Vec<Row>> {
    let mut loopwood = Loopwood::new(&Workload::noise(VOICES, USUAL), Setup::default())?;
    let percent = percent_of_core(cost::least_in_turns([&mut loopwood as _])[0]);
    Ok(vec![Row("An idle engine".into(), format!("{percent:.3}% of a core"), "next to nothing")])
}

pub fn scaling() -> Result<Vec<Row>> {
    Ok(vec![
        costs_by_count("over 64 samples", |_| SAMPLES)?,
        costs_by_count("with a sample for every four", |voices| voices / 4)?,
    ])
}

fn costs_by_count(over: &str, samples: fn(usize) -> usize) -> Result<Row> {
    const COUNTS: [usize; 4] = [64, 256, 1024, 4096];
    let mut players = Vec::new();
    for voices in COUNTS {
        let workload = Workload::noise_over(samples(voices), voices, USUAL);
        let mut loopwood = Loopwood::new(&workload, Config { voices, ..Config::default() }.into())?;
        loopwood.press_in_turn()?;
        players.push(loopwood);
    }
    let costs = cost::least_in_turns(players.iter_mut().map(|player| player as _));
    let mut figures = Vec::new();
    for ((player, cost), voices) in players.iter().zip(costs).zip(COUNTS) {
        player.expect_voices(voices)?;
        figures.push(format!("{:.2}", cost / voices as f64));
    }
    let measure = format!("A voice-frame among 64 / 256 / 1,024 / 4,096, {over}");
    Ok(Row(measure, format!("{} ns", figures.join(" / ")), "flat"))
}

type Start = fn(&mut Loopwood) -> Result<()>;

pub fn bursts() -> Result<Vec<Row>> {
    let (full, press, strike) =
        (Config::default().voices, Loopwood::press_all, Loopwood::strike_all);
    let cases: [(usize, Start, String); 5] = [
        (0, press, "from silence".into()),
        (0, strike, "struck, from silence".into()),
        (full, press, format!("stealing from the default pool of {full}")),
        (full, strike, format!("struck, stealing from the default pool of {full}")),
        (VOICES, press, format!("stealing every voice of a pool of {VOICES}")),
    ];
    let row = |(sounding, start, how)| {
        let measure = format!("A callback that starts {VOICES} notes, {how}");
        Ok(Row(measure, format!("{:.1}× a steady one", burst(sounding, start)?), "under 3×"))
    };
    cases.into_iter().map(row).collect()
}

/// Returns the cost of the callback in which every voice starts, as a multiple of the cost of a
/// later, steady callback. `sounding` voices already fill the pool before the burst.
fn burst(sounding: usize, start: Start) -> Result<f64> {
    let config = Config { voices: sounding.max(VOICES), ..Config::default() };
    let mut loopwood = Loopwood::new(&Workload::noise(VOICES, USUAL), config.into())?;
    let (mut burst, mut steady) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        loopwood.held.clear();
        cost::per_frame(&mut loopwood, ROUND);
        (0..sounding / VOICES).try_for_each(|_| loopwood.press_all())?;
        cost::per_frame(&mut loopwood, ROUND);
        loopwood.expect_voices(sounding)?;

        start(&mut loopwood)?;
        burst = burst.min(cost::per_frame(&mut loopwood, 1));
        cost::per_frame(&mut loopwood, ROUND);
        steady = steady.min(cost::per_frame(&mut loopwood, 1));
        loopwood.expect_voices(config.voices)?;
    }
    Ok(burst / steady)
}
