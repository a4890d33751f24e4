use std::{
    fmt,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use super::{AssetFile, Assets};
use crate::{Problem, resolve_path, text::match_name};

/// What a preset is read through. Files on disk have links, names that are not text and times of
/// change, so they do not go through [`Assets`].
#[derive(Clone)]
pub(crate) enum Store {
    Disk,
    Assets(Arc<dyn Assets>),
}

/// Tells apart two files of one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Revision {
    /// The length and the time of change, so that an edited file is not taken for the old one.
    Disk(u64, Option<SystemTime>),
    /// The store's address, which is its own for as long as the [`Store`] is kept.
    Assets(usize),
}

impl Store {
    pub fn open(&self, path: &Path) -> io::Result<Box<dyn AssetFile>> {
        match self {
            Self::Disk => Ok(Box::new(File::open(path)?)),
            Self::Assets(assets) => assets.open(&path.to_string_lossy()),
        }
    }

    /// The one true path of the file that `written` refers to from a folder.
    pub fn find(&self, folder: &Path, written: &str) -> Result<PathBuf, String> {
        match self {
            Self::Disk => resolve_path(folder, written)
                .map_err(|problem| problem.cause)
                .and_then(|path| path.canonicalize().map_err(|error| error.to_string()))
                .and_then(|path| if path.is_file() { Ok(path) } else { Err("not a file".into()) }),
            Self::Assets(assets) => find_asset(&**assets, folder, written).map(PathBuf::from),
        }
    }

    /// The one true path of a file that is named from the top folder.
    pub fn find_from_top(&self, path: &str) -> Result<PathBuf, Problem> {
        self.find(Path::new(""), path).map_err(|cause| Problem::in_file(path, cause))
    }

    /// All of a file, which may have up to so many megabytes.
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
        match self {
            Self::Disk => path.metadata().map_or(Revision::Disk(0, None), |file| {
                Revision::Disk(file.len(), file.modified().ok())
            }),
            Self::Assets(assets) => Revision::Assets(Arc::as_ptr(assets).addr()),
        }
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if let Self::Disk = self { "Disk" } else { "Assets" })
    }
}

/// The asset that `written` refers to from a folder, if it is spelt exactly.
pub(crate) fn asset_path(folder: &Path, written: &str) -> String {
    tidy(&folder.join(written.replace('\\', "/")).to_string_lossy())
}

fn find_asset(assets: &dyn Assets, folder: &Path, written: &str) -> Result<String, String> {
    let exact = asset_path(folder, written);
    if assets.open(&exact).is_ok() {
        return Ok(exact);
    }
    let mut found = Vec::new();
    for part in exact.split('/') {
        let names = assets.list(&found.join("/"));
        found.push(match_name(names, part, written)?);
    }
    let found = found.join("/");
    assets.open(&found).map_err(|error| error.to_string())?;
    Ok(found)
}

/// A path with forward slashes, and with `..` only where it leaves the top folder.
pub(super) fn tidy(path: &str) -> String {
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
