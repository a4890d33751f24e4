//! A loop machine and instrument sequencer for games and VR.

#[allow(dead_code)]
mod control;
#[allow(dead_code, unused_imports)]
mod dsp;
#[allow(dead_code)]
mod link;
#[allow(dead_code)]
mod render;

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;
