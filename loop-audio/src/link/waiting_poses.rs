//! How the audio thread learns of poses that found no room in the queue.
//!
//! A paused output leaves the queue full of old poses. Each thing's newest pose is posted here, so
//! that the sounds played meanwhile start in the right place.

use std::sync::atomic::{
    AtomicU64,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};

use atomic_float::AtomicF32;
use glam::{Quat, Vec3, Vec4};

use super::space_change::{EMITTERS, EmitterId, SpaceChange, Travel};

/// The listener's slot follows the emitters'.
const LISTENER: usize = EMITTERS;
const NEVER: u64 = u64::MAX;

/// One thread at a time posts, and one takes. Neither waits for the other.
pub(crate) struct WaitingPoses {
    slots: Box<[Slot]>,
    /// The least `after_messages` of any slot, so that an empty set costs one load to check.
    first_due: AtomicU64,
}

/// A pose that is read while it is overwritten may mix the old with the new. The writer then marks
/// the slot again, so the next block corrects that.
struct Slot {
    after_messages: AtomicU64,
    position: [AtomicF32; 3],
    orientation: [AtomicF32; 4],
}

impl WaitingPoses {
    pub fn new() -> Self {
        let empty = |_| Slot {
            after_messages: NEVER.into(),
            position: Default::default(),
            orientation: Default::default(),
        };
        Self { slots: (0..=LISTENER).map(empty).collect(), first_due: NEVER.into() }
    }

    /// Stores a pose to apply once the audio thread has taken `after_messages` orders in all. None
    /// of the later orders may hold an older pose of the same thing.
    pub fn post(&self, pose: SpaceChange, after_messages: u64) {
        let (index, position, orientation) = match pose {
            SpaceChange::Emitter(id, position, _) => (id.0.into(), position, Quat::IDENTITY),
            SpaceChange::Listener(position, orientation, _) => (LISTENER, position, orientation),
            _ => return,
        };
        let slot = &self.slots[index];
        let values = position.to_array().into_iter().chain(orientation.to_array());
        for (cell, value) in slot.position.iter().chain(&slot.orientation).zip(values) {
            cell.store(value, Relaxed);
        }
        slot.after_messages.store(after_messages, Release);
        self.first_due.fetch_min(after_messages, AcqRel);
    }

    /// Hands over each pose whose earlier orders have been taken.
    pub fn take(&self, messages_taken: u64, mut place: impl FnMut(SpaceChange)) {
        if self.first_due.load(Relaxed) > messages_taken {
            return;
        }
        // A swap sees every slot that was marked before it, which a store would not.
        self.first_due.swap(NEVER, AcqRel);
        let mut next_due = NEVER;
        for (index, slot) in self.slots.iter().enumerate() {
            let clear = |due| (due <= messages_taken).then_some(NEVER);
            match slot.after_messages.fetch_update(AcqRel, Acquire, clear) {
                Ok(_) => place(slot.read(index)),
                Err(due) => next_due = next_due.min(due),
            }
        }
        self.first_due.fetch_min(next_due, AcqRel);
    }
}

impl Slot {
    fn read(&self, index: usize) -> SpaceChange {
        let position = Vec3::from(self.position.each_ref().map(|cell| cell.load(Relaxed)));
        if index != LISTENER {
            return SpaceChange::Emitter(EmitterId(index as u16), position, Travel::Placed);
        }
        // A mix of two orientations may have any length.
        let orientation = Vec4::from(self.orientation.each_ref().map(|cell| cell.load(Relaxed)));
        let orientation = Quat::from_vec4(orientation.normalize_or(Vec4::W));
        SpaceChange::Listener(position, orientation, Travel::Placed)
    }
}
