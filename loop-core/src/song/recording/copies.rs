//! Recognises music that a delta would add to a song that has it already.

use std::collections::{BTreeSet, HashSet};

use super::{
    Recording,
    delta::{NamedClip, RecordingDelta},
};
use crate::{
    ClipNoteId, InstrumentId,
    song::{Key, Note, PlayerNumber},
    time::Ticks,
};

/// Music that another player may have copied already, and that must not be copied again.
#[derive(Default)]
pub(in crate::song) struct Copies {
    notes: BTreeSet<NoteKey>,
    pub(super) clips: HashSet<ClipKey>,
}

/// Some notes, named by what stays the same when they are moved or merged.
#[derive(Default)]
pub(in crate::song) struct NamedNotes(BTreeSet<(ClipNoteId, InstrumentId, Key)>);

type NoteKey = (Ticks, InstrumentId, Key, u32);
pub(super) type ClipKey = ([u64; 2], Ticks, Ticks, [u64; 2], bool, i8);

impl Copies {
    pub fn of<'a>(recordings: impl IntoIterator<Item = &'a Recording>) -> Self {
        let mut copies = Self::default();
        for source in recordings.into_iter().map(Recording::source) {
            copies.notes.extend(source.notes.iter().map(key_of));
            copies.clips.extend(source.clips.iter().map(|it| NamedClip::of(it).key()));
        }
        copies
    }

    pub(super) fn has_note(&self, note: &Note) -> bool {
        self.notes.contains(&key_of(note))
    }
}

impl NamedNotes {
    /// Returns the notes of these recordings that the deltas keep, and those that they remove.
    pub fn kept_and_removed<'a>(
        recordings: &[Recording],
        deltas: impl Iterator<Item = &'a RecordingDelta>,
    ) -> [Self; 2] {
        let removed = deltas.flat_map(|it| it.removed_notes.iter().map(|&note| (it.id, note)));
        let (removed, mut sets) = (HashSet::<_>::from_iter(removed), <[Self; 2]>::default());
        for recording in recordings {
            for note in recording.source().notes.iter() {
                let set = &mut sets[usize::from(removed.contains(&(recording.id, note.id())))];
                set.0.insert((note.id(), note.instrument, note.key));
            }
        }
        sets
    }

    /// Adds those of `other` whose ids no unrelated note can have. An inserted or loaded recording
    /// numbers its notes from 1, which is in the range of player 0.
    pub fn with_unique_ids_of(mut self, other: &Self) -> Self {
        self.0.extend(other.0.iter().filter(|it| PlayerNumber::of_note(it.0) > PlayerNumber(0)));
        self
    }

    pub(super) fn has(&self, note: &Note) -> bool {
        self.0.contains(&(note.id(), note.instrument, note.key))
    }
}

fn key_of(note: &Note) -> NoteKey {
    (note.at, note.instrument, note.key, note.velocity.get().to_bits())
}
