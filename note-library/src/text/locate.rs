//! Finding the file of a preset or a bank: on disk, among assets, or built in.

use std::{path::Path, sync::Arc};

use super::RonFile;
use crate::{Assets, Origin, Preset, Problem, assets::Store, name::same_name};

/// Whether a name is a file's rather than a built-in's.
pub(crate) fn is_path(name: &str) -> bool {
    name.contains(['.', '/', '\\'])
}

impl RonFile {
    pub(crate) fn on_disk(path: &Path) -> Result<(Self, Origin), Problem> {
        let file = Self::read(path)?;
        let absolute = std::path::absolute(path).map_err(|error| file.problem(error))?;
        Ok((file, Origin::File(absolute)))
    }

    /// Like [`read`](Self::read), from `assets`. The files that it names are then there too.
    pub fn read_asset(assets: Arc<dyn Assets>, path: &str) -> Result<Self, Problem> {
        let store = Store::Assets(assets);
        Self::read_from(&store, &store.find_from_top(path)?)
    }

    /// The preset that this file names: a built-in, or a path from its folder.
    pub fn preset(&self, written: &str) -> Result<Preset, Problem> {
        match &self.store {
            Store::Assets(assets) if is_path(written) => {
                Preset::load_from(assets.clone(), &self.dir().join(written).to_string_lossy())
            }
            _ => Preset::named(written, self.dir()),
        }
    }

    /// The preset at a path from the top of this file's assets, if it has such an asset.
    pub fn preset_among_assets(&self, path: &str) -> Result<Option<Preset>, Problem> {
        match &self.store {
            Store::Assets(assets) if self.store.find_from_top(path).is_ok() => {
                Preset::load_from(assets.clone(), path).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub(crate) fn asset_path(&self) -> Option<String> {
        matches!(self.store, Store::Assets(_)).then(|| self.path().to_string_lossy().into())
    }

    /// One of some named texts, in any letter case. Errors call it a `kind`.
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
