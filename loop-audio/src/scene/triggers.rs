//! The queue by which any thread plays and stops cues without taking a lock.
//!
//! A sender claims a slot, fills it and stamps it. The audio thread stops at the first slot with
//! no stamp, so a sender that is descheduled halfway delays later cues but never the audio.

use std::sync::atomic::{
    AtomicU32, AtomicU64, AtomicUsize,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};

use loop_core::{NoteId, Volume, When};

use super::Tag;
use crate::spatial::EmitterId;

/// Cues that can wait for the audio thread.
const PLAYS: u64 = 1024;
/// Handles on cues that can be alive at once. Each has room set aside for its stop.
pub(crate) const HANDLES: usize = 3072;
const SLOTS: u64 = PLAYS + HANDLES as u64;

const STOP: u64 = u64::MAX;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Trigger {
    Play(NoteId, Play),
    Stop(NoteId),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Play {
    /// The bank that `cue` is an index into.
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
    /// In the game's units, from no direction.
    Distance(f32),
}

pub(crate) struct Triggers {
    slots: Box<[Slot]>,
    claimed: AtomicU64,
    taken: AtomicU64,
    handles: AtomicUsize,
    /// The orders sent so far. A trigger waits for those, and an order for the scene waits for the
    /// triggers before it. Each reads the other's count first, so neither waits on the other.
    pub orders_sent: AtomicU64,
    /// The bank that is loaded.
    pub generation: AtomicU32,
    /// Cues that found no room.
    pub dropped: AtomicU64,
}

#[derive(Default)]
struct Slot {
    /// One more than the ticket of the trigger that is complete in it.
    stamp: AtomicU64,
    after_orders: AtomicU64,
    words: [AtomicU64; 3],
}

impl Triggers {
    pub fn new() -> Self {
        let (claimed, taken, handles, orders_sent, generation, dropped) = Default::default();
        let slots = (0..SLOTS).map(|_| Slot::default()).collect();
        Self { slots, claimed, taken, handles, orders_sent, generation, dropped }
    }

    /// Sets room aside for a stop, and says whether there was any.
    pub fn add_handle(&self) -> bool {
        let add = |count| (count < HANDLES).then_some(count + 1);
        self.handles.fetch_update(AcqRel, Acquire, add).is_ok()
    }

    pub fn remove_handle(&self) {
        self.handles.fetch_sub(1, Release);
    }

    /// The note that the cue will be, or `None` if the queue is full.
    pub fn play(&self, play: Play) -> Option<NoteId> {
        let claim = |next| (next < self.taken.load(Acquire) + PLAYS).then_some(next + 1);
        let orders = self.orders_sent.load(Acquire);
        let ticket = self.claimed.fetch_update(AcqRel, Acquire, claim).ok()?;
        self.fill(ticket, orders, play.to_words());
        Some(Tag::triggered_note(ticket))
    }

    /// Each handle may call this once.
    pub fn stop(&self, note: NoteId) {
        let orders = self.orders_sent.load(Acquire);
        self.fill(self.claimed.fetch_add(1, AcqRel), orders, [STOP, note.0, 0]);
    }

    /// The ticket after the last one that has been handed out.
    pub fn end(&self) -> u64 {
        self.claimed.load(Acquire)
    }

    /// Whether every trigger before the ticket `end` has been taken.
    pub fn has_taken(&self, end: u64) -> bool {
        self.taken.load(Relaxed) >= end
    }

    /// The next trigger before `end`, if the orders before it have been taken. For one thread only.
    pub fn take(&self, orders_taken: u64, end: u64) -> Option<Trigger> {
        let ticket = self.taken.load(Relaxed);
        let slot = &self.slots[(ticket % SLOTS) as usize];
        let complete = ticket < end && slot.stamp.load(Acquire) == ticket + 1;
        if !complete || slot.after_orders.load(Relaxed) > orders_taken {
            return None;
        }
        let words = slot.words.each_ref().map(|word| word.load(Relaxed));
        self.taken.store(ticket + 1, Release);
        Some(match words {
            [STOP, note, _] => Trigger::Stop(NoteId(note)),
            words => Trigger::Play(Tag::triggered_note(ticket), Play::from_words(words)),
        })
    }

    fn fill(&self, ticket: u64, orders: u64, words: [u64; 3]) {
        let slot = &self.slots[(ticket % SLOTS) as usize];
        slot.after_orders.store(orders, Relaxed);
        slot.words.iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
        slot.stamp.store(ticket + 1, Release);
    }
}

impl Play {
    fn to_words(self) -> [u64; 3] {
        let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        let place = match self.place {
            Place::Centre => 0,
            Place::Emitter(id) => join(1, id.0.into()),
            Place::Distance(distance) => join(2, distance.to_bits()),
        };
        let volume = self.volume.get().to_bits();
        [join(self.generation, self.cue.into()), join(self.when as u32, volume), place]
    }

    fn from_words(words: [u64; 3]) -> Self {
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
