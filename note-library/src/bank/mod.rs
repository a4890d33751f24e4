//! A scene's instruments, cues and schemes, and the RON format that names them.

mod archive;
mod cues;
mod fallback;
mod pack;
mod rate;
mod read;
mod schemes;
mod sounds;
mod sources;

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

/// Everything that a scene can sound. It holds no audio and is cheap to clone.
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
    /// What a pack is made from: the text, and how it names each instrument's preset.
    file: Arc<RonFile>,
    written_presets: Vec<String>,
}

impl Bank {
    /// Reads a bank file and its presets, or a pack, and settles on a source for each sound.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Problem> {
        Self::stored(&Store::Disk, path.as_ref())
    }

    /// Like [`load`](Self::load), but reads the bank and all that it names from `assets`.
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

    /// A bank that needs no file, named in any letter case: `forest`.
    pub fn builtin(name: &str) -> Result<Self, Problem> {
        let (file, origin) = RonFile::builtin("bank", &BANKS, name)?;
        read::read(file, origin)
    }

    /// The bank that a script or a command line names: a built-in, or a path from `base_dir`.
    pub fn named(text: &str, base_dir: impl AsRef<Path>) -> Result<Self, Problem> {
        if is_path(text) {
            return Self::load(resolve_path(base_dir, text)?);
        }
        let folder = base_dir.as_ref();
        Self::builtin(text).map_err(|problem| suggest_file(problem, text, &Store::Disk, folder))
    }

    /// Its name, or its file's if it gives none.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Where it came from.
    pub fn origin(&self) -> &Origin {
        &self.0.origin
    }

    /// Each instrument's name and preset, in the file's order.
    pub fn instruments(&self) -> &[(Arc<str>, Preset)] {
        &self.0.instruments
    }

    /// The cues, in the file's order.
    pub fn cues(&self) -> &[Cue] {
        &self.0.cues
    }

    /// The schemes, in the file's order.
    pub fn schemes(&self) -> &[Scheme] {
        &self.0.schemes
    }

    /// The cue of this name, in any letter case.
    pub fn cue(&self, name: &str) -> Option<&Cue> {
        self.cues().iter().find(|cue| same_name(&cue.name, name))
    }

    /// The scheme of this name, in any letter case.
    pub fn scheme(&self, name: &str) -> Option<&Scheme> {
        self.schemes().iter().find(|scheme| same_name(&scheme.name, name))
    }

    /// Its own file and those of its presets and samples.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let presets = self.instruments().iter().flat_map(|(_, preset)| preset.files());
        let samples = self.samples().filter_map(SampleSource::path);
        self.origin().path().into_iter().chain(presets).chain(samples)
    }

    /// Those of its cues and lines.
    fn samples(&self) -> impl Iterator<Item = &SampleSource> {
        let lines = self.schemes().iter().flat_map(|scheme| &scheme.lines);
        let zones = self.cues().iter().flat_map(Cue::zones).chain(lines.flat_map(Line::zones));
        zones.flat_map(|zone| &zone.samples)
    }

    /// Each sound that does not play its first source, or has none.
    pub fn report(&self) -> &[Fallback] {
        &self.0.report
    }
}
