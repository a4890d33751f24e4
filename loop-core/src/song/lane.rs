//! Lanes, which keep the notes of each take under the curves that they were played with.

use serde::{Deserialize, Serialize};

use super::{curves::Curve, note::Note};
use crate::{InstrumentId, Random, time::Ticks};

/// Some of a recording's notes on one instrument, with the curves that move them all.
///
/// Each instrument of a recording has a first lane. An overdub or a merge adds another if its notes
/// were heard with other curves.
///
/// A take's end meets its start at a *seam*, where the curves begin again. A note that still sounds
/// there is *carried* over, and goes on with what the player did next.
#[derive(Clone, Debug, PartialEq)]
pub struct Lane {
    /// The instrument that plays the notes.
    pub instrument: InstrumentId,
    /// The notes, each with its own curves. Those are timed from the note's start.
    pub notes: Vec<(Note, Vec<Curve>)>,
    /// The curves that move all the notes.
    pub curves: Vec<Curve>,
    /// The positions of the seams.
    pub seams: Vec<Ticks>,
    /// The curves that a note follows once it has crossed a seam. For an expression that has none
    /// here, the note stays with `curves`.
    pub carried: Vec<Curve>,
}

impl Lane {
    /// Creates a lane with no notes and no curves.
    pub fn new(instrument: InstrumentId) -> Self {
        Self { instrument, notes: vec![], curves: vec![], seams: vec![], carried: vec![] }
    }
}

/// Tells apart the lanes of one instrument in a recording.
///
/// An id is a hash, so that the machine can make one without asking which are in use. A lane exists
/// only if it has a curve or a seam. A note whose lane does not exist is in the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct LaneId(u32);

impl LaneId {
    pub const FIRST: Self = Self(0);

    /// Returns an id that differs from the first, and from those made from other numbers.
    pub fn new(number: u64) -> Self {
        Self((Random::hash(number) as u32).max(1))
    }

    /// Returns another id for any lane but the first. Each merge needs its own `salt`.
    pub fn renewed(self, salt: u64) -> Self {
        if self == Self::FIRST { self } else { Self::new(Random::hash(self.0.into()) ^ salt) }
    }

    /// Returns the id for a copy of the lane whose main and carried curves have changed places.
    pub fn twin(self) -> Self {
        Self(!self.0)
    }
}

/// The job that a segment has in its lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Role {
    /// The segment only marks a seam.
    Seam,
    Main,
    Carried,
}

/// Identifies the replayed notes of one recording and instrument that move together.
///
/// A lane has two groups, which take turns at each seam. New notes join the one that follows the
/// main curves, while the other follows the carried curves. So no note has to change its group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct NoteGroup {
    pub(crate) lane: LaneId,
    /// Whether the notes were played after an odd number of seams.
    pub(crate) is_odd: bool,
}
