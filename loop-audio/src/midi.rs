//! Standard MIDI files, as a player whose notes the engine records, and as a song's [`export`].
//! The feature `midi-input` adds `MidiInput`, for controllers.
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
    formats::{ExportOptions, Exported, MidiFile, export},
    tools::{RecordOptions, Recorded},
};
