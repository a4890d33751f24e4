//! The players of a shared song.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{ClipNoteId, Error, NoteId, RecordingId};

/// The ids of other players' live notes begin here.
const REMOTE_NOTES: u64 = 1 << 52;

/// A player's number in a shared song.
///
/// Each number comes with its own ranges of ids for recordings, notes and sections. So a player can
/// name a new recording without waiting for the host.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct PlayerNumber(pub u16);

impl PlayerNumber {
    /// The highest number. The recording ids above its range stand for live players.
    pub const LAST: Self = Self(40_000);

    /// The size of each player's range of recording ids.
    pub const RECORDINGS: u32 = 100_000;

    /// Returns the player in whose range a recording's id lies.
    pub fn of_recording(id: RecordingId) -> Self {
        Self((id.0 / Self::RECORDINGS) as u16)
    }

    /// Returns the id that comes just before the player's first recording.
    pub fn recording_base(self) -> RecordingId {
        RecordingId(u32::from(self.0).saturating_mul(Self::RECORDINGS))
    }

    /// Returns an id that no recording of a shared song has. It stands for the player's live notes
    /// wherever voices are grouped by their recording.
    pub fn live_owner(self) -> RecordingId {
        RecordingId(u32::MAX - u32::from(self.0))
    }

    /// Returns an id for one of this player's live notes, as it sounds on another's machine.
    pub fn live_note(self, number: u16) -> NoteId {
        NoteId(REMOTE_NOTES | self.id_base() | u64::from(number))
    }

    /// Returns the player of a live note, unless that is the machine's own.
    #[inline]
    pub fn of_live_note(id: NoteId) -> Option<Self> {
        (id.0 >> 48 == REMOTE_NOTES >> 48).then_some(Self((id.0 >> 32) as u16))
    }

    pub(crate) fn of_note(id: ClipNoteId) -> Self {
        Self(u16::try_from(id.0 >> 32).unwrap_or(u16::MAX))
    }

    /// Returns the number from which the player's notes and sections are counted.
    pub(crate) fn id_base(self) -> u64 {
        u64::from(self.0) << 32
    }
}

/// What a guest may change in a shared song. A guest may always record, and edit their own
/// recordings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rights {
    /// Whether the guest may change the tempo, the metre, the sections and the arrangement, and
    /// may start, stop and move the loop. This is allowed by default.
    pub tempo: bool,
    /// Whether the guest may change the mix of the instruments and the buses. This is allowed by
    /// default.
    pub mix: bool,
    /// Whether the guest may edit, mute, overdub and delete other people's recordings. This is not
    /// allowed by default.
    pub recordings: bool,
}

impl Rights {
    /// Every right, as the host has.
    pub const ALL: Self = Self { tempo: true, mix: true, recordings: true };

    /// Refuses a change of the tempo, the transport or the sections, unless that is allowed.
    pub fn check_tempo(self) -> Result<(), Error> {
        check(self.tempo, "the tempo, the transport or the sections")
    }

    pub(crate) fn check_mix(self) -> Result<(), Error> {
        check(self.mix, "the mix")
    }
}

impl Default for Rights {
    fn default() -> Self {
        Self { tempo: true, mix: true, recordings: false }
    }
}

/// A player of a shared song.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Player {
    /// The player's number.
    pub number: PlayerNumber,
    /// The player's name, which is the [author](crate::Recording::author) of their recordings.
    pub name: Arc<str>,
    /// What the player may change.
    pub rights: Rights,
}

impl Player {
    /// Refuses a change to a recording by this author, unless the player may make it.
    pub fn check_author(&self, author: &str) -> Result<(), Error> {
        check(self.rights.recordings || *self.name == *author, "other people's recordings")
    }
}

fn check(is_allowed: bool, what: &'static str) -> Result<(), Error> {
    if is_allowed { Ok(()) } else { Err(Error::NotAllowed(what)) }
}
