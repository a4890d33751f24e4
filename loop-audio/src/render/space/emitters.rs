//! Gives emitters their slots, and keeps an emitter that the game has removed while it is in use.

use std::ops::{Index, IndexMut};

use glam::Vec3;

use super::{
    motion::{Emitter, Motion},
    routes::Slot,
};
use crate::{
    dsp::EmitterAcoustics,
    link::{EMITTERS, EmitterId},
};

pub(super) struct Emitters {
    /// The emitters by [`Slot`]. The list grows within its capacity, as slots are first needed.
    all: Vec<Emitter>,
    /// The slot of each [`EmitterId`]. An id that has never been used has a slot past the end.
    slots: Box<[Slot]>,
    free: Vec<Slot>,
    /// The number of further orphans that there is room for. An orphan is an emitter that has no
    /// id, and lasts only while it has users.
    orphan_room: usize,
}

impl Emitters {
    pub fn new(orphans: usize) -> Self {
        Self {
            all: Vec::with_capacity(EMITTERS + orphans),
            slots: vec![Slot(u16::MAX); EMITTERS].into(),
            free: Vec::with_capacity(EMITTERS + orphans),
            orphan_room: orphans,
        }
    }

    pub fn all(&self) -> &[Emitter] {
        &self.all
    }

    /// Returns the greatest number of slots.
    pub fn capacity(&self) -> usize {
        self.all.capacity()
    }

    #[inline]
    pub fn slot_of(&self, id: EmitterId) -> Slot {
        self.slots[usize::from(id.0)]
    }

    #[inline]
    pub fn named(&mut self, id: EmitterId) -> &mut Emitter {
        let slot = self.slot_of(id);
        &mut self[slot]
    }

    /// Assigns an id to a new emitter. If the previous emitter with this id is in use and there is
    /// room for an orphan, that emitter keeps its slot.
    pub fn add(&mut self, id: EmitterId, position: Vec3) {
        let last = self.slot_of(id);
        let slot = match self.all.get_mut(last.index()) {
            Some(emitter) if emitter.users == 0 || self.orphan_room == 0 => last,
            Some(emitter) => {
                emitter.orphaned = true;
                self.orphan_room -= 1;
                self.vacant_slot()
            }
            None => self.vacant_slot(),
        };
        self.slots[usize::from(id.0)] = slot;
        let (motion, users) = (Motion::at(position), self[slot].users);
        self[slot] = Emitter { motion, users, ..Emitter::default() };
    }

    /// Adds an orphan, if there is room. The caller must hold it.
    pub fn add_orphan(&mut self, position: Vec3, acoustics: EmitterAcoustics) -> Option<Slot> {
        self.orphan_room = self.orphan_room.checked_sub(1)?;
        let slot = self.vacant_slot();
        self[slot] = Emitter { motion: Motion::at(position), acoustics, users: 0, orphaned: true };
        Some(slot)
    }

    pub fn hold(&mut self, slot: Slot) {
        self[slot].users += 1;
    }

    pub fn release(&mut self, slot: Slot) {
        self[slot].users -= 1;
        if self[slot].orphaned && self[slot].users == 0 {
            self.free.push(slot);
            self.orphan_room += 1;
        }
    }

    fn vacant_slot(&mut self) -> Slot {
        self.free.pop().unwrap_or_else(|| {
            self.all.push(Emitter::default());
            Slot(self.all.len() as u16 - 1)
        })
    }
}

impl Index<Slot> for Emitters {
    type Output = Emitter;

    #[inline]
    fn index(&self, slot: Slot) -> &Emitter {
        &self.all[slot.index()]
    }
}

impl IndexMut<Slot> for Emitters {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut Emitter {
        &mut self.all[slot.index()]
    }
}
