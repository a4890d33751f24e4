use std::sync::Arc;

use loop_core::{InstrumentId, RecordingId};
use note_library::Bus;

use crate::{link::METRONOME, render::StemKey};

/// One part of a mix. The stems of a render add up to the mix, including the limiter's effect.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stem {
    /// The source of the sound.
    pub source: StemSource,
    /// The audio, as interleaved stereo of the same length as the mix that it comes with.
    pub audio: Vec<f32>,
}

/// The source of a [`Stem`]'s sound.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StemSource {
    /// The notes that a recording plays on the instrument of this name, or with the name `"audio"`
    /// its clips.
    Recording(RecordingId, Arc<str>),
    /// The notes that the player plays live on the instrument of this name, or with the name
    /// `"input"` the monitored input.
    Live(Arc<str>),
    /// The metronome's clicks.
    Metronome,
    /// All the notes on emitters.
    Emitters,
    /// A bus's cues, schemes and soundtrack. The master bus's stem also holds the reverb and the
    /// delay. The stems of the master and instruments buses also hold the difference that the bus's
    /// low-pass filter makes.
    Bus(Bus),
}

impl StemSource {
    pub(crate) fn of(key: StemKey, names: &[Arc<str>]) -> Self {
        let name = |id: InstrumentId| names[usize::from(id.0)].clone();
        match key {
            StemKey::Notes(_, METRONOME) => Self::Metronome,
            StemKey::Notes(Some(recording), id) => Self::Recording(recording, name(id)),
            StemKey::Notes(None, id) => Self::Live(name(id)),
            StemKey::Audio(Some(recording)) => Self::Recording(recording, "audio".into()),
            StemKey::Audio(None) => Self::Live("input".into()),
            StemKey::Emitters => Self::Emitters,
            StemKey::Bus(bus) => Self::Bus(bus),
        }
    }
}
