//! Does the slow work before an action can take effect: decodes and prepares samples, streams the
//! long ones, and stretches takes. None of it runs under the engine's lock.
//!
//! Thread: any but audio. Imports: `action`, `link`.
#![allow(clippy::disallowed_types, clippy::disallowed_methods, reason = "not on the audio thread")]

mod chunks;
mod loaded;
mod samples;
mod stream;
pub(crate) mod takes;
mod threads;

pub(crate) use self::{
    loaded::{Loaded, LoadedInstrument, PrecomputedEdit, Renumbered},
    samples::SampleCache,
    stream::Streamer,
};
