use serde::{Deserialize, Serialize};

use crate::{Error, error::check};

/// The longest queue of commands.
pub(crate) const MOST_COMMANDS: usize = 65_536;

/// The most instruments in an engine. The last [`InstrumentId`](crate::InstrumentId) is kept for
/// the metronome.
pub(crate) const INSTRUMENTS: usize = u8::MAX as usize;

/// What is fixed when an engine is made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Config {
    /// Output frames a second, 8,000 to 384,000. A sound card may choose another. Default 48,000.
    pub rate: u32,
    /// Voices that can sound at once, 1 to 16,384. Default 512.
    pub voices: usize,
    /// Decides the round-robins and what schemes choose. One seed and input give one output.
    pub seed: u64,
    /// Commands that can wait for the audio thread, 512 to 65,536. Default 4,096.
    pub commands: usize,
    /// Events that can wait for a slow reader, 16 to 1,048,576. Default 16,384.
    pub events: usize,
    /// Whether to keep every action for [`Engine::performance`](crate::Engine::performance).
    pub log_performance: bool,
    /// How samples are pitched.
    pub quality: Quality,
}

/// How samples are pitched. `docs/performance.md` has the figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quality {
    /// Hundreds of voices on a hundredth of a core, with noise at about the level of 16 bits.
    #[default]
    RealTime,
    /// For offline renders: over 120 dB, at hundreds of times the cost. No sample streams.
    High,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            rate: 48_000,
            voices: 512,
            seed: 0,
            commands: 4096,
            events: 16_384,
            log_performance: false,
            quality: Quality::RealTime,
        }
    }
}

/// Returns how many voices can exist at once when `voices` may sound. A stolen voice fades out
/// beside the voice that replaced it, so there are spare slots: at least 64, even in a small pool.
pub(crate) fn voice_slots(voices: usize) -> usize {
    voices + voices.max(64)
}

impl Config {
    pub(crate) fn check(&self) -> Result<(), Error> {
        check_rate(self.rate)?;
        check("the number of voices", self.voices as f64, 1.0, 16_384.0)?;
        check("the command queue's length", self.commands as f64, 512.0, MOST_COMMANDS as f64)?;
        check("the event queue's length", self.events as f64, 16.0, 1_048_576.0)?;
        Ok(())
    }
}

pub(crate) fn check_rate(rate: u32) -> Result<(), Error> {
    check("the rate", rate, 8000, 384_000).map(drop)
}
