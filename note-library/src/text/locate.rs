//! Finds the file of a preset or a bank, which may be on disk, among assets or built in.

use std::{path::Path, sync::Arc};

use super::{RonFile, folder_of, resolve_path};
use crate::{
    Assets, Origin, Preset, Problem, SampleReader,
    assets::{Confinement, Store},
    name::same_name,
};

/// Returns whether a name is a file's path rather than a built-in's name.
pub fn is_path(name: &str) -> bool {
    name.contains(['.', '/', '\\'])
}

/// Adds a hint to the error for an unknown built-in, if the folder has a RON file of that name.
pub(crate) fn suggest_file(
    mut problem: Problem,
    name: &str,
    store: &Store,
    folder: &Path,
) -> Problem {
    let file = format!("{name}.ron");
    if store.find(folder, &file).is_ok() {
        problem.cause += &format!("; for the file of that name, write {file:?}");
    }
    problem
}

impl RonFile {
    /// Returns the origin of a file that was read from its store.
    pub(crate) fn origin(&self) -> Result<Origin, Problem> {
        if self.store.assets().is_some() {
            return Ok(Origin::Memory);
        }
        std::path::absolute(self.path()).map(Origin::File).map_err(|error| self.problem(error))
    }

    /// Reads a file like [`read`](Self::read), and [confines](Self::confined) it to its folder. The
    /// file itself may not be a link that leads out of that folder.
    pub fn read_confined(path: impl AsRef<Path>) -> Result<Self, Problem> {
        let path = path.as_ref();
        let confinement = Confinement::to(folder_of(path));
        if path.is_symlink() {
            confinement.check(path).map_err(|cause| Problem::in_file(path, cause))?;
        }
        Self::read_from(&Store::Confined(confinement.into()), path)
    }

    /// Takes text like [`embedded`](Self::embedded), but each [preset](Self::preset) that the text
    /// names, and each of its samples, must be inside the folder of `name`, even after following
    /// links.
    pub fn confined(name: impl AsRef<Path>, text: impl Into<String>) -> Self {
        let mut file = Self::embedded(name.as_ref(), text);
        file.store = Store::Confined(Confinement::to(file.dir()).into());
        file
    }

    /// Reads a file like [`read`](Self::read), but from `assets`. The files that it names are read
    /// from `assets` too.
    pub fn read_asset(assets: Arc<dyn Assets>, path: &str) -> Result<Self, Problem> {
        let store = Store::Assets(assets);
        Self::read_from(&store, &store.find_from_top(path)?)
    }

    /// Lets a file from the disk or from text name [presets among
    /// `assets`](Self::preset_among_assets), as a player's saved song does.
    pub fn with_assets(mut self, assets: Arc<dyn Assets>) -> Self {
        self.assets = Some(Store::Assets(assets));
        self
    }

    /// Reads another RON file from the disk, at a path relative to this one. It can name the same
    /// [assets](Self::with_assets).
    pub fn read_named(&self, written: &str) -> Result<Self, Problem> {
        let mut file = Self::read(resolve_path(self.dir(), written)?)?;
        file.assets.clone_from(&self.assets);
        Ok(file)
    }

    /// Returns whether `written` is a path that this file may name, but at which no file exists.
    pub fn lacks(&self, written: &str) -> bool {
        let is_missing = |problem: Problem| problem.cause.starts_with(super::path::NO_SUCH_FILE);
        is_path(written) && self.store.resolve(self.dir(), written).is_err_and(is_missing)
    }

    /// Loads a preset that this file names. `written` is a built-in's name, or a path relative to
    /// this file's folder.
    pub fn preset(&self, written: &str) -> Result<Preset, Problem> {
        if !is_path(written) {
            let suggest = |problem| suggest_file(problem, written, &self.store, self.dir());
            return Preset::builtin(written).map_err(suggest);
        }
        Preset::stored(&self.store, &self.store.resolve(self.dir(), written)?)
    }

    /// Opens an audio file that this file names, by a path relative to this file's folder.
    pub fn open_audio(&self, written: &str) -> Result<SampleReader, Problem> {
        let path = self.store.resolve(self.dir(), written)?;
        let input = self.store.open(&path).map_err(|error| Problem::in_file(&path, error))?;
        SampleReader::decoding(input, None, Box::new(move |cause| Problem::in_file(&path, cause)))
    }

    /// Loads the preset at a path relative to the top of this file's assets. Returns `None` if
    /// there is no such asset.
    pub fn preset_among_assets(&self, path: &str) -> Result<Option<Preset>, Problem> {
        let store = self.assets.as_ref().unwrap_or(&self.store);
        let found = store.assets().and_then(|_| store.find_from_top(path).ok());
        found.map(|path| Preset::stored(store, &path)).transpose()
    }

    pub(crate) fn asset_path(&self) -> Option<String> {
        self.store.assets().map(|_| self.path().to_string_lossy().into())
    }

    /// Returns the built-in text of this name, in any letter case. `kind` is the word that the
    /// error uses for it, such as "preset".
    pub(crate) fn builtin(
        kind: &str,
        builtins: &[(&'static str, &'static str)],
        name: &str,
    ) -> Result<(Self, Origin), Problem> {
        let Some(&(name, text)) = builtins.iter().find(|(known, _)| same_name(known, name)) else {
            let names = builtins.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(", ");
            return Err(Problem::in_file(
                name,
                format!("no such {kind}; the built-ins are {names}"),
            ));
        };
        Ok((Self::embedded(name, text), Origin::Builtin(name)))
    }
}
