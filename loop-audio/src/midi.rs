//! Reads and writes standard MIDI files. The engine can record a file's notes as if a player had
//! played them, and can [`export`] a song. The `midi-input` feature adds `MidiInput`, which reads
//! controllers.
//!
//! ```no_run
//! use loop_audio::midi::{MidiFile, RecordOptions};
//!
//! let recorded = MidiFile::load("groove.mid")?.record(&RecordOptions::default())?;
//! recorded.song.save("groove.ron")?;
//! # Ok::<(), loop_audio::Error>(())
//! ```

#[cfg(feature = "midi-input")]
pub use crate::device::{Footswitch, MidiInput, MidiInputError, MidiMap};
pub use crate::{
    formats::{ExportOptions, Exported, MidiFile, Program, export},
    tools::{RecordOptions, Recorded},
};
