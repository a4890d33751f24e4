use std::sync::Arc;

use arrayvec::ArrayVec;

use crate::link::patch::{Patch, PatchSlot};

/// The control side never has more replacements than this outstanding.
const MAX_REPLACED: usize = 64;

/// Each instrument's patch, and the replaced ones that are waiting for their voices to end.
pub(super) struct Patches {
    current: Box<[Option<Box<Patch>>]>,
    replaced: ArrayVec<Box<Patch>, MAX_REPLACED>,
    seed: u64,
}

impl Patches {
    pub fn new(seed: u64) -> Self {
        Self {
            current: (0..=PatchSlot::Bank.index()).map(|_| None).collect(),
            replaced: ArrayVec::new(),
            seed,
        }
    }

    pub fn set(&mut self, slot: PatchSlot, mut patch: Box<Patch>) {
        let seed = scramble(self.seed).wrapping_add((slot.index() as u64) << 32);
        for (zone, index) in patch.zones.iter_mut().zip(0..) {
            zone.set_first_turn(scramble(seed.wrapping_add(index)) >> 32);
        }
        if let Some(old) = self.current[slot.index()].replace(patch) {
            // Past the limit, a leak would do less harm than freeing on this thread.
            std::mem::forget(self.replaced.try_push(old));
        }
    }

    pub fn current(&mut self, slot: PatchSlot) -> Option<&mut Patch> {
        self.current[slot.index()].as_deref_mut()
    }

    pub fn take_retired(&mut self) -> Option<Box<Patch>> {
        let unused = self.replaced.iter().position(|patch| Arc::strong_count(&patch.lease) == 1)?;
        self.replaced.swap_pop(unused)
    }
}

/// The output function of SplitMix64.
pub(crate) fn scramble(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}
