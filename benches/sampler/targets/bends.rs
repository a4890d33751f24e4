//! The cost of voices that all bend, beside that of plain ones.

use std::f32::consts::TAU;

use loop_audio::Expression;

use super::Row;
use crate::{
    Result, cost,
    players::{Loopwood, Setup},
    workload::{SAMPLES, USUAL, VOICES, Workload},
};

/// The number of callbacks in one frame of a game, which makes 75 frames a second.
const GAME_FRAME: usize = 5;
/// The rounds of callbacks that are timed together. They hold one whole swing of the bend.
const ROUNDS: usize = 5;

#[derive(Clone, Copy, PartialEq)]
enum Bend {
    None,
    Instruments,
    EachNote,
}

/// Renders one swing of two semitones each way, and returns the audio thread's cost for each frame.
fn swing(player: &mut Loopwood, bend: Bend) -> Result<f64> {
    let frames = ROUNDS * cost::ROUND / GAME_FRAME;
    let mut total = 0.0;
    for frame in 0..frames {
        let semitones = |phase: usize| 2.0 * (TAU * (frame + phase) as f32 / frames as f32).sin();
        for instrument in player.engine.instruments().iter().filter(|_| bend == Bend::Instruments) {
            instrument.bend(semitones(0))?;
        }
        for (index, note) in player.held.iter().enumerate().filter(|_| bend == Bend::EachNote) {
            note.express(Expression::Pitch, semitones(index))?;
        }
        total += cost::per_frame(player, GAME_FRAME);
    }
    Ok(total / frames as f64)
}

pub fn bends() -> Result<Vec<Row>> {
    let kinds = [Bend::None, Bend::Instruments, Bend::EachNote];
    let (mut players, mut least) = (vec![], [f64::INFINITY; 3]);
    for _ in kinds {
        let mut player =
            Loopwood::new(&Workload::noise_over(SAMPLES, VOICES, USUAL), Setup::default())?;
        player.press_all()?;
        players.push(player);
    }
    for _ in 0..cost::ROUNDS / ROUNDS {
        for ((player, bend), least) in players.iter_mut().zip(kinds).zip(&mut least) {
            *least = least.min(swing(player, bend)?);
            player.expect_voices(VOICES)?;
        }
    }
    let row = |name: &str, cost: f64| {
        let figure = format!("{:.2} ns ({:.2}×)", cost / VOICES as f64, cost / least[0]);
        Row(format!("A voice-frame {name}"), figure, "at most 1.25×")
    };
    Ok(vec![
        row("with every instrument bending", least[1]),
        row("with every note bending by itself", least[2]),
    ])
}
