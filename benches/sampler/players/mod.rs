//! Each engine, set to play a workload.

mod kira;
mod loopwood;
mod rustysynth;
mod sound_font;

use crate::{
    Result,
    workload::{CALLBACK, Workload},
};

pub trait Player {
    /// Does all that the engine does in one callback, for interleaved stereo.
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]);
}

pub struct Contender {
    pub name: &'static str,
    pub start: fn(&Workload) -> Result<Box<dyn Player>>,
}

/// Loopwood comes first: costs are given as multiples of its own.
pub const CONTENDERS: [Contender; 3] = [
    Contender { name: "Loopwood", start: loopwood::start },
    Contender { name: "rustysynth, filter bypassed", start: rustysynth::start },
    Contender { name: "kira", start: kira::start },
];
