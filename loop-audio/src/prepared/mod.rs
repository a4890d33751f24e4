//! Data that is ready for the audio thread to play: patches, streams, banks, soundtracks and HRTFs.
//!
//! A patch is a preset whose samples have been loaded and turned into waves. Other threads build
//! this data and free it. The audio thread only plays it.
//!
//! Thread: any. Imports: `dsp`.

mod bank;
mod controllers;
mod hrtf;
mod instrument_mix;
mod memory;
mod patch;
mod soundtrack;
mod stream;
mod stretched;
mod wave;
mod zone_index;

pub use self::hrtf::Hrtf;
pub(crate) use self::{
    bank::{BankTable, Cue, FADE_SECONDS, Line},
    controllers::Controllers,
    hrtf::{Filters, RATE, TAPS},
    instrument_mix::InstrumentMix,
    memory::{Charge, Holder, SampleMemory},
    patch::{Patch, PatchSlot, PatchZone, Sound, UseCount, VIBRATO_ROOM_CENTS, ZoneSounds, pitch},
    soundtrack::{Soundtrack, SoundtrackOutput},
    stream::{MARK_INTERVAL, SECONDS_AHEAD, SampleFormat, Slot, SlotState, Stream},
    stretched::{Stretch, StretchedAudio},
    wave::Wave,
};
