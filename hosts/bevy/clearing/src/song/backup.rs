//! Copies of a song's file, for when saving would replace what someone else has written.

use std::path::Path;

use bevy::log::warn;
use loopwood_bevy::loop_audio::{
    Problem, SongFile,
    note_library::{back_up, holds},
};

/// Copies the file to `NAME.1.bak`, or to the next free number, unless it still holds `written`,
/// the text that this program last wrote.
///
/// Before the first write, the file needs no backup if saving its song would give the same text. It
/// then has no comments or layout to lose.
pub fn back_up_unless_ours(path: &Path, written: Option<&str>) -> Result<(), Problem> {
    let is_ours =
        written.map_or_else(|| SongFile::is_as_saved(path), |it| holds(path, it.as_bytes()));
    let failed = |error| Problem::in_file(path, format!("cannot back it up: {error}"));
    if !is_ours && let Some(backup) = back_up(path).map_err(failed)? {
        warn!("{} was edited elsewhere, and is kept as {}", path.display(), backup.display());
    }
    Ok(())
}
