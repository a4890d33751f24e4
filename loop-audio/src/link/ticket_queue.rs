//! A queue that any thread can write without a lock. Its entries stay in order with the messages of
//! a second queue.
//!
//! A sender claims a ticket, fills that ticket's slot and then stamps the slot as complete. The
//! reader stops at the first slot with no stamp. So a sender that is descheduled halfway delays
//! later entries, but never blocks the reader.

// These are imported through the parent module, so that the tests can substitute loom's atomics.
use super::atomic::{
    AtomicU64, AtomicUsize,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};

/// A queue of entries that are `N` words each.
pub(crate) struct TicketQueue<const N: usize> {
    slots: Box<[Slot<N>]>,
    /// The number of slots for ordinary entries. The other slots are for reservations.
    capacity: u64,
    claimed: AtomicU64,
    taken: AtomicU64,
    reservations: AtomicUsize,
    /// The number of messages sent on the other queue. An entry waits for the messages before it,
    /// and a message may wait for the entries before it. Each sender reads the other queue's count
    /// before it adds to its own, so an entry and a message never wait for each other.
    messages_sent: AtomicU64,
}

struct Slot<const N: usize> {
    /// The entry's ticket plus one. It is stored last, to mark the entry as complete.
    stamp: AtomicU64,
    after_messages: AtomicU64,
    words: [AtomicU64; N],
}

impl<const N: usize> TicketQueue<N> {
    pub fn new(capacity: usize, reservations: usize) -> Self {
        let empty = |_| Slot {
            stamp: AtomicU64::new(0),
            after_messages: AtomicU64::new(0),
            words: [0; N].map(AtomicU64::new),
        };
        let slots = (0..capacity + reservations).map(empty).collect();
        let (claimed, taken, reservations, messages_sent) = Default::default();
        Self { slots, capacity: capacity as u64, claimed, taken, reservations, messages_sent }
    }

    /// Reserves room for one entry. Returns false if every reservation is in use.
    pub fn reserve(&self) -> bool {
        let most = self.slots.len() - self.capacity as usize;
        let add = |count| (count < most).then_some(count + 1);
        self.reservations.fetch_update(AcqRel, Acquire, add).is_ok()
    }

    pub fn end_reservation(&self) {
        self.reservations.fetch_sub(1, Release);
    }

    /// Adds an entry and returns its ticket, or returns `None` if the queue is full.
    pub fn push(&self, words: [u64; N]) -> Option<u64> {
        let claim = |next| (next < self.taken.load(Acquire) + self.capacity).then_some(next + 1);
        let messages = self.messages_sent.load(Acquire);
        let ticket = self.claimed.fetch_update(AcqRel, Acquire, claim).ok()?;
        self.fill(ticket, messages, words);
        Some(ticket)
    }

    /// Adds an entry in reserved room, so it cannot fail. The holder of a reservation may call this
    /// once, and only after a [`push`](Self::push) has succeeded while it held the reservation.
    pub fn push_reserved(&self, words: [u64; N]) {
        let messages = self.messages_sent.load(Acquire);
        self.fill(self.claimed.fetch_add(1, AcqRel), messages, words);
    }

    /// Makes later entries wait until `count` messages have been taken.
    pub fn set_messages_sent(&self, count: u64) {
        self.messages_sent.store(count, Release);
    }

    /// Returns the next ticket that will be claimed.
    pub fn end(&self) -> u64 {
        self.claimed.load(Acquire)
    }

    /// Returns whether every entry before the ticket `end` has been taken.
    pub fn has_taken(&self, end: u64) -> bool {
        self.taken.load(Relaxed) >= end
    }

    /// Takes the next entry and its ticket, if the ticket is before `end` and the messages before
    /// the entry have been taken. Only one thread may call this.
    pub fn pop(&self, messages_taken: u64, end: u64) -> Option<(u64, [u64; N])> {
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

    fn fill(&self, ticket: u64, messages: u64, words: [u64; N]) {
        let slot = self.slot(ticket);
        slot.after_messages.store(messages, Relaxed);
        slot.words.iter().zip(words).for_each(|(word, value)| word.store(value, Relaxed));
        slot.stamp.store(ticket + 1, Release);
    }

    fn slot(&self, ticket: u64) -> &Slot<N> {
        &self.slots[(ticket % self.slots.len() as u64) as usize]
    }
}
