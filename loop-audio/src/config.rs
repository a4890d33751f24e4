use serde::{Deserialize, Serialize};

use crate::{Error, error::check};

/// The largest allowed value of [`Config::commands`].
pub(crate) const MOST_COMMANDS: usize = 65_536;

/// The maximum number of instruments in an engine. The last [`InstrumentId`](crate::InstrumentId)
/// is reserved for the metronome.
pub(crate) const INSTRUMENTS: usize = u8::MAX as usize;

/// The settings that are fixed when an engine is created.
///
/// ```
/// use loop_audio::{Config, Offline};
///
/// let config = Config { rate: 32_000, voices: 64, ..Config::default() };
/// let mut offline = Offline::new(config)?;
///
/// // One second is 32,000 frames, and each frame has a left and a right sample.
/// assert_eq!(offline.render(1.0)?.len(), 64_000);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// Creating an engine fails if a field is outside its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Config {
    /// The sample rate in Hz, from 8,000 to 384,000. A sound card may choose another rate. The
    /// default is 48,000.
    pub rate: u32,
    /// The number of voices that can sound at once, from 1 to 16,384. The default is 512.
    pub voices: usize,
    /// The seed for random choices: round-robin samples, and the sounds that schemes play. The same
    /// seed and the same input always give the same output.
    pub seed: u64,
    /// The number of commands that can be queued for the audio thread, from 512 to 65,536. The
    /// default is 4,096.
    ///
    /// Emitter and listener poses may fill only half of the queue, so they never block a note. By
    /// default that is 0.4 s of 64 emitters at 72 Hz. Beyond that, as when the output is paused,
    /// only each handle's newest pose is kept, and sounds that are played meanwhile start at that
    /// pose. If the engine logs its performance, those sounds start at the old position instead,
    /// and the pose is sent by the first call after there is room. A pose that is given as an
    /// [`Action`](crate::Action) is refused when that half is full.
    pub commands: usize,
    /// The number of events that can be queued for a slow reader, from 16 to 1,048,576. The default
    /// is 16,384.
    pub events: usize,
    /// If true, the engine logs every action for
    /// [`Engine::performance`](crate::Engine::performance).
    pub log_performance: bool,
    /// The quality of the resampling that changes a sample's pitch.
    pub quality: Quality,
}

/// The quality of the resampling that changes a sample's pitch. `docs/performance.md` has the
/// figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Quality {
    /// Plays hundreds of voices on a hundredth of a core, with about as much noise as 16-bit audio.
    #[default]
    RealTime,
    /// Keeps noise over 120 dB below the signal, at about forty times the cost. It is meant for
    /// offline renders, and loads every sample whole instead of streaming it.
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
