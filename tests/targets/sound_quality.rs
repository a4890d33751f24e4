//! The engine's sound-quality tests, without the other tests that share their usual binary.

// This replaces the `test` attribute in every module.
#[cfg(target_arch = "wasm32")]
#[macro_use]
extern crate loopwood_export_test;

#[path = "../tests/engine/sound_quality.rs"]
mod sound_quality;
#[cfg(target_arch = "wasm32")]
mod wasm_host;
