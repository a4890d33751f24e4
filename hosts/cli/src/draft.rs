//! Saves what a scan or an import made, and loses nothing that was there.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use loop_audio::{
    Problem,
    note_library::{Draft, open_file, write_atomically},
};

use crate::{
    Result,
    outputs::{Outputs, cannot_write},
    report,
};

pub fn save(draft: &Draft, path: &Path) -> Result {
    let missing = missing_copies(draft)?;
    let mut outputs = Outputs::sparing(draft.inputs.iter().map(PathBuf::as_path));
    outputs.stage_as(path, "ron")?.write(&draft.text)?;
    let backup = back_up(&mut outputs, path, &draft.text)?;
    // `Outputs` would hold every copy open. They replace nothing, so they need not wait for it.
    for (original, copy) in missing {
        write_atomically(copy, read(original)?)?;
    }
    outputs.commit()?;

    draft.decisions.iter().for_each(report::say);
    draft.warnings.iter().for_each(|problem| report::say(format_args!("warning: {problem}")));
    draft.left_out.iter().for_each(|problem| report::say(format_args!("left out {problem}")));
    if let Some(folder) = draft.copies.first().and_then(|(_, copy)| copy.parent()) {
        report::wrote(folder, report::count(draft.copies.len(), "sample"));
    }
    if let Some(backup) = backup {
        report::wrote(&backup, "the file that is replaced");
    }
    report::wrote(path, report::count(draft.text.lines().count(), "line"));
    Ok(())
}

/// The copies that have yet to be made, with their folder ready.
fn missing_copies(draft: &Draft) -> Result<Vec<(&Path, &Path)>> {
    let mut missing = Vec::new();
    for (original, copy) in &draft.copies {
        if !copy.exists() {
            fs::create_dir_all(copy.parent().unwrap_or(copy)).map_err(cannot_write(copy))?;
            missing.push((original.as_path(), copy.as_path()));
        } else if !holds(copy, &read(original)?) {
            return Err(cannot_write(copy)("another file has that name").into());
        }
    }
    Ok(missing)
}

/// Keeps the file that is about to be replaced, which may have been edited by hand.
fn back_up(outputs: &mut Outputs, path: &Path, new: &str) -> Result<Option<PathBuf>> {
    if !path.is_file() || path.metadata()?.len() == 0 || holds(path, new.as_bytes()) {
        return Ok(None);
    }
    let old = read(path)?;
    let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let backup = names.find(|name| !name.exists() || holds(name, &old));
    if let Some(backup) = &backup {
        outputs.stage(backup)?.write(old)?;
    }
    Ok(backup)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = open_file(path).and_then(|mut file| file.read_to_end(&mut bytes));
    read.map_err(|error| Problem::in_file(path, error))?;
    Ok(bytes)
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    read(path).is_ok_and(|own| own == bytes)
}
