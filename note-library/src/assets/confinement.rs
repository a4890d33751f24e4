//! Stops the paths in an untrusted file from leading out of its folder.

use std::path::{Component, Path, PathBuf};

use crate::{
    Problem,
    text::{real_dir, resolve_checked},
};

/// A folder on disk that paths must stay within. The field is the folder's path with symbolic links
/// resolved.
#[derive(Debug)]
pub(crate) struct Confinement(PathBuf);

impl Confinement {
    pub fn to(folder: &Path) -> Self {
        Self(real_dir(folder))
    }

    /// Works like [`resolve_path`](crate::resolve_path), but refuses a path that leaves the
    /// confined folder. `folder` must be inside the confined folder.
    ///
    /// Every component of the path is checked, and not only the last. Otherwise the error for a
    /// missing file would reveal the contents of folders outside.
    pub fn resolve(&self, folder: &Path, written: &str) -> Result<PathBuf, Problem> {
        // On Windows, merely looking at an absolute path can connect to another machine.
        let path = PathBuf::from(written.replace('\\', "/"));
        if matches!(path.components().next(), Some(Component::Prefix(_) | Component::RootDir)) {
            return Err(Problem::in_file(path, self.refusal()));
        }
        resolve_checked(folder, written, |step| self.check(step))
    }

    /// Refuses a path that leads outside the folder. A broken link is refused too.
    pub fn check(&self, path: &Path) -> Result<(), String> {
        let is_inside = path.canonicalize().is_ok_and(|real| real.starts_with(&self.0));
        if is_inside { Ok(()) } else { Err(self.refusal()) }
    }

    fn refusal(&self) -> String {
        format!("outside {}, the folder that this song is confined to", self.0.display())
    }
}

/// Refuses a normalised path that would lead out of a game's assets if it were joined to their
/// folder.
pub(super) fn check_asset_path(path: &str) -> Result<(), String> {
    let first = path.split('/').next().unwrap_or_default();
    let is_drive = matches!(first.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if first == ".." || is_drive { Err("outside the assets".into()) } else { Ok(()) }
}
