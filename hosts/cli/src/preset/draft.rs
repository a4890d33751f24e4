//! Saves what `preset scan` and `preset import` made, and loses nothing that was there.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use loop_audio::{Problem, note_library::Draft};

use crate::{
    Result,
    outputs::{Outputs, cannot_write},
    report,
};

pub fn save(draft: &Draft, path: &Path) -> Result {
    let mut outputs = Outputs::sparing(draft.inputs.iter().map(PathBuf::as_path));
    for (original, copy) in &draft.copies {
        let bytes = fs::read(original).map_err(|error| Problem::in_file(original, error))?;
        if !copy.exists() {
            fs::create_dir_all(copy.parent().unwrap_or(copy)).map_err(cannot_write(copy))?;
            write(&mut outputs, copy, &bytes)?;
        } else if !holds(copy, &bytes) {
            return Err(cannot_write(copy)("another file has that name").into());
        }
    }
    write(&mut outputs, path, draft.text.as_bytes())?;
    let backup = back_up(&mut outputs, path, &draft.text)?;
    outputs.commit()?;

    draft.decisions.iter().for_each(report::say);
    draft.left_out.iter().for_each(|problem| report::say(format_args!("left out {problem}")));
    if let Some(folder) = draft.copies.first().and_then(|(_, copy)| copy.parent()) {
        report::wrote(folder, report::count(draft.copies.len(), "sample"));
    }
    if let Some(backup) = backup {
        report::wrote(&backup, "the file that the preset replaces");
    }
    report::wrote(path, report::count(draft.text.lines().count(), "line"));
    Ok(())
}

/// Keeps the file that is about to be replaced, which may have been edited by hand.
fn back_up(outputs: &mut Outputs, path: &Path, new: &str) -> Result<Option<PathBuf>> {
    if !path.is_file() || path.metadata()?.len() == 0 || holds(path, new.as_bytes()) {
        return Ok(None);
    }
    let old = fs::read(path).map_err(|error| Problem::in_file(path, error))?;
    let mut names = (1..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let backup = names.find(|name| !name.exists() || holds(name, &old));
    backup.iter().try_for_each(|backup| write(outputs, backup, &old))?;
    Ok(backup)
}

fn write(outputs: &mut Outputs, path: &Path, bytes: &[u8]) -> Result {
    Ok(outputs.stage(path)?.write_all(bytes).map_err(cannot_write(path))?)
}

fn holds(path: &Path, bytes: &[u8]) -> bool {
    path.is_file() && fs::read(path).is_ok_and(|own| own == bytes)
}
