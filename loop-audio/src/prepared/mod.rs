//! Data that is ready for the audio thread to play: patches, streams, banks, soundtracks and HRTFs.
//!
//! A patch is a preset whose samples have been loaded and upsampled. Other threads build this data
//! and free it. The audio thread only plays it.
//!
//! Thread: any. Imports: `dsp`.

mod bank;
mod controllers;
mod hrtf;
mod patch;
mod soundtrack;
mod stream;
mod zone_index;

pub use self::hrtf::Hrtf;
pub(crate) use self::{
    bank::{BankTable, FADE_SECONDS, Line},
    controllers::Controllers,
    hrtf::{Filters, RATE, TAPS},
    patch::{Patch, PatchSlot, PatchZone, Sound, UseCount, ZoneSounds, pitch},
    soundtrack::Soundtrack,
    stream::{SampleFormat, Stream, StreamFile},
};
