//! Copies of a song's file, for when saving would replace what someone else has written.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use bevy::log::warn;
use loopwood_bevy::loop_audio::{Problem, SongFile, note_library::StagedFile};

/// Copies the file to `NAME.1.bak`, or to the next free number, unless it holds `written`.
///
/// Before the first write, the file is ours if saving its song would give the same text. Then it
/// has no comments or layout to lose.
pub fn keep_unless_ours(path: &Path, written: Option<&str>) -> Result<(), Problem> {
    if !path.is_file() {
        return Ok(());
    }
    let failed = |error| Problem::in_file(path, format!("cannot back it up: {error}"));
    let present = fs::read(path).map_err(failed)?;
    let is_ours = match written {
        Some(text) => text.as_bytes() == present,
        None => SongFile::load(path)
            .and_then(|song| song.to_text(path))
            .is_ok_and(|text| text.as_bytes() == present),
    };
    if is_ours { Ok(()) } else { keep(path, &present).map_err(failed) }
}

fn keep(path: &Path, contents: &[u8]) -> io::Result<()> {
    for backup in (1..).map(|number| path.with_added_extension(format!("{number}.bak"))) {
        // A write that keeps failing must not make a new copy at each try.
        if backup.is_file() && fs::read(&backup).is_ok_and(|kept| kept == contents) {
            break;
        }
        if backup.symlink_metadata().is_err() {
            let staged = StagedFile::create(&backup)?;
            staged.file().set_permissions(path.metadata()?.permissions())?;
            staged.file().write_all(contents)?;
            staged.commit()?;
            warn!("{} was edited elsewhere, and is kept as {}", path.display(), backup.display());
            break;
        }
    }
    Ok(())
}
