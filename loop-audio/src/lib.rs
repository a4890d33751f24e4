//! A loop machine and instrument sequencer for games and VR.
//!
//! An [`Engine`] is a cloneable handle for game threads. Its [`Renderer`] goes to the audio
//! thread: a sound card's, the game's own mixer, or, as here, none at all.
//!
//! ```
//! use loop_audio::{Bpm, Config, Offline, Preset, When};
//!
//! let mut offline = Offline::new(Config::default())?;
//! let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
//! let mut ripples = kit.events();
//!
//! let looper = offline.engine().looper();
//! looper.set_tempo(Bpm::new(120.0)?)?;
//! looper.record(When::NextCycle)?;
//! offline.render(0.5)?;
//! kit.strike("snare", 0.8)?;
//! offline.render(9.0)?;
//!
//! // Once live, then once in each cycle of four seconds.
//! let starts = ripples.drain().filter(|note| note.is_start());
//! let frames: Vec<u64> = starts.map(|note| note.frame.0).collect();
//! assert_eq!(frames, [24_000, 216_000, 408_000]);
//! # Ok::<(), loop_audio::Error>(())
//! ```

mod action;
mod allocation_guard;
mod bake;
mod config;
mod control;
mod dsp;
mod error;
mod file;
pub mod hands;
mod link;
pub mod midi;
mod note_ref;
mod offline;
#[cfg(feature = "device")]
mod output;
mod render;
mod scene;
mod script;
mod seamless;
mod sound_name;
mod spatial;
mod spread;
mod stem;
mod stream;
#[cfg(any(feature = "device", feature = "midi-input"))]
mod system;
mod wav;

pub use action::Action;
pub use bake::{Bake, BakeOptions};
pub use config::{Config, Quality};
pub use control::{
    CueEvent, CuePlan, Emitter, Engine, Event, Events, HeldNote, Instrument, Listener, Looper,
    LooperEvent, Mixer, NoteEvent, NoteEventKind, PlayingCue, Scene, Stats,
};
pub use error::Error;
pub use file::SongFile;
pub use loop_core::{
    Arrangement, Bars, Bpm, Cycle, Frames, Grid, InstrumentId, InstrumentSet, Key, MachineEvent,
    Meter, Mix, MusicalKey, Note, NoteId, NoteKind, Pan, Phase, Quantize, RecordState, Recording,
    RecordingId, Section, SectionId, Semitones, Song, Strength, Swing, TakePlan, Ticks,
    TransportState, Velocity, Volume, When, limits,
};
pub use mint;
pub use note_library::{
    self, Bank, Bus, Looping, NoteName, Preset, PresetKind, Problem, Sample, SampleSource, Zone,
};
pub use note_ref::NoteRef;
pub use offline::Offline;
#[cfg(feature = "device")]
pub use output::{Output, OutputConfig, OutputDevice, OutputError, OutputInfo, OutputState};
pub use render::Renderer;
pub use script::{Playable, PoseRun, Script, ScriptPlayer, ScriptRender, Step};
pub use seamless::SeamlessLoop;
pub use sound_name::{SoundName, SoundRef};
pub use spatial::{Falloff, Hrtf};
pub use spread::spread_stereo;
pub use stem::{Stem, StemSource};
pub use wav::WavWriter;

#[cfg(test)]
#[global_allocator]
static ALLOCATOR: assert_no_alloc::AllocDisabler = assert_no_alloc::AllocDisabler;

// The README is beside the manifest in a package, and above it in the repository.
#[cfg(all(doctest, feature = "device"))]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct ReadmeExamples;
