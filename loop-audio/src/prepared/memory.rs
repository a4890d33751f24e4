//! The account of the memory that an engine's samples take.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use loop_core::{Param, Value};

/// The bytes that an engine's prepared samples take, and the most that they should.
pub(crate) struct SampleMemory {
    budget: AtomicUsize,
    used: AtomicUsize,
}

impl Default for SampleMemory {
    fn default() -> Self {
        Self { budget: bytes_in(Param::SampleBudget.default_value()).into(), used: 0.into() }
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
        self.used.load(Relaxed)
    }

    /// Counts `bytes` as used, for as long as the result lives.
    pub fn charge(self: &Arc<Self>, bytes: usize) -> Charge {
        self.used.fetch_add(bytes, Relaxed);
        Charge { memory: Arc::clone(self), bytes }
    }
}

fn bytes_in(megabytes: Value) -> usize {
    (megabytes.number() * 1e6) as usize
}

/// Some bytes that count towards a [`SampleMemory`].
pub(crate) struct Charge {
    memory: Arc<SampleMemory>,
    bytes: usize,
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.memory.used.fetch_sub(self.bytes, Relaxed);
    }
}
