//! The cost of a voice in other kinds of work, beside its cost in the usual workload.

use std::ops::RangeInclusive;

use loop_audio::{Config, Quality};

use super::Row;
use crate::{
    Result, cost,
    players::{Loopwood, Setup},
    workload::{SAMPLES, USUAL, VOICES, Workload},
};

/// The number of voices in a small jam.
const JAM: usize = 24;

/// A kind of work: its name, its number of voices, their pitches, its setup and its target.
type Kind = (&'static str, usize, RangeInclusive<i8>, Setup, &'static str);

pub fn work() -> Result<Vec<Row>> {
    let usual = Setup::default();
    let at_rate = |rate| Setup::from(Config { rate, ..Config::default() });
    let stereo = Setup { sample_rate: 44_100, channels: 2, ..usual };
    let high = Setup::from(Config { quality: Quality::High, ..Config::default() });
    let kinds: [Kind; 11] = [
        ("in the usual workload", VOICES, USUAL, usual, "none"),
        ("7 to 12 semitones up", VOICES, 7..=12, usual, "at most 1.25×"),
        ("13 to 24 semitones up", VOICES, 13..=24, usual, "at most 1.25×"),
        ("for an output at 44.1 kHz", VOICES, USUAL, at_rate(44_100), "at most 1.25×"),
        ("for an output at 96 kHz", VOICES, USUAL, at_rate(96_000), "at most 1.25×"),
        ("7 to 24 semitones up at 44.1 kHz", VOICES, 7..=24, at_rate(44_100), "at most 1.25×"),
        ("at its root", VOICES, 0..=0, usual, "at most 0.8×"),
        ("in stereo", VOICES, USUAL, stereo, "none"),
        ("in a jam of 24 stereo voices", JAM, USUAL, stereo, "none"),
        (
            "in that jam on 24 emitters, with reverb",
            JAM,
            USUAL,
            Setup { is_in_3d: true, ..stereo },
            "at most 6×",
        ),
        ("in high quality", 13, USUAL, high, "at most 100×"),
    ];
    let start = |(_, voices, semitones, setup, _): &Kind| {
        let workload = Workload::noise_over(SAMPLES.min(*voices), *voices, semitones.clone());
        let mut loopwood = Loopwood::new(&workload, *setup)?;
        loopwood.press_all().map(|()| loopwood)
    };
    let mut players = kinds.iter().map(start).collect::<Result<Vec<_>>>()?;
    let costs = cost::least_in_turns(players.iter_mut().map(|player| player as _));

    let usual_cost = costs[0] / VOICES as f64;
    let row = |(((name, voices, .., target), player), cost): ((Kind, &Loopwood), &f64)| {
        player.expect_voices(voices)?;
        let cost = cost / voices as f64;
        let figure = format!("{cost:.2} ns ({:.2}×)", cost / usual_cost);
        Ok(Row(format!("A voice-frame {name}"), figure, target))
    };
    kinds.into_iter().zip(&players).zip(&costs).map(row).collect()
}
