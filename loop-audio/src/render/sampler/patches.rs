use std::sync::Arc;

use crate::link::patch::{Patch, PatchSlot};

/// Each instrument's patch, and the replaced ones that are waiting for their voices to end.
pub(super) struct Patches {
    current: Box<[Option<Box<Patch>>]>,
    /// It never grows past its capacity, as long as the retired ones are taken after each change.
    #[expect(clippy::vec_box, reason = "unboxing a patch would free its box on the audio thread")]
    replaced: Vec<Box<Patch>>,
    seed: u64,
}

impl Patches {
    /// Each of `voices` may be the last to sound from a replaced patch.
    pub fn new(seed: u64, voices: usize) -> Self {
        Self {
            current: (0..=PatchSlot::Bank.index()).map(|_| None).collect(),
            replaced: Vec::with_capacity(voices + 1),
            seed,
        }
    }

    pub fn set(&mut self, slot: PatchSlot, mut patch: Option<Box<Patch>>) {
        let seed = scramble(self.seed).wrapping_add((slot.index() as u64) << 32);
        for (zone, index) in patch.iter_mut().flat_map(|patch| &mut patch.zones).zip(0..) {
            zone.set_first_turn(scramble(seed.wrapping_add(index)) >> 32);
        }
        self.replaced.extend(std::mem::replace(&mut self.current[slot.index()], patch));
    }

    pub fn current(&mut self, slot: PatchSlot) -> Option<&mut Patch> {
        self.current[slot.index()].as_deref_mut()
    }

    pub fn take_retired(&mut self) -> Option<Box<Patch>> {
        let unused = self.replaced.iter().position(|patch| Arc::strong_count(&patch.lease) == 1)?;
        Some(self.replaced.swap_remove(unused))
    }
}

/// The output function of SplitMix64.
pub(crate) fn scramble(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}
