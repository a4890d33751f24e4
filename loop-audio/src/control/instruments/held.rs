//! The keys that the player holds down, and the numbers of live notes.

use std::sync::Arc;

use loop_core::{Key, NoteId};

use crate::{Error, action::NoteRef, link::HELD_KEYS};

#[derive(Default)]
pub(crate) struct HeldKeys {
    /// Oldest first.
    held: Vec<Held>,
    notes: u64,
}

struct Held {
    id: NoteId,
    instrument: Arc<str>,
    key: Key,
    /// What the press called it. Another preset may have that name on another key.
    note: NoteRef,
}

impl HeldKeys {
    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn next_note(&mut self) -> NoteId {
        self.notes += 1;
        self.last_note()
    }

    pub fn last_note(&self) -> NoteId {
        NoteId(self.notes)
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
        self.held.push(Held { id, instrument: instrument.clone(), key, note: note.clone() });
        Ok(id)
    }

    /// The key that is down for a press of this very name, if there is one.
    pub fn key_pressed_as(&self, instrument: &str, note: &NoteRef) -> Option<Key> {
        let is_it = |held: &&Held| held.note == *note && *held.instrument == *instrument;
        self.held.iter().find(is_it).map(|held| held.key)
    }

    /// Lets go of the press of a key that has `older` ones before it, if there is one.
    pub fn release(&mut self, instrument: &str, key: Key, older: usize) -> Option<NoteId> {
        let (index, _) = self.presses(instrument, key).nth(older)?;
        Some(self.held.remove(index).id)
    }

    pub fn release_all(&mut self, instrument: &str) -> impl Iterator<Item = NoteId> {
        self.held.extract_if(.., move |held| *held.instrument == *instrument).map(|held| held.id)
    }

    /// A press's instrument and key, and how many older presses of that key are down.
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
