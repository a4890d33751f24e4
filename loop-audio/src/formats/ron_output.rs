//! The code that saving a song and saving a script share.

use std::path::Path;

use note_library::{Origin, Problem, relative_path, ron_writer::Entry, write_atomically};

use crate::Error;

/// Writes a RON file atomically. `make` is given the file's folder, and returns the file's fields.
pub(super) fn write_file(
    path: &Path,
    max_bytes: u64,
    make: impl FnOnce(&Path) -> Result<Entry, String>,
) -> Result<(), Error> {
    Ok(write_atomically(path, text_for(path, max_bytes, make)?)?)
}

/// Returns the text that [`write_file`] would write. It fails if that is too large to be read back.
pub(super) fn text_for(
    path: &Path,
    max_bytes: u64,
    make: impl FnOnce(&Path) -> Result<Entry, String>,
) -> Result<String, Error> {
    let entry = make(path.parent().unwrap_or(Path::new("")));
    let text = entry.map_err(|cause| Problem::in_file(path, cause))?.to_document();
    if text.len() as u64 > max_bytes {
        let cause = format!("it would pass the limit of {} MB", max_bytes >> 20);
        return Err(Problem::in_file(path, cause).into());
    }
    Ok(text)
}

/// Returns the name or the path by which a file in `dir` refers to a preset or a bank. Returns
/// `None` if it was made in code.
pub(crate) fn written_origin(origin: &Origin, dir: &Path) -> Option<String> {
    match origin {
        Origin::Builtin(name) => Some((*name).into()),
        Origin::File(path) => {
            // A bare word would be taken for a built-in's name.
            let path = relative_path(dir, path);
            Some(if path.contains(['.', '/']) { path } else { format!("./{path}") })
        }
        Origin::Memory => None,
    }
}
