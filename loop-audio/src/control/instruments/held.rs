//! The keys that the player holds down, and the ids of live notes.

use std::sync::Arc;

use loop_core::{Expression, Key, NoteId};

use crate::{Error, action::NoteRef, link::HELD_KEYS};

/// The ids of scheduled notes count up from this one, so that a script can name them by number.
const SCHEDULED: u64 = 1 << 61;

#[derive(Default)]
pub(crate) struct HeldKeys {
    /// The presses that are down, oldest first.
    held: Vec<Held>,
    notes: u64,
    /// The number of notes that have been scheduled.
    pub scheduled: u64,
    /// Whether the next note is a scheduled one.
    pub is_scheduling: bool,
    last_note: u64,
}

struct Held {
    id: NoteId,
    instrument: Arc<str>,
    key: Key,
    /// The name or number that the press used. Another preset may map that name to another key.
    note: NoteRef,
    /// The values of the note's own expressions, in the order of `Expression::OF_A_NOTE`.
    values: [Option<f32>; 4],
}

impl HeldKeys {
    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn next_note(&mut self) -> NoteId {
        let (count, first) = if self.is_scheduling {
            (&mut self.scheduled, SCHEDULED)
        } else {
            (&mut self.notes, 0)
        };
        *count += 1;
        self.last_note = first + *count;
        self.last_note()
    }

    pub fn last_note(&self) -> NoteId {
        NoteId(self.last_note)
    }

    /// Returns the id of the scheduled note with this number.
    pub fn scheduled_note(number: u64) -> NoteId {
        NoteId(SCHEDULED + number.min(SCHEDULED - 1))
    }

    /// Returns the id of one press of a key. `older` is the number of presses that come before it.
    pub fn nth(&self, instrument: &str, key: Key, older: usize) -> Option<NoteId> {
        self.presses(instrument, key).nth(older).map(|(_, held)| held.id)
    }

    /// Returns the value of one of a held note's own expressions.
    pub fn value_mut(&mut self, id: NoteId, expression: Expression) -> Option<&mut Option<f32>> {
        let index = expression.index_in_a_note()?;
        Some(&mut self.held.iter_mut().find(|held| held.id == id)?.values[index])
    }

    pub fn press(
        &mut self,
        instrument: &Arc<str>,
        note: &NoteRef,
        key: Key,
    ) -> Result<NoteId, Error> {
        if self.held.len() == HELD_KEYS {
            return Err(Error::TooMany { what: "held keys", limit: HELD_KEYS });
        }
        let id = self.next_note();
        self.held.push(Held {
            id,
            instrument: instrument.clone(),
            key,
            note: note.clone(),
            values: [None; 4],
        });
        Ok(id)
    }

    /// Returns the key that is down for a press that used exactly this name or number, if there is
    /// one.
    pub fn key_pressed_as(&self, instrument: &str, note: &NoteRef) -> Option<Key> {
        let is_match = |held: &&Held| held.note == *note && *held.instrument == *instrument;
        self.held.iter().find(is_match).map(|held| held.key)
    }

    /// Removes one press of a key and returns its id. `older` is the number of presses of that key
    /// that come before it.
    pub fn release(&mut self, instrument: &str, key: Key, older: usize) -> Option<NoteId> {
        let (index, _) = self.presses(instrument, key).nth(older)?;
        Some(self.held.remove(index).id)
    }

    pub fn release_all(&mut self, instrument: &str) -> impl Iterator<Item = NoteId> {
        self.held.extract_if(.., move |held| *held.instrument == *instrument).map(|held| held.id)
    }

    /// Returns a press's instrument and key, and the number of older presses of that key that are
    /// down.
    pub fn find(&self, id: NoteId) -> Option<(Arc<str>, Key, usize)> {
        let Held { instrument, key, .. } = self.held.iter().find(|held| held.id == id)?;
        let older = self.presses(instrument, *key).position(|(_, held)| held.id == id)?;
        Some((instrument.clone(), *key, older))
    }

    fn presses(&self, instrument: &str, key: Key) -> impl Iterator<Item = (usize, &Held)> {
        let all = self.held.iter().enumerate();
        all.filter(move |(_, held)| held.key == key && *held.instrument == *instrument)
    }
}
