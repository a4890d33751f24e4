//! The code that saving a song and saving a script share.

use std::{io::ErrorKind, path::Path};

use note_library::{Origin, Problem, relative_path, ron_writer::Entry};

use super::audio_folder::AudioFolder;

/// The reason why a file was not saved.
pub(crate) struct SaveFailure {
    pub problem: Problem,
    pub is_disk_full: bool,
}

impl From<Problem> for SaveFailure {
    fn from(problem: Problem) -> Self {
        Self { problem, is_disk_full: false }
    }
}

/// Writes a RON file and its audio atomically. `make` returns the file's fields.
pub(super) fn write_file(
    path: &Path,
    max_bytes: u64,
    make: impl FnOnce(&mut AudioFolder) -> Result<Entry, String>,
) -> Result<(), SaveFailure> {
    let (text, folder) = text_for(path, max_bytes, make)?;
    folder.save_with(&text).map_err(|(path, error)| SaveFailure {
        is_disk_full: matches!(
            error.kind(),
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge
        ),
        problem: Problem::in_file(path, format!("cannot write: {error}")),
    })
}

/// Returns the text and the audio that [`write_file`] would write. It fails if the text is too large
/// to be read back.
pub(super) fn text_for(
    path: &Path,
    max_bytes: u64,
    make: impl FnOnce(&mut AudioFolder) -> Result<Entry, String>,
) -> Result<(String, AudioFolder), Problem> {
    let mut folder = AudioFolder::beside(path);
    let text = make(&mut folder).map_err(|cause| Problem::in_file(path, cause))?.to_document();
    if text.len() as u64 > max_bytes {
        return Err(Problem::in_file(
            path,
            format!("it would pass the limit of {} MB", max_bytes >> 20),
        ));
    }
    Ok((text, folder))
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
