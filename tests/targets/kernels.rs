//! The part of `loop-audio` that differs between processors, with its unit tests. An optimised build
//! of this file takes seconds, whereas one of all the crate's unit tests takes minutes.
#![allow(dead_code, reason = "its callers are left out")]

// This replaces the `test` attribute in every module.
#[cfg(target_arch = "wasm32")]
#[macro_use]
extern crate loopwood_export_test;

#[path = "../../loop-audio/src/dsp"]
mod dsp {
    mod block;
    mod flush;
    mod interpolator;
    pub mod kernel;

    use block::{BLOCK, Row};
}
#[cfg(target_arch = "wasm32")]
mod wasm_host;

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

/// The other tests would also pass if the portable kernel were the only one.
#[cfg(any(target_arch = "aarch64", target_arch = "wasm32"))]
#[test]
fn the_vector_kernel_is_chosen() {
    use dsp::kernel::InstructionSet;

    assert!(!matches!(InstructionSet::best(), InstructionSet::Portable(_)));
}
