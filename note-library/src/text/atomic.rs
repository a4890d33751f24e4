//! Replaces files atomically, so that a failure or a crash leaves the old contents intact.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
    thread,
    time::Duration,
};

use tempfile::NamedTempFile;

use crate::Problem;

/// The number of symbolic links in a row that are followed, which is the same as Linux's limit.
const MAX_LINKS: usize = 40;
/// A rename that Windows refuses is tried again this many times, which takes about a second.
const RENAME_RETRIES: usize = 50;
const RENAME_PAUSE: Duration = Duration::from_millis(20);

/// Writes a whole file through a [`StagedFile`], so that a failure or a crash leaves either the old
/// contents or the new.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<(), Problem> {
    let path = path.as_ref();
    let write = || {
        let staged = StagedFile::create(path)?;
        staged.file().write_all(bytes.as_ref())?;
        staged.commit()
    };
    write().map_err(|error| Problem::in_file(path, format!("cannot write: {error}")))
}

/// Renames a file as [`fs::rename`] does, but waits up to a second for other programs to close it.
///
/// Windows refuses a rename while another program has either file open, and virus scanners and
/// search indexers open each new file for a moment.
pub fn rename_patiently(from: impl AsRef<Path>, to: impl AsRef<Path>) -> io::Result<()> {
    const ERROR_ACCESS_DENIED: i32 = 5;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows)
            && matches!(error.raw_os_error(), Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION))
    };
    for _ in 0..RENAME_RETRIES {
        match fs::rename(&from, &to) {
            Err(error) if is_in_use(&error) => thread::sleep(RENAME_PAUSE),
            outcome => return outcome,
        }
    }
    fs::rename(from, to)
}

/// The new contents of a file. The file is unchanged until they are committed.
///
/// A replaced file keeps its permissions, a read-only file is refused, and a symbolic link's target
/// is written. A device, a pipe or `/dev/stdout` is written to, and never replaced.
#[derive(Debug)]
pub struct StagedFile {
    target: PathBuf,
    stage: Stage,
}

#[derive(Debug)]
enum Stage {
    /// A temporary file in the target's folder, which is renamed to the target.
    Beside(NamedTempFile),
    /// An unnamed temporary file, which is copied into the target.
    Spool(File),
}

impl StagedFile {
    /// The start of the name of every temporary file. A process that is killed may leave one behind.
    pub const PREFIX: &str = ".loopwood";

    /// Creates an empty temporary file for the new contents of `path`.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        let target = follow_links(path.as_ref())?;
        let old = fs::metadata(&target).ok();
        match &old {
            Some(old) if old.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Some(old) if !old.is_file() || is_descriptor(&target) => {
                return Ok(Self { target, stage: Stage::Spool(tempfile::tempfile()?) });
            }
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::other("the file is read-only"));
            }
            _ => {}
        }
        let folder = target.parent().unwrap_or(&target);
        // `File::create_new` gives the usual permissions. By default, tempfile would let only the
        // owner read the file.
        let new = tempfile::Builder::new()
            .prefix(Self::PREFIX)
            .make_in(folder, |path| File::create_new(path))?;
        if let Some(old) = old {
            new.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { target, stage: Stage::Beside(new) })
    }

    /// Returns the file to write the new contents to.
    pub fn file(&self) -> &File {
        match &self.stage {
            Stage::Beside(new) => new.as_file(),
            Stage::Spool(spool) => spool,
        }
    }

    /// Returns the absolute path of the target, with symbolic links resolved.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Returns the path of the hidden file that holds the new contents, so that a program can
    /// remove it when a signal ends the program. Returns `None` for a device or a pipe.
    pub fn stage_path(&self) -> Option<&Path> {
        if let Stage::Beside(new) = &self.stage { Some(new.path()) } else { None }
    }

    /// Returns whether the target is a device or a pipe, in which case a commit can fail half way.
    pub fn is_stream(&self) -> bool {
        matches!(self.stage, Stage::Spool(_))
    }

    /// Puts the new contents in place.
    pub fn commit(self) -> io::Result<()> {
        match self.stage {
            Stage::Beside(new) => {
                new.as_file().sync_all()?;
                let mut path = new.into_temp_path();
                rename_patiently(&path, &self.target)?;
                path.disable_cleanup(true);
            }
            Stage::Spool(mut spool) => {
                spool.rewind()?;
                io::copy(&mut spool, &mut File::options().append(true).open(&self.target)?)?;
            }
        }
        Ok(())
    }
}

/// Resolves symbolic links. Unlike `canonicalize`, this follows a link to a file that does not
/// exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name()) {
            path = folder.canonicalize()?.join(name);
        }
        match path.read_link() {
            Ok(target) if !is_descriptor(&path) => path.set_file_name(target),
            _ => return Ok(path),
        }
    }
    Err(io::Error::other("too many symbolic links"))
}

/// Returns whether a path names an open file descriptor, as `/dev/stdout` does even when it is
/// redirected to a file.
fn is_descriptor(path: &Path) -> bool {
    path.starts_with("/dev/fd") || path.starts_with("/proc")
}
