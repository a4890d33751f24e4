//! Reads and writes files: songs, scripts, MIDI files, SOFA files and WAV files.
//!
//! Thread: any but audio. Imports: `action`.
#![allow(clippy::expect_used, reason = "not on the audio thread")]

mod audio_folder;
mod midi;
mod playable;
mod ron_output;
mod script;
mod sofa;
mod song;
mod wav;

#[cfg(feature = "midi-input")]
pub(crate) use self::midi::{Channel, ChannelMessage, ExpressionReader, Reach, channel_of};
pub(crate) use self::{
    midi::{ChannelMix, MAX_HOURS, MidiNote, Moved},
    wav::sampler_chunk,
};
pub use self::{
    midi::{ExportOptions, Exported, MidiFile, Program, export},
    playable::Playable,
    wav::WavWriter,
};

/// The newest version of the song and script formats.
pub(crate) const VERSION: u32 = 2;
