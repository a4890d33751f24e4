//! The cost of no voices, of many, and of many that start at once.

use loop_audio::Config;

use super::{Row, percent_of_core};
use crate::{
    Result,
    cost::{self, ROUND, ROUNDS},
    players::Loopwood,
    workload::{USUAL, VOICES, Workload},
};

pub fn idle() -> Result<Vec<Row>> {
    let mut loopwood = Loopwood::new(&Workload::noise(VOICES, USUAL), Config::default(), 0.0)?;
    let percent = percent_of_core(cost::least_in_turns([&mut loopwood as _])[0]);
    Ok(vec![Row("An idle engine".into(), format!("{percent:.3}% of a core"), "next to nothing")])
}

/// More voices play more samples, so that they do not share the processor's caches.
pub fn scaling() -> Result<Vec<Row>> {
    const COUNTS: [usize; 4] = [64, 256, 1024, 4096];
    let mut players = Vec::new();
    for voices in COUNTS {
        let config = Config { voices, ..Config::default() };
        let mut loopwood = Loopwood::new(&Workload::noise(voices, USUAL), config, 0.0)?;
        // The instruments leave the queue, which the notes then fill.
        cost::per_frame(&mut loopwood, 1);
        loopwood.press_all()?;
        players.push(loopwood);
    }
    let costs = cost::least_in_turns(players.iter_mut().map(|player| player as _));
    let mut figures = Vec::new();
    for ((player, cost), voices) in players.iter().zip(costs).zip(COUNTS) {
        player.expect_voices(voices)?;
        figures.push(format!("{:.2}", cost / voices as f64));
    }
    let measure = "A voice-frame among 64 / 256 / 1,024 / 4,096".into();
    Ok(vec![Row(measure, format!("{} ns", figures.join(" / ")), "flat")])
}

pub fn bursts() -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for sounding in [0, Config::default().voices, VOICES] {
        let how = match sounding {
            0 => "from silence".into(),
            _ => format!("stealing from a full pool of {sounding}"),
        };
        let measure = format!("A callback that starts {VOICES} notes, {how}");
        rows.push(Row(measure, format!("{:.1}× a steady one", burst(sounding)?), "under 3×"));
    }
    Ok(rows)
}

/// The cost of the callback in which every voice starts, over that of one in which they play on.
/// The voices that are `sounding` before it fill the pool.
fn burst(sounding: usize) -> Result<f64> {
    let config = Config { voices: sounding.max(VOICES), ..Config::default() };
    let mut loopwood = Loopwood::new(&Workload::noise(VOICES, USUAL), config, 0.0)?;
    let (mut burst, mut steady) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..ROUNDS {
        loopwood.held.clear();
        cost::per_frame(&mut loopwood, ROUND);
        (0..sounding / VOICES).try_for_each(|_| loopwood.press_all())?;
        cost::per_frame(&mut loopwood, ROUND);
        loopwood.expect_voices(sounding)?;

        loopwood.press_all()?;
        burst = burst.min(cost::per_frame(&mut loopwood, 1));
        cost::per_frame(&mut loopwood, ROUND);
        steady = steady.min(cost::per_frame(&mut loopwood, 1));
        loopwood.expect_voices(config.voices)?;
    }
    Ok(burst / steady)
}
