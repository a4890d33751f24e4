//! Saves the result of a scan or an import, without losing any existing file.

use std::{
    borrow::Cow,
    fs,
    io::Read,
    path::{Path, PathBuf},
};

use loop_audio::{
    Problem,
    note_library::{Draft, holds, open_file, summarise, write_atomically},
};

use crate::{
    Result,
    interrupt::{self, Leftover},
    outputs::{Outputs, cannot_write},
    report,
};

/// The contents of a sample that is written beside the preset.
#[derive(Clone, Copy)]
enum Contents<'a> {
    Of(&'a Path),
    Bytes(&'a [u8]),
}

pub fn save(draft: &Draft, path: &Path) -> Result {
    let copies = draft.copies.iter().map(|(original, copy)| (Contents::Of(original), &**copy));
    let unpacked = draft.unpacked.iter().map(|(path, bytes)| (Contents::Bytes(bytes), &**path));
    let samples: Vec<_> = copies.chain(unpacked).collect();
    let missing = missing_samples(&samples)?;
    // The preset may go in a folder that `--copy-to` creates.
    if let Some(folder) = draft.copies.first().and_then(|(_, copy)| copy.parent()) {
        fs::create_dir_all(folder).map_err(cannot_write(folder))?;
    }
    let mut outputs = Outputs::protecting(draft.inputs.iter().map(PathBuf::as_path));
    outputs.stage_as(path, "ron")?.write(&draft.text)?;
    // `Outputs` would hold every sample open. The samples replace no file, so they can be written
    // before the commit.
    for (contents, path) in missing {
        let (bytes, mut cleanup) = (contents.read()?, interrupt::defer()?);
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(cannot_write(path))?;
        write_atomically(path, bytes)?;
        cleanup.add(Leftover::File(path.into()));
    }
    outputs.commit()?;

    summarise(&draft.left_out).iter().for_each(|it| report::say(format_args!("left out {it}")));
    summarise(&draft.warnings).iter().for_each(|it| report::say(format_args!("warning: {it}")));
    draft.decisions.iter().for_each(report::say);
    if let Some(folder) = samples.first().and_then(|(_, path)| path.parent()) {
        report::wrote(folder, report::count(samples.len(), "sample"));
    }
    report::wrote(path, report::count(draft.text.lines().count(), "line"));
    Ok(())
}

/// Returns the samples that do not exist yet.
fn missing_samples<'a>(
    samples: &[(Contents<'a>, &'a Path)],
) -> Result<Vec<(Contents<'a>, &'a Path)>> {
    let mut missing = Vec::new();
    for &(contents, path) in samples {
        // A broken link counts as a file, because writing to it would create its target.
        if path.symlink_metadata().is_err() {
            missing.push((contents, path));
        } else if !holds(path, &contents.read()?) {
            return Err(cannot_write(path)("another file has that name").into());
        }
    }
    Ok(missing)
}

impl<'a> Contents<'a> {
    fn read(self) -> Result<Cow<'a, [u8]>> {
        match self {
            Self::Bytes(bytes) => Ok(bytes.into()),
            Self::Of(path) => {
                let mut bytes = Vec::new();
                let read = open_file(path).and_then(|mut file| file.read_to_end(&mut bytes));
                read.map_err(|error| Problem::in_file(path, error))?;
                Ok(bytes.into())
            }
        }
    }
}
