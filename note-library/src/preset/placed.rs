use crate::{Place, Problem, Zone};

/// A zone, with the place of the entry that it came from. The zone has no samples if none could be
/// found.
pub(crate) struct Placed {
    pub zone: Zone,
    pub place: Place,
    pub layout: Layout,
}

/// The way in which a zone's keys were chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// The zone has the keys that are nearer to its note or sound than to any other.
    Nearest,
    /// The keys are written out in the file.
    Written,
    /// The keys are written out in the file, and are meant to overlap other zones.
    Stacked,
}

impl Placed {
    /// Creates a problem at the zone's entry.
    pub fn problem(&self, cause: impl std::fmt::Display) -> Problem {
        Problem::at(self.place.clone(), cause)
    }

    pub fn is_synthesised(&self) -> bool {
        self.zone.samples.iter().any(|source| !source.is_encoded())
    }
}
