//! Presets, which describe instruments as data, and the reader of their RON format.
//!
//! A file lists `notes` (a keyboard), `sounds` (a kit) or explicit `zones`. The reader turns each
//! of these forms into zones, and can report many problems in one pass.

mod choke;
mod fields;
mod keyboard;
mod kit;
mod layer;
mod lookup;
mod note;
mod pattern;
mod placed;
mod read;
mod reader;
mod sampling;
mod settings;
mod written_key;
mod zones;

use std::{fmt, path::Path, sync::Arc};

use loop_core::Key;
use loopwood_presets::PRESETS;

use self::kit::SoundNames;
pub use self::sampling::{SampledKeys, Sampling};
pub(crate) use self::{
    choke::MAX_GROUPS as MAX_CHOKE_GROUPS,
    fields::{Fields, Schema},
    pattern::Slot,
    placed::{Layout, Placed},
    read::{PartialPreset, read_file},
    reader::Reader,
    settings::SETTINGS,
};
use crate::{
    Assets, Origin, Problem, RonFile, Zone,
    assets::Store,
    resolve_path,
    text::{is_path, suggest_file},
};

/// An instrument's description, which says what sounds for each key and velocity. It holds no audio
/// and is cheap to clone. Equal presets have the same zones and the same [origin](Self::origin).
#[derive(Clone, PartialEq)]
pub struct Preset(Arc<Contents>);

/// The way in which an instrument's keys are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresetKind {
    /// Each key is a pitch.
    Keyboard,
    /// Each key is a named sound.
    Kit,
}

#[derive(Clone, PartialEq)]
struct Contents {
    sampling: Option<Sampling>,
    is_stand_in: bool,
    metadata: Metadata,
    kind: PresetKind,
    origin: Origin,
    asset_path: Option<String>,
    zones: Vec<Zone>,
    names: SoundNames,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Metadata {
    name: String,
    author: Option<String>,
    licence: Option<String>,
    description: Option<String>,
}

/// Shows the number of zones, since a preset can have thousands.
impl fmt::Debug for Preset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preset")
            .field("name", &self.name())
            .field("kind", &self.kind())
            .field("origin", self.origin())
            .field("zones", &self.zones().len())
            .finish_non_exhaustive()
    }
}

impl Preset {
    /// Reads a preset file and checks that its samples exist. The error for a missing sample says
    /// where it was looked for.
    ///
    /// No sample is decoded yet. Samples are decoded when the instrument is added to an engine,
    /// except long samples, which stream.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problem> {
        Self::stored(&Store::Disk, path.as_ref())
    }

    pub(crate) fn stored(store: &Store, path: &Path) -> Result<Self, Problem> {
        let file = read_file(store, path)?;
        read::read(&file, file.origin()?)
    }

    /// Reads a preset like [`load`](Self::load), but takes the preset and its samples from
    /// `assets`.
    ///
    /// Presets that are given clones of one `Arc` share their samples, so pass a new `Arc` when the
    /// assets' contents change.
    pub fn load_from(assets: Arc<dyn Assets>, path: &str) -> Result<Self, Problem> {
        read::read(&RonFile::read_asset(assets, path)?, Origin::Memory)
    }

    /// Returns one of the [built-in presets](Self::builtin_names). The name may be in any letter
    /// case.
    pub fn builtin(name: &str) -> Result<Self, Problem> {
        let (file, origin) = RonFile::builtin("preset", &PRESETS, name)?;
        read::read(&file, origin)
    }

    /// Returns a built-in preset under the name of one that is missing, to be played in its place.
    /// A song's file names the built-in.
    pub fn stand_in(name: &str, kind: PresetKind) -> Result<Self, Problem> {
        let builtin =
            Self::builtin(if kind == PresetKind::Kit { "kit" } else { "electric-piano" })?;
        let metadata = Metadata { name: name.into(), ..Metadata::default() };
        Ok(Self(Arc::new(Contents {
            metadata,
            is_stand_in: true,
            ..Arc::unwrap_or_clone(builtin.0)
        })))
    }

    /// Returns whether the preset is a [stand-in](Self::stand_in).
    pub fn is_stand_in(&self) -> bool {
        self.0.is_stand_in
    }

    /// Returns the names of the built-in presets, which need no file.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> + Clone {
        PRESETS.iter().map(|(name, _)| *name)
    }

    /// Loads the preset that a song or a command line names. `text` is a built-in's name, or a path
    /// relative to `base_dir`.
    pub fn named(text: &str, base_dir: impl AsRef<Path>) -> Result<Self, Problem> {
        if is_path(text) {
            return Self::load(resolve_path(base_dir, text)?);
        }
        let folder = base_dir.as_ref();
        Self::builtin(text).map_err(|problem| suggest_file(problem, text, &Store::Disk, folder))
    }

    /// Makes a preset in code. A kit's sounds get their General MIDI names.
    pub fn from_zones(
        name: impl Into<String>,
        kind: PresetKind,
        zones: Vec<Zone>,
    ) -> Result<Self, Problem> {
        Self::in_code(name.into(), kind, zones, None)
    }

    fn in_code(
        name: String,
        kind: PresetKind,
        zones: Vec<Zone>,
        sampling: Option<Sampling>,
    ) -> Result<Self, Problem> {
        if zones.is_empty() {
            return Err(Problem::in_file(name, "a preset needs at least one zone"));
        }
        for (index, zone) in zones.iter().enumerate() {
            zone.check()
                .map_err(|cause| Problem::in_file(&name, format!("zone {index}: {cause}")))?;
        }
        let metadata = Metadata { name, ..Metadata::default() };
        let names = SoundNames::new();
        Ok(Self::new(Contents {
            sampling,
            is_stand_in: false,
            metadata,
            kind,
            origin: Origin::Memory,
            asset_path: None,
            zones,
            names,
        }))
    }

    fn new(mut contents: Contents) -> Self {
        if contents.kind == PresetKind::Kit {
            kit::complete(&mut contents.zones, &mut contents.names);
        }
        Self(Arc::new(contents))
    }

    /// Returns the preset's path among the assets, if it was read by
    /// [`load_from`](Self::load_from).
    pub fn asset_path(&self) -> Option<&str> {
        self.0.asset_path.as_deref()
    }

    /// Returns the preset's name. If its file gives none, this is the file's name without the
    /// extension.
    pub fn name(&self) -> &str {
        &self.0.metadata.name
    }

    /// Returns the preset's author.
    pub fn author(&self) -> Option<&str> {
        self.0.metadata.author.as_deref()
    }

    /// Returns the terms under which the preset may be used.
    pub fn licence(&self) -> Option<&str> {
        self.0.metadata.licence.as_deref()
    }

    /// Returns the description of how the preset sounds.
    pub fn description(&self) -> Option<&str> {
        self.0.metadata.description.as_deref()
    }

    /// Returns whether the preset is a keyboard or a kit.
    pub fn kind(&self) -> PresetKind {
        self.0.kind
    }

    /// Returns the source that the preset was loaded from.
    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// Returns the paths of the preset's own file and of its samples.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let samples = self.zones().iter().flat_map(|zone| &zone.samples);
        self.origin().path().into_iter().chain(samples.filter_map(|sample| sample.path()))
    }

    /// Returns the preset's zones. There is always at least one.
    pub fn zones(&self) -> &[Zone] {
        &self.0.zones
    }
}

/// Returns every key, from the lowest to the highest.
pub(crate) fn all_keys() -> impl DoubleEndedIterator<Item = Key> + Clone {
    (0..=127).filter_map(|number| Key::new(number).ok())
}
