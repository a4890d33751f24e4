use std::sync::Arc;

use super::note::Note;
use crate::{ClipNoteId, InstrumentId, id::TakeId, time::Ticks};

/// The takes that went into a recording, and what has been done to their notes since.
///
/// A key held past its take's end joins the recording late, and has to catch up with those edits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lineage(Arc<[Step]>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    Took(TakeId),
    /// The cycle was doubled from this length.
    Doubled(Ticks),
    Swapped(InstrumentId, InstrumentId),
}

impl Lineage {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, step: Step) {
        if !self.is_empty() || matches!(step, Step::Took(_)) {
            self.0 = [&*self.0, &[step]].concat().into();
        }
    }

    /// What has been done to the notes of `take`, or `None` if that take is not in the recording.
    pub fn steps_since(&self, take: TakeId) -> Option<&[Step]> {
        let index = self.0.iter().rposition(|&step| step == Step::Took(take))?;
        Some(&self.0[index..])
    }
}

/// Applies the steps to a note, and visits the result and each repeat that doubling adds. The
/// repeats are numbered from the counter `last_id`.
pub(crate) fn apply_steps(
    steps: &[Step],
    mut note: Note,
    last_id: &mut ClipNoteId,
    visit: &mut impl FnMut(Note),
) {
    for (index, &step) in steps.iter().enumerate() {
        match step {
            Step::Doubled(length) => {
                let repeat = Note { at: note.at + length, played: Note::NEVER_PLAYED, ..note };
                if note.at < length {
                    apply_steps(&steps[index + 1..], repeat.numbered(last_id), last_id, visit);
                } else {
                    // A silent note beyond the end stays beyond it.
                    note = repeat;
                }
            }
            Step::Swapped(from, to) if note.instrument == from => note.instrument = to,
            Step::Swapped(..) | Step::Took(_) => {}
        }
    }
    visit(note);
}
