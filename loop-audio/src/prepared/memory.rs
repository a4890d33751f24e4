//! The account of the memory that an engine's samples take.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use loop_core::{Param, Value};

/// The bytes that an engine's prepared samples take, and the most that they should.
pub(crate) struct SampleMemory {
    budget: AtomicUsize,
    /// The bytes in use, indexed by [`Holder`].
    used: [AtomicUsize; 2],
}

/// What keeps some bytes in memory.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    /// A wave, for as long as it lives.
    Wave,
    /// The cache of streamed chunks and open files, which lets them go again.
    Cache,
}

impl Default for SampleMemory {
    fn default() -> Self {
        Self {
            budget: bytes_in(Param::SampleBudget.default_value()).into(),
            used: Default::default(),
        }
    }
}

impl SampleMemory {
    pub fn budget(&self) -> usize {
        self.budget.load(Relaxed)
    }

    pub fn set_budget(&self, megabytes: Value) {
        self.budget.store(bytes_in(megabytes), Relaxed);
    }

    pub fn used(&self) -> usize {
        self.used.iter().map(|bytes| bytes.load(Relaxed)).sum()
    }

    /// Returns the bytes that cannot be evicted.
    pub fn resident(&self) -> usize {
        self.used[Holder::Wave as usize].load(Relaxed)
    }

    /// Counts `bytes` as used, for as long as the result lives.
    pub fn charge(self: &Arc<Self>, holder: Holder, bytes: usize) -> Charge {
        self.used[holder as usize].fetch_add(bytes, Relaxed);
        Charge { memory: Arc::clone(self), holder, bytes }
    }
}

fn bytes_in(megabytes: Value) -> usize {
    (megabytes.number() * 1e6) as usize
}

/// Some bytes that count towards a [`SampleMemory`].
pub(crate) struct Charge {
    memory: Arc<SampleMemory>,
    holder: Holder,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.memory.used[self.holder as usize].fetch_sub(self.bytes, Relaxed);
    }
}
