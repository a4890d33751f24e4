//! The types that identify things. Every folder may use them.

use serde::{Deserialize, Serialize};

/// Identifies a section, even after it is renamed or moved. An engine never uses one twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SectionId(pub(crate) u64);

/// A recording's number, which is unique in its song. The numbers count up from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RecordingId(pub u32);

/// Identifies a note that is stored in a recording. For a note that is sounding, see [`NoteId`].
///
/// A note keeps its id through edits, undo and redo, and no other note of that recording is ever
/// given the same id. A copy of a recording has the same ids as the original. Ids are not saved:
/// the notes of a file are numbered from 1 in each recording, in the order of their times.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct ClipNoteId(pub u64);

impl ClipNoteId {
    /// Treats this id as a counter: advances it, and returns the new id.
    pub(crate) fn advance(&mut self) -> Self {
        self.0 += 1;
        *self
    }
}

/// Identifies a note while it sounds. Its start and its release have the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NoteId(pub u64);

/// Identifies one of an engine's instruments together with one preset. An instrument has more than
/// one id while recordings still need presets that it had earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct InstrumentId(pub u8);

/// Identifies a take. Takes are numbered as they begin, and each record or capture command starts
/// a new series of numbers.
///
/// A [`Replica`](crate::Replica) may predict a take that never begins. Because each command starts
/// a new series, that take's id cannot be reused for a take that the player asks for later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TakeId {
    pub series: u32,
    pub number: u32,
}

impl TakeId {
    /// Returns the id as one number. It is higher for a later take, and at least 2³².
    pub fn to_bits(self) -> u64 {
        u64::from(self.series) << 32 | u64::from(self.number)
    }
}

/// A group of sounds that share a volume, a low-pass filter and effect sends.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Bus {
    /// The sum of all the other buses.
    Master,
    /// The loop machine and the player's live notes.
    Instruments,
    /// Cues, unless they name another bus.
    Effects,
    /// The ambient sounds of schemes.
    Ambience,
    /// The music of schemes, and the soundtrack.
    Music,
}

impl Bus {
    /// Returns whether a song passes through the bus, and so holds its settings.
    pub fn is_of_the_song(self) -> bool {
        matches!(self, Self::Master | Self::Instruments)
    }
}
