//! Opens users' files for reading. All of Loopwood opens such files through this module.

use std::{
    fs::File,
    io::{self, ErrorKind},
    path::Path,
};

/// Opens a regular file for reading, and follows any symbolic links.
///
/// Anything else is refused before it is opened. Opening a named pipe blocks until a writer
/// connects, which may never happen, and a device may have no end.
///
/// ```
/// let error = note_library::open_file(std::env::temp_dir()).unwrap_err();
/// assert_eq!(error.to_string(), "not a file, but a folder");
/// ```
pub fn open_file(path: impl AsRef<Path>) -> io::Result<File> {
    check_is_file(path.as_ref())?;
    File::open(path)
}

pub(super) fn check_is_file(path: &Path) -> io::Result<()> {
    let metadata = path.metadata()?;
    if metadata.is_file() {
        return Ok(());
    }
    let kind = if metadata.is_dir() { "a folder" } else { "a pipe, a socket or a device" };
    Err(io::Error::new(ErrorKind::InvalidInput, format!("not a file, but {kind}")))
}
