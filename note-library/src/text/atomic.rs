use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::Problem;

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes a file so that a failure or a crash leaves either the old contents or the new.
///
/// A replaced file keeps its permissions, a read-only one is refused, and a symbolic link is
/// written through.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<(), Problem> {
    let path = path.as_ref();
    write(path, bytes.as_ref())
        .map_err(|error| Problem::in_file(path, format!("cannot write: {error}")))
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        // Renaming would replace the device or pipe itself.
        Some(old) if !old.is_file() => return fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::other("the file is read-only"));
        }
        _ => {}
    }
    let target = follow_links(path)?;
    let folder = target.parent().unwrap_or(&target);
    // `File::create_new` gives the usual permissions, where tempfile's own are private.
    let mut new = tempfile::Builder::new()
        .prefix(".loopwood")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&target)?;
    Ok(())
}

/// Unlike `canonicalize`, this follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many symbolic links"))
}
