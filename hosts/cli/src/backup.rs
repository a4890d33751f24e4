//! Numbered copies of the RON files that commands replace, since a person may have written them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use loop_audio::{
    Problem, SongFile,
    note_library::{back_up, holds},
};

use crate::{Result, outputs::cannot_write, report};

/// Backs up the file at `path` if the file at `replacement` differs from it, and reports the
/// backup.
pub fn back_up_before_replacing(path: &Path, replacement: &Path) -> Result {
    if !holds(path, &fs::read(replacement).map_err(cannot_write(path))?)
        && let Some(backup) = make_backup(path)?
    {
        report::wrote(&backup, "the file that is replaced");
    }
    Ok(())
}

/// Backs up a song that is about to be saved in place, if saving would lose its comments or its
/// layout.
pub fn back_up_if_edited(path: &Path) -> Result {
    if SongFile::is_as_saved(path) { Ok(()) } else { make_backup(path).map(drop) }
}

fn make_backup(path: &Path) -> Result<Option<PathBuf>> {
    Ok(back_up(path)
        .map_err(|error| Problem::in_file(path, format!("cannot back it up: {error}")))?)
}
