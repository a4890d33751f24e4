//! Keeps the chunks that have been streamed within the engine's memory budget.
//!
//! A loop plays its chunks in the same order in every cycle. If they do not all fit, evicting the
//! least recently used would always evict the chunk that is needed next, and none would be reused.
//! So the cache evicts the chunks that have just been played, whose next turn is furthest off. The
//! others then serve every cycle. Only chunks that the music seems to have left behind go sooner.

use std::{
    cmp::Reverse,
    sync::{Arc, Weak},
};

use crate::{
    dsp::Chunk,
    link::SamplerClock,
    prepared::{Charge, Holder, MARK_INTERVAL, SampleMemory, Slot, Wave},
};

/// A chunk that has not been wanted for this long is taken to be no part of the loop.
const STALE_SECONDS: u64 = 60;

pub(super) struct ChunkCache {
    memory: Arc<SampleMemory>,
    /// The wave and the number of each chunk that is in a slot.
    held: Vec<(Weak<Wave>, usize)>,
    /// Evicted chunks that a voice still holds. The audio thread must not be the one to free them.
    retired: Vec<Chunk>,
    /// The frame before which another search for chunks to evict would find nothing new.
    next_search: u64,
    /// The length at which `held` is next cleared of the chunks of dropped waves.
    next_sweep: usize,
}

impl ChunkCache {
    pub fn new(memory: Arc<SampleMemory>) -> Self {
        Self { memory, held: vec![], retired: vec![], next_search: 0, next_sweep: 0 }
    }

    /// Counts some memory that streaming takes against the budget.
    pub fn charge(&self, bytes: usize) -> Charge {
        self.memory.charge(Holder::Cache, bytes)
    }

    /// Puts a chunk in its slot.
    pub fn insert(&mut self, (wave, number): (&Arc<Wave>, usize), slot: &Slot, chunk: Chunk) {
        let charge = self.charge(chunk.bytes());
        slot.fill(Some((chunk, charge)));
        self.held.push((Arc::downgrade(wave), number));
        if self.held.len() > self.next_sweep {
            self.held.retain(|(wave, _)| wave.strong_count() > 0);
            self.next_sweep = 2 * self.held.len();
        }
    }

    /// Evicts chunks until the budget is met, or until every chunk that is left is wanted.
    pub fn trim(&mut self, clock: &SamplerClock) {
        self.retired.retain(Chunk::is_shared);
        let (now, budget) = (clock.frame(), self.memory.budget());
        if self.memory.used() <= budget || now < self.next_search {
            return;
        }
        let stale = STALE_SECONDS * u64::from(clock.rate());
        self.held.sort_by_cached_key(|(wave, number)| {
            let idle = wave.upgrade().and_then(|it| Some(it.slot(*number)?.idle_frames(now)));
            idle.map(|idle| (Reverse(idle.max(stale)), idle))
        });
        // Evicting a little more than is needed makes searches rare.
        let is_over = || self.memory.used() > budget - budget / 32;
        self.held.retain(|(wave, number)| {
            let Some(wave) = wave.upgrade() else { return false };
            let evicted = wave.slot(*number).filter(|_| is_over()).and_then(|slot| slot.evict(now));
            let is_kept = evicted.is_none();
            self.retired.extend(evicted.filter(Chunk::is_shared));
            is_kept
        });
        if is_over() {
            self.next_search = now + MARK_INTERVAL;
        }
    }
}
