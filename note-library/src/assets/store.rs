use std::{
    fmt,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use super::{
    AssetFile, Assets, Confinement,
    confinement::check_asset_path,
    file::{check_is_file, open_file},
};
use crate::{Problem, resolve_path, text::match_name};

/// The storage that a preset and its samples are read from.
///
/// The disk does not go through [`Assets`], because files have symbolic links, modification times
/// and names that may not be valid text.
#[derive(Clone)]
pub(crate) enum Store {
    Disk,
    /// The disk, restricted to one folder.
    Confined(Arc<Confinement>),
    Assets(Arc<dyn Assets>),
    /// The files in a pack. Each is stored under the path that referred to it, which may start with
    /// `..`.
    Pack(Arc<dyn Assets>),
}

/// Distinguishes two different files that have the same path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Revision {
    /// The file's length and modification time, so that an edited file is not mistaken for the old
    /// one.
    Disk(u64, Option<SystemTime>),
    /// The memory address of the assets, which is unique for as long as the [`Store`] is alive.
    Assets(usize),
}

impl Store {
    /// Returns the assets, or `None` if the files are on disk.
    pub fn assets(&self) -> Option<&Arc<dyn Assets>> {
        match self {
            Self::Disk | Self::Confined(_) => None,
            Self::Assets(assets) | Self::Pack(assets) => Some(assets),
        }
    }

    pub fn open(&self, path: &Path) -> io::Result<Box<dyn AssetFile>> {
        match self.assets() {
            None => Ok(Box::new(open_file(path)?)),
            Some(assets) => assets.open(&path.to_string_lossy()),
        }
    }

    /// Resolves `written` relative to `folder`. Symbolic links in the path are not resolved.
    pub fn resolve(&self, folder: &Path, written: &str) -> Result<PathBuf, Problem> {
        let assets = match self {
            Self::Disk => return resolve_path(folder, written),
            Self::Confined(confinement) => return confinement.resolve(folder, written),
            Self::Assets(assets) | Self::Pack(assets) => &**assets,
        };
        let exact = asset_path(folder, written);
        let allowed = if let Self::Pack(_) = self { Ok(()) } else { check_asset_path(&exact) };
        let found = allowed.and_then(|()| find_asset(assets, &exact, written));
        found.map(PathBuf::from).map_err(|cause| Problem::in_file(exact, cause))
    }

    /// Returns the canonical path of the file that `written` refers to, relative to `folder`.
    pub fn find(&self, folder: &Path, written: &str) -> Result<PathBuf, String> {
        let path = self.resolve(folder, written).map_err(|problem| problem.cause)?;
        if self.assets().is_some() {
            return Ok(path);
        }
        check_is_file(&path).and_then(|()| path.canonicalize()).map_err(|error| error.to_string())
    }

    /// Returns the canonical path of a file whose `path` is relative to the top folder.
    pub fn find_from_top(&self, path: &str) -> Result<PathBuf, Problem> {
        self.find(Path::new(""), path).map_err(|cause| Problem::in_file(path, cause))
    }

    /// Reads a whole file, and refuses one that is larger than `max_megabytes`.
    pub fn read(&self, path: &Path, max_megabytes: u64) -> Result<Vec<u8>, Problem> {
        let (limit, mut bytes) = (max_megabytes << 20, Vec::new());
        self.open(path)
            .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
            .map_err(|error| Problem::in_file(path, error))?;
        if bytes.len() as u64 > limit {
            return Err(Problem::in_file(path, format!("over the limit of {max_megabytes} MB")));
        }
        Ok(bytes)
    }

    pub fn revision(&self, path: &Path) -> Revision {
        match self.assets() {
            None => path.metadata().map_or(Revision::Disk(0, None), |file| {
                Revision::Disk(file.len(), file.modified().ok())
            }),
            Some(assets) => Revision::Assets(Arc::as_ptr(assets).addr()),
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.assets().is_none() { "Disk" } else { "Assets" })
    }
}

/// Returns the asset path that `written` refers to, relative to `folder`. The spelling is not
/// corrected, and the asset may not exist.
pub(crate) fn asset_path(folder: &Path, written: &str) -> String {
    normalise_path(&folder.join(written.replace('\\', "/")).to_string_lossy())
}

fn find_asset(assets: &dyn Assets, exact: &str, written: &str) -> Result<String, String> {
    if assets.open(exact).is_ok() {
        return Ok(exact.into());
    }
    let not_found = |cause| format!("{cause}; looked for the asset \"{exact}\"");
    let mut found = Vec::new();
    for part in exact.split('/') {
        let names = assets.list(&found.join("/"));
        found.push(match_name(names, part, written).map_err(not_found)?);
    }
    let found = found.join("/");
    assets.open(&found).map_err(|error| error.to_string())?;
    Ok(found)
}

/// Returns `path` with forward slashes and no `.` components. A `..` remains only where it leads
/// above the top folder.
pub(super) fn normalise_path(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts.join("/")
}
