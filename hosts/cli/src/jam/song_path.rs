use std::{
    fs,
    io::ErrorKind,
    path::{self, Path, PathBuf},
};

use loop_audio::Problem;
use serde::{Deserialize, Serialize};

/// The path of a user's song, and the file's checksum when the jam last read or wrote it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SongPath {
    pub path: PathBuf,
    /// `None` if there was no file.
    checksum: Option<u32>,
}

impl SongPath {
    pub fn inspect(path: &Path) -> Result<Self, Problem> {
        let read = || {
            let checksum = match fs::metadata(path) {
                Ok(file) if file.is_file() => Some(crc32fast::hash(&fs::read(path)?)),
                Ok(_) => return Err(std::io::Error::other("it is not a file")),
                Err(error) if error.kind() == ErrorKind::NotFound => None,
                Err(error) => return Err(error),
            };
            Ok(Self { path: path.canonicalize().or_else(|_| path::absolute(path))?, checksum })
        };
        read().map_err(|error| Problem::in_file(path, error))
    }

    /// Fails if saving would replace any file other than the jam's own song, or if that song's file
    /// has changed since the jam last read or wrote it.
    pub fn check_replaceable(path: &Path, own: Option<&Self>) -> Result<(), Problem> {
        let found = Self::inspect(path)?;
        let cause = match own {
            _ if found.checksum.is_none() || own == Some(&found) => return Ok(()),
            Some(own) if own.path == found.path => "it has changed since it was opened",
            _ => "it exists already",
        };
        Err(Problem::in_file(path, format!("{cause}; choose another name")))
    }

    pub fn name(&self) -> String {
        self.path.file_name().unwrap_or_default().to_string_lossy().into()
    }
}
