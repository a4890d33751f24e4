//! The table of the cues that are playing or waiting.

use std::ops::{Index, IndexMut};

use loop_core::NoteId;

use super::instance::Instance;
use crate::{
    link::{Notification, PLAYING_CUES},
    render::{chains::Chains, scene::context::SceneContext},
};

pub(super) struct Instances {
    /// Each slot's present or last instance. The list grows within its capacity.
    slots: Vec<Instance>,
    is_used: Vec<bool>,
    free: Vec<usize>,
    by_note: Chains,
    added: u64,
}

impl Instances {
    pub fn new() -> Self {
        Self {
            slots: Vec::with_capacity(PLAYING_CUES),
            is_used: Vec::with_capacity(PLAYING_CUES),
            free: Vec::with_capacity(PLAYING_CUES),
            by_note: Chains::new(PLAYING_CUES),
            added: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }

    pub fn is_full(&self) -> bool {
        self.len() == PLAYING_CUES
    }

    /// Returns a number that is greater than every slot in use.
    pub fn end(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn is_used(&self, slot: usize) -> bool {
        self.is_used.get(slot) == Some(&true)
    }

    pub fn find(&self, note: NoteId) -> Option<usize> {
        self.by_note.slots(note.0).find(|&slot| self.slots[slot].note == note)
    }

    /// Adds an instance to a table that is not full, and returns its slot.
    pub fn add(&mut self, mut instance: Instance, context: &SceneContext) -> usize {
        let slot = self.free.pop().unwrap_or(self.slots.len());
        self.added += 1;
        instance.number = self.added;
        self.by_note.insert(instance.note.0, slot);
        context.link.atomics.playing_cues.set(slot, Some(instance.note));
        if let Some(last) = self.slots.get_mut(slot) {
            // The slot may still be in the list of busy cues.
            instance.is_busy = last.is_busy;
            (*last, self.is_used[slot]) = (instance, true);
        } else {
            self.slots.push(instance);
            self.is_used.push(true);
        }
        slot
    }

    /// Ends an instance, and tells the game.
    pub fn remove(&mut self, slot: usize, context: &mut SceneContext) {
        let Instance { note, name, route, .. } = self.slots[slot];
        self.is_used[slot] = false;
        self.free.push(slot);
        self.by_note.remove(slot);
        context.chain.space.release(route);
        context.link.atomics.playing_cues.set(slot, None);
        context.announce(Notification::CueEnd(note, name));
    }
}

impl Index<usize> for Instances {
    type Output = Instance;

    #[inline]
    fn index(&self, slot: usize) -> &Instance {
        &self.slots[slot]
    }
}

impl IndexMut<usize> for Instances {
    #[inline]
    fn index_mut(&mut self, slot: usize) -> &mut Instance {
        &mut self.slots[slot]
    }
}
