//! The part of `loop-audio` that differs on ARM, with its tests. An optimised build of this file
//! takes seconds, whereas one of the whole crate takes minutes.
#![allow(dead_code, reason = "its callers are left out")]

#[path = "../../loop-audio/src/dsp"]
mod dsp {
    mod block;
    mod flush;
    mod interpolator;
    mod kernel;

    use block::{BLOCK, Row};
}

#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;
