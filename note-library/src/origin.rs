use std::path::{Path, PathBuf};

/// Where a preset or a bank came from, so that a song or a script can name it again.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The built-in preset or bank with this name.
    Builtin(&'static str),
    /// The file at this absolute path.
    File(PathBuf),
    /// Made by [`Preset::from_zones`](crate::Preset::from_zones), or read from a pack or from
    /// [`Assets`](crate::Assets).
    Memory,
}

impl Origin {
    pub(crate) fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}
