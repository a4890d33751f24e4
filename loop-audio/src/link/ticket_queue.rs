//! A queue that any thread writes with no lock, kept in step with a second queue, of orders.
//!
//! A sender claims a ticket, fills that slot and stamps it. The reader stops at the first slot with
//! no stamp, so a sender that is descheduled halfway delays later entries but never the reader.

// From the parent, so that the tests can put loom's atomics in their place.
use super::atomic::{
    AtomicU64, AtomicUsize,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};

pub(crate) type Words = [u64; 3];

pub(crate) struct TicketQueue {
    slots: Box<[Slot]>,
    /// The slots for ordinary entries. The rest are for reservations.
    capacity: u64,
    claimed: AtomicU64,
    taken: AtomicU64,
    reservations: AtomicUsize,
    /// An entry waits for the orders before it, and an order may wait for the entries before it.
    /// Each reads the other's count first, so they never wait for each other.
    messages_sent: AtomicU64,
}

#[derive(Default)]
struct Slot {
    /// One more than the ticket of the entry that is complete in it.
    stamp: AtomicU64,
    after_messages: AtomicU64,
    words: [AtomicU64; 3],
}

impl TicketQueue {
    pub fn new(capacity: usize, reservations: usize) -> Self {
        let slots = (0..capacity + reservations).map(|_| Slot::default()).collect();
        let (claimed, taken, reservations, messages_sent) = Default::default();
        Self { slots, capacity: capacity as u64, claimed, taken, reservations, messages_sent }
    }

    /// Sets room aside for one entry, and says whether there was any.
    pub fn reserve(&self) -> bool {
        let most = self.slots.len() - self.capacity as usize;
        let add = |count| (count < most).then_some(count + 1);
        self.reservations.fetch_update(AcqRel, Acquire, add).is_ok()
    }

    pub fn end_reservation(&self) {
        self.reservations.fetch_sub(1, Release);
    }

    /// The entry's ticket, or `None` if the queue is full.
    pub fn push(&self, words: Words) -> Option<u64> {
        let claim = |next| (next < self.taken.load(Acquire) + self.capacity).then_some(next + 1);
        let messages = self.messages_sent.load(Acquire);
        let ticket = self.claimed.fetch_update(AcqRel, Acquire, claim).ok()?;
        self.fill(ticket, messages, words);
        Some(ticket)
    }

    /// Each reservation may call this once, if a [`push`](Self::push) has succeeded under it.
    pub fn push_reserved(&self, words: Words) {
        let messages = self.messages_sent.load(Acquire);
        self.fill(self.claimed.fetch_add(1, AcqRel), messages, words);
    }

    /// Makes later entries wait until this many orders have been taken.
    pub fn note_messages_sent(&self, count: u64) {
        self.messages_sent.store(count, Release);
    }

    /// The ticket after the last one that has been handed out.
    pub fn end(&self) -> u64 {
        self.claimed.load(Acquire)
    }

    /// Whether every entry before the ticket `end` has been taken.
    pub fn has_taken(&self, end: u64) -> bool {
        self.taken.load(Relaxed) >= end
    }

    /// The next entry before `end`, if the orders before it have been taken. For one thread only.
    pub fn pop(&self, messages_taken: u64, end: u64) -> Option<(u64, Words)> {
        let ticket = Some(self.taken.load(Relaxed)).filter(|&ticket| ticket < end)?;
        let slot = self.slot(ticket);
        let complete = slot.stamp.load(Acquire) == ticket + 1;
        if !complete || slot.after_messages.load(Relaxed) > messages_taken {
            return None;
        }
        let words = slot.words.each_ref().map(|word| word.load(Relaxed));
        self.taken.store(ticket + 1, Release);
        Some((ticket, words))
    }

    fn fill(&self, ticket: u64, messages: u64, words: Words) {
        let slot = self.slot(ticket);
        slot.after_messages.store(messages, Relaxed);
        slot.words.iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
        slot.stamp.store(ticket + 1, Release);
    }

    fn slot(&self, ticket: u64) -> &Slot {
        &self.slots[(ticket % self.slots.len() as u64) as usize]
    }
}
