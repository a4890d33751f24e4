//! Lets any thread play, change and stop cues without taking a lock.

use std::sync::atomic::{
    AtomicU32, AtomicU64, AtomicUsize,
    Ordering::{AcqRel, Acquire},
};

use loop_core::NoteId;

use super::{
    cue_change::{CueChange, Play},
    latest_values::LatestValues,
    tag::Tag,
    ticket_queue::TicketQueue,
};

/// The number of cues that can be queued for the audio thread.
const PLAYS: usize = 1024;
/// The number of cue handles that can exist at once. Each reserves a slot for its stop.
pub(crate) const HANDLES: usize = 3072;

const STOP: u64 = u64::MAX;
const NO_SLOT: usize = usize::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Trigger {
    Play(NoteId, Play),
    Change(NoteId, CueChange),
    Stop(NoteId),
}

/// The index of a cue handle's slot for changes. The handle's first change claims the slot, so a
/// cue that never changes costs nothing.
#[derive(Debug)]
pub(crate) struct CueSlot(AtomicUsize);

pub(crate) struct Triggers {
    /// Each cue handle holds a reservation in this queue.
    pub queue: TicketQueue<{ Play::WORDS }>,
    /// The newest settings of each cue that has been changed. A slot's owner is the cue's ticket.
    changes: LatestValues<{ CueChange::VALUES }>,
    /// The generation of the bank that is loaded.
    pub generation: AtomicU32,
    /// The number of cues that were dropped because a queue was full.
    pub dropped: AtomicU64,
}

impl Triggers {
    pub fn new() -> Self {
        Self {
            queue: TicketQueue::new(PLAYS, HANDLES),
            // A dropped handle's slot is freed by the audio thread. While that thread is paused,
            // only the cues that fit in the queue can need more slots.
            changes: LatestValues::new(HANDLES + PLAYS),
            generation: 0.into(),
            dropped: 0.into(),
        }
    }

    /// Queues a cue and returns its ticket, or `None` if the queue is full.
    pub fn play(&self, play: Play) -> Option<u64> {
        self.queue.push(play.to_words())
    }

    /// Changes the cue that has this ticket. Returns `None` if it needs a slot and none is free.
    pub fn change(&self, ticket: u64, slot: &CueSlot, change: CueChange) -> Option<()> {
        let mut index = slot.0.load(Acquire);
        if index == NO_SLOT {
            index = self.changes.claim(ticket)?;
            // Two threads may share the handle, and each may have claimed a slot for it.
            if let Err(first) = slot.0.compare_exchange(NO_SLOT, index, AcqRel, Acquire) {
                self.changes.close(std::mem::replace(&mut index, first));
            }
        }
        let (setting, bits) = change.to_bits();
        self.changes.set(index, setting, &bits);
        Some(())
    }

    /// Gives up the room that a cue handle held. Its last changes still arrive.
    pub fn end_handle(&self, slot: &mut CueSlot) {
        self.queue.end_reservation();
        if *slot.0.get_mut() != NO_SLOT {
            self.changes.close(*slot.0.get_mut());
        }
    }

    /// Queues a stop in the slot that a cue handle reserved. Each handle may call this once.
    pub fn stop(&self, ticket: u64) {
        self.queue.push_reserved([STOP, Tag::note_of_triggered_cue(ticket).0, 0, 0, 0]);
    }

    /// Takes the next trigger before the ticket `end`, if the messages before that trigger have
    /// been taken. Only one thread may call this.
    pub fn take(&self, messages_taken: u64, end: u64) -> Option<Trigger> {
        Some(match self.queue.pop(messages_taken, end)? {
            (_, [STOP, note, ..]) => Trigger::Stop(NoteId(note)),
            (ticket, words) => {
                Trigger::Play(Tag::note_of_triggered_cue(ticket), Play::from_words(words))
            }
        })
    }

    pub fn has_changes(&self) -> bool {
        self.changes.has_news()
    }

    /// Calls `apply` with each new change to a cue that has been taken. Only one thread may call
    /// this.
    pub fn take_changes(&self, mut apply: impl FnMut(Trigger)) {
        let is_taken = |ticket| self.queue.has_taken(ticket + 1);
        self.changes.take(is_taken, |ticket, setting, bits| {
            if let Some(change) = CueChange::from_bits(setting, bits) {
                apply(Trigger::Change(Tag::note_of_triggered_cue(ticket), change));
            }
        });
    }
}

impl Default for CueSlot {
    fn default() -> Self {
        Self(NO_SLOT.into())
    }
}
