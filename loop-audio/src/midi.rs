//! Reads and writes standard MIDI files. The engine can record a file's notes as if a player had
//! played them, and can [`export`] a song. [`ClockReceiver`] and [`MidiSender`] keep time with
//! other gear. The `midi-input` feature adds the system's ports, as `MidiInput` and `MidiOutput`.
//!
//! ```no_run
//! use loop_audio::midi::{MidiFile, RecordOptions};
//!
//! let recorded = MidiFile::load("groove.mid")?.record(&RecordOptions::default())?;
//! recorded.song.save("groove.ron")?;
//! # Ok::<(), loop_audio::Error>(())
//! ```

#[cfg(feature = "midi-input")]
pub use crate::device::{
    Footswitch, MidiInput, MidiInputError, MidiMap, MidiOutput, MidiOutputError,
};
pub use crate::{
    formats::{ExportOptions, Exported, MidiFile, Program, export},
    handles::{ClockReceiver, MidiMessage, MidiRouting, MidiSender},
    tools::{RecordOptions, Recorded},
};
