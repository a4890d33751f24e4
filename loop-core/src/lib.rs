//! The loop machine as pure logic: no I/O, no threads, no sound.
//!
//! A [`Song`] holds [`Section`]s, which hold [`Recording`]s of one cycle each, which hold
//! [`Note`]s. Two state machines share it:
//!
//! - The [`Machine`] plays a copy of the song and records takes. It never allocates, so it can
//!   run on an audio thread.
//! - The [`Editor`] owns the song and its undo history. It takes in the machine's [`Report`]s and
//!   hands the machine new copies.
//!
//! A [`Replica`] follows the machine from the editor's thread, and tells what the commands that are
//! still on their way will do.
//!
//! Games use both through the `loop-audio` crate.

mod arrangement;
mod clock;
mod cycle;
mod editor;
mod error;
pub mod hands;
mod instrument_set;
pub mod limits;
mod lineage;
mod machine;
mod mix;
mod musical_key;
mod note;
mod quantize;
mod recording;
mod section;
mod song;
mod soundtrack;
mod taps;
mod time;
mod tweak;
mod unit;

pub use arrangement::Arrangement;
pub use cycle::{Bars, Cycle, Meter, Phase};
pub use editor::{Editor, KeptWork};
pub use error::Error;
pub use instrument_set::InstrumentSet;
pub use machine::{
    Change, Command, Forecast, Input, LiveNote, Machine, MachineEvent, PlayedNote, RecordState,
    Replica, Report, Signal, Snapshot, Stage, TakeInfo, TakePlan, Transport, TransportState, When,
};
pub use mix::{Mix, Pan, Semitones, Volume};
pub use musical_key::{MusicalKey, UnknownKey};
pub use note::{InstrumentId, Key, Note, NoteId, NoteKind, Velocity};
pub use quantize::{Grid, Quantize, Strength, Swing};
pub use recording::{Recording, RecordingId};
pub use section::{Section, SectionId};
pub use song::Song;
pub use taps::{TapOffset, TapTempo};
pub use time::{Bpm, Frames, Moment, Ticks};
pub use tweak::{MixChange, Tweak};
