//! Passes poses to the audio thread when the message queue has no room for them.
//!
//! While the output is paused, the queue fills with old poses. The newest pose of each emitter and
//! of the listener is stored here, so that sounds played meanwhile start in the right place.

use std::sync::atomic::{
    AtomicU64,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};

use atomic_float::AtomicF32;
use glam::{Quat, Vec3, Vec4};

use super::space_change::{EMITTERS, EmitterId, SpaceChange, Travel};

/// The index of the listener's slot, which comes after the emitters' slots.
const LISTENER: usize = EMITTERS;
const NEVER: u64 = u64::MAX;

/// One pose slot for each emitter and one for the listener. One thread at a time posts, and one
/// thread takes. Neither waits for the other.
pub(crate) struct WaitingPoses {
    slots: Box<[Slot]>,
    /// The least `after_messages` of any slot, so that a single atomic load shows when no pose is
    /// due.
    first_due: AtomicU64,
}

/// The newest pose of one emitter, or of the listener.
///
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

    /// Stores a pose to apply once the audio thread has taken `after_messages` messages in all. No
    /// later message may hold an older pose of the same emitter or listener.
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

    /// Calls `place` with each pose that is due once `messages_taken` messages have been taken.
    pub fn take(&self, messages_taken: u64, mut place: impl FnMut(SpaceChange)) {
        if self.first_due.load(Relaxed) > messages_taken {
            return;
        }
        // Unlike a store, a swap also acquires, so the loop sees every slot marked before it.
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
        // A read during a write can mix two orientations, so the quaternion must be normalised.
        let orientation = Vec4::from(self.orientation.each_ref().map(|cell| cell.load(Relaxed)));
        let orientation = Quat::from_vec4(orientation.normalize_or(Vec4::W));
        SpaceChange::Listener(position, orientation, Travel::Placed)
    }
}
