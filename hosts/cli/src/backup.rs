//! Numbered copies of the RON files that commands replace, since a person may have written them.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use loop_audio::{SongFile, note_library::StagedFile};

use crate::{Result, outputs::cannot_write, report};

/// Keeps the file at `path` if the one at `replacement` differs from it, and says so.
pub fn keep_before_replacing(path: &Path, replacement: &Path) -> Result {
    if !holds(path, &fs::read(replacement).map_err(cannot_write(path))?)
        && let Some(backup) = keep(path)?
    {
        report::wrote(&backup, "the file that is replaced");
    }
    Ok(())
}

/// Keeps a song that is about to be saved in place, if that would lose its comments or its layout.
pub fn keep_if_edited(path: &Path) -> Result {
    if is_as_saved(path) { Ok(()) } else { keep(path).map(drop) }
}

/// Whether a song's file is exactly what saving that song would write.
pub fn is_as_saved(path: &Path) -> bool {
    let saved = SongFile::load(path).and_then(|song| song.to_text(path));
    saved.is_ok_and(|text| holds(path, text.as_bytes()))
}

pub fn holds(path: &Path, bytes: &[u8]) -> bool {
    let is_as_long = path.metadata().is_ok_and(|it| it.is_file() && it.len() == bytes.len() as u64);
    is_as_long && fs::read(path).is_ok_and(|own| own == bytes)
}

/// Copies a file to `NAME.1.bak`, or to the first number that is free or has that copy already.
fn keep(path: &Path) -> Result<Option<PathBuf>> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return Ok(None);
    }
    let old = fs::read(path).map_err(cannot_write(path))?;
    let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let backup = names.find(|name| name.symlink_metadata().is_err() || holds(name, &old));
    if let Some(backup) = backup.as_ref().filter(|name| !name.exists()) {
        write_copy(backup, &old, path).map_err(cannot_write(backup))?;
    }
    Ok(backup)
}

/// The copy of a private file is private too.
fn write_copy(backup: &Path, contents: &[u8], original: &Path) -> io::Result<()> {
    let staged = StagedFile::create(backup)?;
    staged.file().set_permissions(original.metadata()?.permissions())?;
    staged.file().write_all(contents)?;
    staged.commit()
}
