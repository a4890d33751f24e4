use std::sync::Arc;

use loop_core::{InstrumentId, RecordingId};
use note_library::Bus;

use crate::{link::METRONOME, render::StemKey};

/// One part of a mix. The stems of a render add up to it, limiter included.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stem {
    /// Whose sound it is.
    pub source: StemSource,
    /// Interleaved stereo, as long as the mix that it comes with.
    pub audio: Vec<f32>,
}

/// Whose sound a [`Stem`] holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StemSource {
    /// What a recording plays on the instrument of this name.
    Recording(RecordingId, Arc<str>),
    /// What the player plays on the instrument of this name.
    Live(Arc<str>),
    /// The clicks.
    Metronome,
    /// All the notes on emitters.
    Emitters,
    /// A bus's cues, schemes and soundtrack. The master's holds the reverb and the delay, and that
    /// of the master or the instruments also what its low-pass changes.
    Bus(Bus),
}

impl StemSource {
    pub(crate) fn of(key: StemKey, names: &[Arc<str>]) -> Self {
        let name = |id: InstrumentId| names[usize::from(id.0)].clone();
        match key {
            StemKey::Notes(_, METRONOME) => Self::Metronome,
            StemKey::Notes(Some(recording), id) => Self::Recording(recording, name(id)),
            StemKey::Notes(None, id) => Self::Live(name(id)),
            StemKey::Emitters => Self::Emitters,
            StemKey::Bus(bus) => Self::Bus(bus),
        }
    }
}
