//! Tools for authors, which run an engine of their own: baking a preset into samples, recording a
//! MIDI file, and rendering a seamless loop.
//!
//! Thread: caller. Imports: `offline`.

mod bake;
mod record;
mod seamless;

pub use self::{
    bake::{Bake, BakeOptions},
    record::{RecordOptions, Recorded},
    seamless::SeamlessLoop,
};
