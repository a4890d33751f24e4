//! Makes numbered backups of a file before it is replaced, because a person may have written it.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::StagedFile;

/// Copies a file to `NAME.N.bak`, with the lowest free N. An identical backup is reused.
///
/// Returns the copy's path, or `None` if there is no file or it is empty.
pub fn back_up(path: &Path) -> io::Result<Option<PathBuf>> {
    let Some(file) = path.metadata().ok().filter(|file| file.is_file() && file.len() > 0) else {
        return Ok(None);
    };
    let contents = fs::read(path)?;
    let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let backup = names.find(|name| name.symlink_metadata().is_err() || holds(name, &contents));
    if let Some(backup) = backup.as_ref().filter(|name| !name.exists()) {
        let staged = StagedFile::create(backup)?;
        // The copy of a private file is private too.
        staged.file().set_permissions(file.permissions())?;
        staged.file().write_all(&contents)?;
        staged.commit()?;
    }
    Ok(backup)
}

/// Returns whether a file has exactly these contents.
pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    let is_as_long = path.metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64);
    is_as_long && fs::read(path).is_ok_and(|own| own == bytes)
}
