//! Passes values that change often to the audio thread, without a lock.
//!
//! A queue would fill with stale values while the output is paused, and would then refuse the
//! newest. Here each owner has a slot, in which a new value replaces the one before it.

// These are imported through the parent module, so that the tests can substitute loom's atomics.
use super::atomic::{
    AtomicU32, AtomicU64, AtomicUsize,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};

/// The state of a slot that has no owner.
const FREE: u32 = 0;
const CLAIMED: u32 = 1 << 31;
/// The owner has finished with the slot. The reader frees it, so that no last value is lost.
const CLOSED: u32 = 1 << 30;

/// Slots of `N` values each. Any thread may write, and one thread takes.
pub(crate) struct LatestValues<const N: usize> {
    slots: Box<[Slot<N>]>,
    /// One more than the index of the last slot that has news, so that a single atomic load shows
    /// when there is none.
    news_end: AtomicUsize,
}

struct Slot<const N: usize> {
    /// The flags above, and one low bit for each value that has been set but not taken.
    state: AtomicU32,
    owner: AtomicU64,
    values: [AtomicU32; N],
}

impl<const N: usize> LatestValues<N> {
    pub fn new(slots: usize) -> Self {
        let free = |_| Slot {
            state: AtomicU32::new(FREE),
            owner: AtomicU64::new(0),
            values: [0; N].map(AtomicU32::new),
        };
        Self { slots: (0..slots).map(free).collect(), news_end: AtomicUsize::new(0) }
    }

    /// Gives `owner` a slot and returns its index, or returns `None` if every slot is in use.
    pub fn claim(&self, owner: u64) -> Option<usize> {
        let claim = |state| (state == FREE).then_some(CLAIMED);
        let is_won = |slot: &Slot<N>| slot.state.fetch_update(Acquire, Relaxed, claim).is_ok();
        let index = self.slots.iter().position(is_won)?;
        self.slots[index].owner.store(owner, Relaxed);
        Some(index)
    }

    /// Sets a run of a claimed slot's values, from the one numbered `which` on. They are one piece
    /// of news, but a reader that comes during the call may find some of them from the run before.
    pub fn set(&self, slot: usize, which: usize, values: &[u32]) {
        for (cell, &value) in self.slots[slot].values[which..].iter().zip(values) {
            cell.store(value, Relaxed);
        }
        self.announce(slot, 1 << which);
    }

    /// Gives a slot up. Its owner must not use it again.
    pub fn close(&self, slot: usize) {
        self.announce(slot, CLOSED);
    }

    /// Returns whether there may be anything to take.
    pub fn has_news(&self) -> bool {
        self.news_end.load(Relaxed) != 0
    }

    /// Calls `apply` with the owner, the number and the values from that number on, for everything
    /// that has been set since it was last taken. An owner's values stay in their slot until
    /// `is_ready` accepts that owner.
    pub fn take(&self, is_ready: impl Fn(u64) -> bool, mut apply: impl FnMut(u64, usize, &[u32])) {
        let end = self.news_end.swap(0, AcqRel);
        for (index, slot) in self.slots.iter().enumerate().take(end) {
            if slot.state.load(Acquire) & !CLAIMED == 0 {
                continue;
            }
            let owner = slot.owner.load(Relaxed);
            if !is_ready(owner) {
                self.news_end.fetch_max(index + 1, AcqRel);
                continue;
            }
            let news = slot.state.swap(CLAIMED, AcqRel);
            let values = slot.values.each_ref().map(|value| value.load(Relaxed));
            for which in (0..N).filter(|which| news & 1 << which != 0) {
                apply(owner, which, &values[which..]);
            }
            if news & CLOSED != 0 {
                slot.state.store(FREE, Release);
            }
        }
    }

    fn announce(&self, slot: usize, news: u32) {
        self.slots[slot].state.fetch_or(news, AcqRel);
        self.news_end.fetch_max(slot + 1, AcqRel);
    }
}
