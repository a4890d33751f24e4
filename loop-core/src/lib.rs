//! The loop machine as pure logic: no I/O, no threads, no sound.
//!
//! A [`Song`] holds [`Section`]s, which hold [`Recording`]s, which hold [`Note`]s, [`Curve`]s and
//! [`Clip`]s of audio. Two state machines share it:
//!
//! - The [`Machine`] plays a copy of the song and records takes. It never allocates, so it can
//!   run on an audio thread.
//! - The [`Editor`] owns the song and its undo history. It receives the machine's [`Report`]s and
//!   sends the machine new copies of the song.
//!
//! Every change to a song is an [`Edit`], and applying an edit returns its inverse for undo. A
//! [`Replica`] follows the machine from the editor's thread, and predicts what the commands that
//! are still in the queue will do.
//!
//! Games use all of this through the `loop-audio` crate.

// Much of this crate runs on the audio thread, so none of it may lock, sleep, print or panic.
#![deny(
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::expect_used,
    clippy::panic,
    clippy::print_stderr,
    clippy::print_stdout,
    clippy::unreachable,
    clippy::unwrap_used
)]
#![warn(missing_debug_implementations)]

mod edit;
mod error;
pub mod hands;
mod id;
pub mod limits;
mod machine;
mod param;
mod random;
mod replica;
mod song;
mod soundtrack;
mod time;

pub use edit::{Edit, Editor, KeptWork, UndoStep};
pub use error::Error;
pub use id::{Bus, ClipNoteId, InstrumentId, NoteId, RecordingId, SectionId};
pub use machine::{
    Arpeggio, ArpeggioPattern, Change, ClipSource, Command, Due, InputClip, InputSpan, LiveNote,
    Machine, MachineEvent, NoteCommand, PlayedClip, PlayedNote, RecordState, Report, Requests,
    Signal, Sink, Snapshot, Subject, TakeInfo, TakePlan, Timeline, Transport, TransportState, When,
};
pub use param::{Param, ParamChange, ParamSpec, Target, Value};
pub use random::Random;
pub use replica::{Forecast, Input, Replica};
pub use song::{
    Arrangement, Audio, Clip, ControllerValues, Curve, Delta, Expression, Grid, InputHistory,
    InputPage, InputRange, InstrumentSet, Key, Lane, Mix, MixSettings, MusicalKey, Note, NoteGroup,
    NoteKind, PAGE_FRAMES, Pan, Placement, Player, PlayerNumber, Quantize, Recording, Rights,
    Scale, Section, Segment, Semitones, SharedSectionId, Song, Strength, Swing, UnknownKey, Usage,
    Velocity, Volume,
};
pub use time::{
    Bars, Bpm, ClockOffset, Cycle, Frames, Meter, Moment, Phase, Pulse, PulseFollower, TapOffset,
    TapTempo, Ticks,
};
