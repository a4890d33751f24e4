//! Lets any thread ask whether a cue still plays, without a lock.

use std::sync::atomic::{
    AtomicU64, AtomicUsize,
    Ordering::{Acquire, Relaxed, Release},
};

use loop_core::NoteId;

use super::tag::Tag;

/// The number of cues that can be playing or waiting at once.
pub(crate) const PLAYING_CUES: usize = 8192;

const VACANT: u64 = 0;
const NOT_SEARCHED: usize = usize::MAX;

/// The slot in which a handle found its cue. A cue never changes its slot, so a game that asks
/// about each of its cues in every frame searches only once for each.
#[derive(Debug)]
pub(crate) struct FoundSlot(AtomicUsize);

impl Default for FoundSlot {
    fn default() -> Self {
        Self(NOT_SEARCHED.into())
    }
}

/// The notes of the cues that have not ended. Only the audio thread writes.
pub(crate) struct PlayingCues {
    notes: Box<[AtomicU64]>,
    /// The number of slots that have ever been used.
    used: AtomicUsize,
    /// The note of the last cue that was taken from the trigger queue, and of the last from the
    /// message queue. Each queue delivers its cues in the order of their notes.
    last_taken: [AtomicU64; 2],
}

impl PlayingCues {
    pub fn new() -> Self {
        let notes = (0..PLAYING_CUES).map(|_| VACANT.into()).collect();
        Self { notes, used: 0.into(), last_taken: Default::default() }
    }

    pub fn set(&self, slot: usize, note: Option<NoteId>) {
        self.notes[slot].store(note.map_or(VACANT, |note| note.0), Relaxed);
        self.used.fetch_max(slot + 1, Relaxed);
    }

    /// Marks a cue as taken from its queue. If it has a slot, that must be set first.
    pub fn mark_taken(&self, note: NoteId) {
        self.last_taken_like(note).store(note.0, Release);
    }

    /// Returns whether a cue that has been sent is still on its way, waiting or playing.
    pub fn contains(&self, note: NoteId, found: &FoundSlot) -> bool {
        if self.last_taken_like(note).load(Acquire) < note.0 {
            return true;
        }
        let holds_note = |slot: &usize| self.notes[*slot].load(Relaxed) == note.0;
        if found.0.load(Relaxed) == NOT_SEARCHED {
            // No slot will hold a cue that has ended, so any slot gives the right answer for it.
            let slot = (0..self.used.load(Relaxed)).find(holds_note).unwrap_or(0);
            found.0.store(slot, Relaxed);
        }
        holds_note(&found.0.load(Relaxed))
    }

    fn last_taken_like(&self, note: NoteId) -> &AtomicU64 {
        &self.last_taken[usize::from(note.0 < Tag::note_of_triggered_cue(0).0)]
    }
}
