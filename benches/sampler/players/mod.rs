//! An adapter for each engine that is measured, so that all can play the same workload.

mod firewheel;
mod fluid_synth;
mod kira;
mod loopwood;
mod oddio;
mod open_al;
mod rustysynth;
mod sound_font;

use std::path::Path;

pub use self::loopwood::{Loopwood, Setup};
use crate::{
    Result,
    workload::{CALLBACK, Workload},
};

pub trait Player {
    /// Does all that the engine does in one callback, for interleaved stereo.
    fn render(&mut self, out: &mut [f32; 2 * CALLBACK]);
}

type Start = dyn Fn(&Workload) -> Result<Box<dyn Player>>;

/// An engine in one of its modes.
pub struct Contender {
    pub name: String,
    pub start: Box<Start>,
}

impl Contender {
    fn new(
        name: impl Into<String>,
        start: impl Fn(&Workload) -> Result<Box<dyn Player>> + 'static,
    ) -> Self {
        Self { name: name.into(), start: Box::new(start) }
    }
}

pub const KIRA: &str = "kira";
pub const RUSTYSYNTH: &str = "rustysynth";

/// Returns every available contender, with Loopwood first. The peers may write files in `scratch`.
pub fn contenders(scratch: &Path) -> Result<Vec<Contender>> {
    let mut contenders = vec![
        Contender::new("Loopwood", loopwood::start),
        Contender::new(KIRA, kira::start),
        Contender::new("Firewheel", firewheel::start),
        Contender::new("oddio", oddio::start),
        Contender::new(RUSTYSYNTH, rustysynth::start),
    ];
    match loopwood_benches::peers_prefix() {
        Some(prefix) => {
            contenders.extend(fluid_synth::contenders(&prefix, scratch)?);
            contenders.extend(open_al::contenders(&prefix, scratch)?);
        }
        None => println!("To add FluidSynth and OpenAL Soft, run `scripts/bench` on Linux.\n"),
    }
    Ok(contenders)
}
