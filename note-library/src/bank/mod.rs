//! Banks, which hold a scene's instruments, cues and schemes.
//!
//! This folder reads a bank from RON, finds a playable source for each sound, and packs a bank with
//! its samples into one file.

mod archive;
mod cues;
mod fallback;
mod pack;
mod rate;
mod read;
mod schemes;
mod sounds;
mod sources;
mod span;

use std::{path::Path, sync::Arc};

pub use fallback::{Fallback, Outcome};
use loopwood_presets::BANKS;

use crate::{
    Assets, Cue, Line, Origin, Preset, Problem, RonFile, SampleSource, Scheme,
    assets::Store,
    name::same_name,
    resolve_path,
    text::{is_path, suggest_file},
};

/// The instruments, cues and schemes of a scene. A bank holds no audio and is cheap to clone.
///
/// ```
/// let forest = note_library::Bank::builtin("forest")?;
/// assert!(forest.cue("fire").is_some_and(|fire| fire.looping));
/// assert!(forest.report().is_empty());
/// # Ok::<(), note_library::Problem>(())
/// ```
#[derive(Clone, Debug)]
pub struct Bank(Arc<Contents>);

#[derive(Debug)]
struct Contents {
    name: String,
    origin: Origin,
    instruments: Vec<(Arc<str>, Preset)>,
    cues: Vec<Cue>,
    schemes: Vec<Scheme>,
    report: Vec<Fallback>,
    /// The bank's text. A pack is made from this and from `written_presets`, which holds each
    /// instrument's preset name or path as the text gives it.
    file: Arc<RonFile>,
    written_presets: Vec<String>,
}

/// Banks with the same origin and sounds are equal, however their text is laid out.
impl PartialEq for Bank {
    fn eq(&self, other: &Self) -> bool {
        let (this, that) = (&*self.0, &*other.0);
        (&this.name, &this.origin, &this.instruments)
            == (&that.name, &that.origin, &that.instruments)
            && (&this.cues, &this.schemes) == (&that.cues, &that.schemes)
    }
}

impl Bank {
    /// Reads a bank file and its presets, or a pack, and chooses a source for each sound.
    ///
    /// Loading decodes up to the first 524,288 frames of each file, to check that it can be
    /// decoded. Sounds that name the same file, lump or recipe share one sample. A file is held
    /// twice only if one cue loops it and another plays it once. A pack that fails its checksum is
    /// an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problem> {
        Self::stored(&Store::Disk, path.as_ref())
    }

    /// Works like [`load`](Self::load), but reads the bank and every file that it names from
    /// `assets`.
    pub fn load_from(assets: Arc<dyn Assets>, path: &str) -> Result<Self, Problem> {
        let store = Store::Assets(assets);
        Self::stored(&store, &store.find_from_top(path)?)
    }

    fn stored(store: &Store, path: &Path) -> Result<Self, Problem> {
        if let Some(bank) = pack::read(store, path)? {
            return Ok(bank);
        }
        let file = RonFile::read_from(store, path)?;
        let origin = file.origin()?;
        read::read(file, origin)
    }

    /// Returns a built-in bank, which needs no file. The name is `forest`, in any letter case.
    pub fn builtin(name: &str) -> Result<Self, Problem> {
        let (file, origin) = RonFile::builtin("bank", &BANKS, name)?;
        read::read(file, origin)
    }

    /// Returns the names of the built-in banks, which need no file.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> + Clone {
        BANKS.iter().map(|(name, _)| *name)
    }

    /// Loads the bank that a script or a command line names. `text` is the name of a built-in bank,
    /// or a path relative to `base_dir`.
    pub fn named(text: &str, base_dir: impl AsRef<Path>) -> Result<Self, Problem> {
        if is_path(text) {
            return Self::load(resolve_path(base_dir, text)?);
        }
        let folder = base_dir.as_ref();
        Self::builtin(text).map_err(|problem| suggest_file(problem, text, &Store::Disk, folder))
    }

    /// Returns the bank's name, or the name of its file if the bank gives none.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Returns where the bank came from.
    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// Returns each instrument's name and preset, in the file's order.
    pub fn instruments(&self) -> &[(Arc<str>, Preset)] {
        &self.0.instruments
    }

    /// Returns the cues, in the file's order.
    pub fn cues(&self) -> &[Cue] {
        &self.0.cues
    }

    /// Returns the schemes, in the file's order.
    pub fn schemes(&self) -> &[Scheme] {
        &self.0.schemes
    }

    /// Finds a cue by its name, in any letter case.
    pub fn cue(&self, name: &str) -> Option<&Cue> {
        self.cues().iter().find(|cue| same_name(&cue.name, name))
    }

    /// Finds a scheme by its name, in any letter case.
    pub fn scheme(&self, name: &str) -> Option<&Scheme> {
        self.schemes().iter().find(|scheme| same_name(&scheme.name, name))
    }

    /// Returns the paths of the bank's own file, its presets and its samples.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let presets = self.instruments().iter().flat_map(|(_, preset)| preset.files());
        let samples = self.samples().filter_map(SampleSource::path);
        self.origin().path().into_iter().chain(presets).chain(samples)
    }

    /// Returns the samples of the cues and the scheme lines, but not those of the instruments.
    fn samples(&self) -> impl Iterator<Item = &SampleSource> {
        let lines = self.schemes().iter().flat_map(|scheme| &scheme.lines);
        let zones = self.cues().iter().flat_map(Cue::zones).chain(lines.flat_map(Line::zones));
        zones.flat_map(|zone| &zone.samples)
    }

    /// Returns an entry for each sound that does not play its first source, or that has no source.
    pub fn report(&self) -> &[Fallback] {
        &self.0.report
    }
}
