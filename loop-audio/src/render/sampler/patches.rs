use std::sync::Arc;

use loop_core::Random;

use crate::prepared::{Patch, PatchSlot};

/// Each instrument's patch, and the replaced ones that are waiting for their voices to end.
pub(super) struct Patches {
    current: Box<[Option<Box<Patch>>]>,
    /// This never grows past its capacity, provided that `take_retired` empties it of unused
    /// patches after each change.
    #[expect(clippy::vec_box, reason = "unboxing a patch would free its box on the audio thread")]
    replaced: Vec<Box<Patch>>,
    seed: u64,
}

impl Patches {
    /// Makes an empty table. Each of the `voices` may keep one replaced patch alive, so that much
    /// room is reserved.
    pub fn new(seed: u64, voices: usize) -> Self {
        Self {
            current: (0..=PatchSlot::Bank.index()).map(|_| None).collect(),
            replaced: Vec::with_capacity(voices + 1),
            seed,
        }
    }

    pub fn set(&mut self, slot: PatchSlot, mut patch: Option<Box<Patch>>) {
        let seed = Random::hash(self.seed).wrapping_add((slot.index() as u64) << 32);
        // A bank's zones share one key but belong to different cues, so their round-robins must not
        // be linked.
        let has_stacks = !matches!(slot, PatchSlot::Bank);
        patch.iter_mut().for_each(|patch| patch.seed(seed, has_stacks));
        self.replaced.extend(std::mem::replace(&mut self.current[slot.index()], patch));
    }

    pub fn current(&mut self, slot: PatchSlot) -> Option<&mut Patch> {
        self.current[slot.index()].as_deref_mut()
    }

    pub fn take_retired(&mut self) -> Option<Box<Patch>> {
        let unused =
            self.replaced.iter().position(|patch| Arc::strong_count(&patch.use_count) == 1)?;
        Some(self.replaced.swap_remove(unused))
    }
}
