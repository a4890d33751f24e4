//! Saves the result of a scan or an import, without losing any existing file.

use std::{
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use loop_audio::{
    Problem,
    note_library::{Draft, holds, open_file, write_atomically},
};

use crate::{
    Result,
    interrupt::{self, Leftover},
    outputs::{Outputs, cannot_write},
    report,
};

pub fn save(draft: &Draft, path: &Path) -> Result {
    let missing = missing_copies(draft)?;
    let mut outputs = Outputs::protecting(draft.inputs.iter().map(PathBuf::as_path));
    outputs.stage_as(path, "ron")?.write(&draft.text)?;
    // `Outputs` would hold every copy open. The copies replace no file, so they can be written
    // before the commit.
    for (original, copy) in missing {
        let (contents, mut cleanup) = (read(original)?, interrupt::defer()?);
        write_atomically(copy, contents)?;
        cleanup.add(Leftover::File(copy.into()));
    }
    outputs.commit()?;

    draft.decisions.iter().for_each(report::say);
    draft.warnings.iter().for_each(|problem| report::say(format_args!("warning: {problem}")));
    draft.left_out.iter().for_each(|problem| report::say(format_args!("left out {problem}")));
    if let Some(folder) = draft.copies.first().and_then(|(_, copy)| copy.parent()) {
        report::wrote(folder, report::count(draft.copies.len(), "sample"));
    }
    report::wrote(path, report::count(draft.text.lines().count(), "line"));
    Ok(())
}

/// Returns the (original, copy) paths of the copies that do not exist yet, and creates their
/// folder.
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

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = open_file(path).and_then(|mut file| file.read_to_end(&mut bytes));
    read.map_err(|error| Problem::in_file(path, error))?;
    Ok(bytes)
}
