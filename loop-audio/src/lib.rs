//! A loop machine and instrument sequencer for games and VR.
//!
//! An [`Engine`] is a cloneable handle for game threads. Its [`Renderer`] runs on the audio
//! thread, which belongs to a sound card or to the game's own mixer. This example uses [`Offline`],
//! which renders on the calling thread instead.
//!
//! ```
//! use loop_audio::{Bpm, Config, Offline, Preset, When};
//!
//! let mut offline = Offline::new(Config::default())?;
//! let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
//! let mut notes = kit.events();
//!
//! let looper = offline.engine().looper();
//! looper.set_tempo(Bpm::new(120.0)?)?;
//! looper.record(When::NextCycle)?;
//! offline.render(0.5)?;
//! kit.strike("snare", 0.8)?;
//! offline.render(9.0)?;
//!
//! // The snare sounds once live, and then once in each cycle of four seconds.
//! let starts = notes.drain().filter(|note| note.is_start());
//! let frames: Vec<u64> = starts.map(|note| note.frame.0).collect();
//! assert_eq!(frames, [24_000, 216_000, 408_000]);
//! # Ok::<(), loop_audio::Error>(())
//! ```

// The audio thread must not lock, sleep, print or panic. These lints cover the whole crate, and
// each folder that never runs on that thread turns off the ones that it needs to.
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

mod action;
mod config;
mod control;
#[cfg(any(feature = "device", feature = "midi-input"))]
mod device;
mod dsp;
mod error;
mod formats;
mod handles;
pub mod hands;
mod link;
mod load;
pub mod midi;
mod offline;
mod prepared;
mod render;
pub mod share;
mod tools;

pub use action::{
    Action, ClockReading, CueOptions, CuePlace, Expectation, Logged, LooperState, NewCurve,
    NewNote, NoteRef, NoteTime, PoseRun, Remote, RemoteLive, Script, Side, SongFile, SoundName,
    SoundRef, Step,
};
pub use config::{Config, Quality};
pub use control::InputState;
#[cfg(feature = "device")]
pub use device::{
    InputDevice, Microphone, MicrophoneConfig, Output, OutputConfig, OutputDevice, OutputError,
    OutputInfo, OutputState,
};
pub use dsp::{Absorption, Cone, Ducking, Falloff, Room, spread_stereo};
pub use error::Error;
pub use formats::{Playable, WavWriter};
pub use handles::{
    AudioInput, CueEndEvent, CueEvent, CueId, CuePlan, Emitter, Engine, Event, Events, HeldNote,
    Instrument, Listener, Looper, LooperEvent, LooperStatus, Mixer, NoteEvent, NoteEventKind,
    PlayingCue, PreparedAction, Scene, ScheduledNote, Stats,
};
pub use link::{ClockSource, HostTime, InputFeed, SystemClock};
pub use loop_core::{
    Arpeggio, ArpeggioPattern, Arrangement, Audio, Bars, Bpm, Clip, ClipNoteId, ControllerValues,
    Curve, Cycle, Expression, Frames, Grid, InstrumentId, InstrumentSet, Key, Lane, MachineEvent,
    Meter, Mix, MixSettings, MusicalKey, Note, NoteId, NoteKind, Pan, Param, ParamSpec, Phase,
    Placement, PlayerNumber, Quantize, RecordState, Recording, RecordingId, Scale, Section,
    SectionId, Semitones, Song, Strength, Swing, TakePlan, Target, Ticks, TransportState, UndoStep,
    Velocity, Volume, When, limits,
};
pub use mint;
pub use note_library::{
    self, Bank, Bus, Looping, NoteName, Preset, PresetKind, Problem, Sample, SampleSource, Zone,
};
pub use offline::{
    Offline, Outcome, Played, ScriptPlayer, ScriptRender, ScriptTest, Stem, StemSource,
};
pub use prepared::Hrtf;
pub use render::Renderer;
pub use tools::{Bake, BakeOptions, SeamlessLoop};

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

// The README is beside the manifest in a package, and above it in the repository.
#[cfg(all(doctest, feature = "device"))]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct ReadmeExamples;
