use std::sync::Arc;

use super::note::Note;
use crate::{ClipNoteId, InstrumentId, id::TakeId, time::Ticks};

/// A log of the takes that were added to a recording, and of the edits made to their notes since.
///
/// A key that is held past the end of its take is added to the recording late. The log lets the
/// same edits be applied to that note.
#[derive(Clone, Debug, Default)]
pub(crate) struct TakeLog(Arc<[TakeLogEntry]>);

/// One entry of a [`TakeLog`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TakeLogEntry {
    /// This take's notes were added.
    TakeAdded(TakeId),
    /// The cycle was doubled from this length.
    Doubled(Ticks),
    /// The notes of the first instrument were moved to the second.
    Swapped(InstrumentId, InstrumentId),
}

impl TakeLog {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends a step. Edits made before the first take are not logged, as no late note needs them.
    pub fn push(&mut self, step: TakeLogEntry) {
        if !self.is_empty() || matches!(step, TakeLogEntry::TakeAdded(_)) {
            self.0 = [&*self.0, &[step]].concat().into();
        }
    }

    /// Returns the steps from the addition of `take` onwards, or `None` if that take is not in the
    /// recording.
    pub fn steps_since(&self, take: TakeId) -> Option<&[TakeLogEntry]> {
        let index = self.0.iter().rposition(|&step| step == TakeLogEntry::TakeAdded(take))?;
        Some(&self.0[index..])
    }
}

/// Applies the steps to a note, and visits the result and each repeat that doubling adds. The
/// repeats are numbered from the counter `last_id`.
pub(crate) fn apply_steps(
    steps: &[TakeLogEntry],
    mut note: Note,
    last_id: &mut ClipNoteId,
    visit: &mut impl FnMut(Note),
) {
    for (index, &step) in steps.iter().enumerate() {
        match step {
            TakeLogEntry::Doubled(length) => {
                let repeat = Note { at: note.at + length, played: Note::NEVER_PLAYED, ..note };
                if note.at < length {
                    apply_steps(&steps[index + 1..], repeat.numbered(last_id), last_id, visit);
                } else {
                    // A note beyond the cycle's end is silent. Move it so that it stays silent.
                    note = repeat;
                }
            }
            TakeLogEntry::Swapped(from, to) if note.instrument == from => note.instrument = to,
            TakeLogEntry::Swapped(..) | TakeLogEntry::TakeAdded(_) => {}
        }
    }
    visit(note);
}
