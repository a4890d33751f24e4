//! Lets any thread play, change and stop cues without taking a lock.

use std::sync::atomic::{
    AtomicU32, AtomicU64, AtomicUsize,
    Ordering::{AcqRel, Acquire},
};

use loop_core::{NoteId, Volume, When};

use super::{
    latest_values::LatestValues,
    space_change::EmitterId,
    tag::Tag,
    ticket_queue::{TicketQueue, Words},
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

/// A new value for one setting of a cue that has been played.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CueChange {
    Volume(Volume),
}

/// The index of a cue handle's slot for changes. The handle's first change claims the slot, so a
/// cue that never changes costs nothing.
#[derive(Debug)]
pub(crate) struct CueSlot(AtomicUsize);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Play {
    /// The generation of the bank that `cue` is an index into.
    pub generation: u32,
    pub cue: u16,
    pub volume: Volume,
    pub place: Place,
    pub when: When,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Place {
    Centre,
    Emitter(EmitterId),
    /// A distance in the game's units. The sound is attenuated, but has no direction.
    Distance(f32),
}

pub(crate) struct Triggers {
    /// Each cue handle holds a reservation in this queue.
    pub queue: TicketQueue,
    /// The newest settings of each cue that has been changed. A slot's owner is the cue's ticket.
    changes: LatestValues<{ CueChange::SETTINGS }>,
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
        self.changes.set(index, setting, bits);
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
        self.queue.push_reserved([STOP, Tag::note_of_triggered_cue(ticket).0, 0]);
    }

    /// Takes the next trigger before the ticket `end`, if the messages before that trigger have
    /// been taken. Only one thread may call this.
    pub fn take(&self, messages_taken: u64, end: u64) -> Option<Trigger> {
        Some(match self.queue.pop(messages_taken, end)? {
            (_, [STOP, note, _]) => Trigger::Stop(NoteId(note)),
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

impl CueChange {
    const SETTINGS: usize = 1;

    /// Returns the setting's number and its value.
    fn to_bits(self) -> (usize, u32) {
        match self {
            Self::Volume(volume) => (0, volume.get().to_bits()),
        }
    }

    fn from_bits(setting: usize, bits: u32) -> Option<Self> {
        match setting {
            0 => Volume::new(f32::from_bits(bits)).ok().map(Self::Volume),
            _ => None,
        }
    }
}

impl Play {
    fn to_words(self) -> Words {
        let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let place = match self.place {
            Place::Centre => 0,
            Place::Emitter(id) => join(1, id.0.into()),
            Place::Distance(distance) => join(2, distance.to_bits()),
        };
        let volume = self.volume.get().to_bits();
        [join(self.generation, self.cue.into()), join(self.when as u32, volume), place]
    }

    fn from_words(words: Words) -> Self {
        let [(generation, cue), (when, volume), place] =
            words.map(|word| ((word >> 32) as u32, word as u32));
        Self {
            generation,
            cue: cue as u16,
            volume: Volume::new(f32::from_bits(volume)).unwrap_or(Volume::SILENT),
            when: [When::Now, When::NextBeat, When::NextBar, When::NextCycle][when as usize],
            place: match place {
                (1, id) => Place::Emitter(EmitterId(id as u16)),
                (2, distance) => Place::Distance(f32::from_bits(distance)),
                _ => Place::Centre,
            },
        }
    }
}
