//! Loopwood's sounds: pitch names, presets, decoding and synthesis.
//!
//! A [`Preset`] describes an instrument as [`Zone`]s and holds no audio. Each zone's
//! [`SampleSource`] decodes a file or synthesises a recipe when asked. A [`Bank`] names a scene's
//! presets, [`Cue`]s and [`Scheme`]s.
//!
//! ```
//! use note_library::Preset;
//!
//! let keys = Preset::builtin("triangle")?;
//! assert_eq!(keys.key("C#3")?.get(), 49);
//! assert_eq!(keys.key((3, 1))?, keys.key(49)?);
//!
//! let kit = Preset::builtin("kit")?;
//! let snare = kit.key("snare")?;
//! let zone = kit.zones().iter().find(|zone| zone.keys.contains(&snare)).unwrap();
//! assert_eq!(zone.samples[0].load()?.channels.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod analysis;
mod assets;
mod bank;
mod check;
mod cue;
mod decode;
mod draft;
pub mod file_name;
mod hydrogen;
mod name;
mod origin;
mod preset;
mod problem;
mod range;
mod recipe;
pub mod ron_writer;
mod sample;
mod scan;
mod scheme;
mod sfz;
mod shared_modulations;
mod soundfont;
mod source;
mod summary;
mod text;
mod zone;

pub use assets::{AssetFile, Assets, MemoryAssets, open_file};
pub use bank::{Bank, Fallback, Outcome};
pub use check::{Finding, PresetCheck, Severity};
pub use cue::Cue;
pub use decode::SampleReader;
pub use draft::Draft;
pub use hydrogen::{import_hydrogen, is_hydrogen_kit};
pub use loop_core::Bus;
pub use name::{NoteName, UnknownNote, drum_name, parse_key, pitch_name};
pub use origin::Origin;
pub use preset::{Preset, PresetKind, SampledKeys, Sampling};
pub use problem::{Place, Problem};
pub use recipe::SynthesisBudget;
pub use sample::{LoopDirection, RootKey, Sample};
pub use scan::Scan;
pub use scheme::{Hours, Line, Role, Scheme, import_schemes};
pub use sfz::import_sfz;
pub use soundfont::{Program, SoundFont};
pub use source::SampleSource;
pub use summary::summarise;
pub use text::{
    Entries, RonFile, StagedFile, back_up, holds, is_path, relative_path, rename_patiently,
    resolve_path, write_atomically,
};
pub use zone::{
    Curve, Envelope, EnvelopeCurve, Filter, FilterKind, Lfo, LfoShape, Looping, ModSource,
    ModTarget, Modulation, Stage, Trigger, Zone,
};
