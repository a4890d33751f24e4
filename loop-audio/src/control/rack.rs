use std::sync::Arc;

use loop_core::{InstrumentId, Key, NoteId};
use note_library::{Preset, PresetKind};

use super::loaded::LoadedInstrument;
use crate::{
    Error,
    link::{HELD_KEYS, INSTRUMENTS, Message, RETIRING_PATCHES},
    spatial::EmitterId,
};

/// The engine's instruments, and what the player holds down on them.
#[derive(Default)]
pub(super) struct Rack {
    pub slots: Vec<Slot>,
    /// Replaced patches that the audio thread has not given back.
    pub retiring: usize,
    /// Oldest first.
    held: Vec<Held>,
    notes: u64,
}

pub(super) struct Slot {
    pub name: Arc<str>,
    pub preset: Preset,
    /// Whether a bank gave it its preset, so that the next bank may too.
    pub from_a_bank: bool,
    pub pedal: bool,
    pub player_offset: Option<f64>,
    pub emitter: Option<EmitterId>,
}

#[derive(Clone, Copy)]
struct Held {
    id: NoteId,
    instrument: InstrumentId,
    key: Key,
}

impl Rack {
    pub fn find(&self, name: &str) -> Result<InstrumentId, Error> {
        let index = self.slots.iter().position(|slot| *slot.name == *name);
        index.map(|index| InstrumentId(index as u8)).ok_or_else(|| Error::NoInstrument(name.into()))
    }

    pub fn slot(&self, id: InstrumentId) -> &Slot {
        &self.slots[usize::from(id.0)]
    }

    pub fn slot_mut(&mut self, id: InstrumentId) -> &mut Slot {
        &mut self.slots[usize::from(id.0)]
    }

    pub fn is_pitched(&self, id: InstrumentId) -> bool {
        self.slot(id).preset.kind() != PresetKind::Kit
    }

    /// The preset's name, with a number after it if that is taken.
    pub fn free_name(&self, preset: &Preset) -> Arc<str> {
        let base = preset.name();
        let numbered = (2..).map(|number| format!("{base} {number}"));
        let mut names = [base.to_owned()].into_iter().chain(numbered);
        names.find(|name| self.find(name).is_err()).unwrap_or_default().into()
    }

    /// Checks for room to install instruments, and to replace `others` patches that are not theirs.
    pub fn check_room<'a>(
        &self,
        names: impl Iterator<Item = &'a str>,
        others: usize,
    ) -> Result<(), Error> {
        let (replaced, added): (Vec<_>, Vec<_>) = names.partition(|name| self.find(name).is_ok());
        if self.slots.len() + added.len() > INSTRUMENTS {
            return Err(Error::TOO_MANY_INSTRUMENTS);
        }
        if self.retiring + replaced.len() + others > RETIRING_PATCHES {
            let what = "replaced presets that still sound";
            return Err(Error::TooMany { what, limit: RETIRING_PATCHES });
        }
        Ok(())
    }

    /// Adds an instrument or replaces its preset, and returns the message that says so.
    pub fn install(&mut self, instrument: LoadedInstrument) -> Message {
        let LoadedInstrument { name, preset, patch } = instrument;
        let slot = match self.find(&name) {
            Ok(id) => {
                let slot = self.slot_mut(id);
                (slot.preset, slot.from_a_bank) = (preset, false);
                self.retiring += 1;
                id
            }
            Err(_) => {
                self.slots.push(Slot {
                    name,
                    preset,
                    from_a_bank: false,
                    pedal: false,
                    player_offset: None,
                    emitter: None,
                });
                InstrumentId(self.slots.len() as u8 - 1)
            }
        };
        Message::Patch { slot, patch: Box::new(patch), pitched: self.is_pitched(slot) }
    }

    pub fn is_any_key_down(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn is_anything_held(&self) -> bool {
        self.is_any_key_down() || self.slots.iter().any(|slot| slot.pedal)
    }

    pub fn next_note(&mut self) -> NoteId {
        self.notes += 1;
        self.last_note()
    }

    pub fn last_note(&self) -> NoteId {
        NoteId(self.notes)
    }

    pub fn press(&mut self, instrument: InstrumentId, key: Key) -> Result<NoteId, Error> {
        if self.held.len() == HELD_KEYS {
            return Err(Error::TooMany { what: "held keys", limit: HELD_KEYS });
        }
        let id = self.next_note();
        self.held.push(Held { id, instrument, key });
        Ok(id)
    }

    /// Lets go of the press of a key that has `older` ones before it, if there is one.
    pub fn release(&mut self, instrument: InstrumentId, key: Key, older: usize) -> Option<NoteId> {
        let (index, _) = self.presses(instrument, key).nth(older)?;
        Some(self.held.remove(index).id)
    }

    pub fn release_all(&mut self, instrument: InstrumentId) -> impl Iterator<Item = NoteId> {
        self.held.extract_if(.., move |held| held.instrument == instrument).map(|held| held.id)
    }

    /// How many older presses of the same key are down, if this one still is.
    pub fn older_presses(&self, instrument: InstrumentId, key: Key, id: NoteId) -> Option<usize> {
        self.presses(instrument, key).position(|(_, held)| held.id == id)
    }

    fn presses(&self, instrument: InstrumentId, key: Key) -> impl Iterator<Item = (usize, &Held)> {
        let all = self.held.iter().enumerate();
        all.filter(move |(_, held)| (held.instrument, held.key) == (instrument, key))
    }
}
