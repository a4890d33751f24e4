//! The song's file, which only one clearing at a time writes to.

use std::{
    fs::{self, File, TryLockError},
    path::{Path, PathBuf},
};

use loopwood_bevy::loop_audio::{Error, Looper, Problem};

use super::backup;

pub struct OwnedFile {
    path: PathBuf,
    /// The system releases the lock when the process ends, however it ends.
    lock: Option<File>,
    /// The text that this clearing last wrote.
    written: Option<String>,
}

impl OwnedFile {
    /// Locks the song's file. Fails if another clearing has locked it.
    pub fn claim(path: &Path) -> Result<Self, Problem> {
        Ok(Self { path: path.into(), lock: lock(path)?, written: None })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the looper's song atomically. Whatever another program has put in the file is backed up first.
    pub fn write(&mut self, looper: &Looper) -> Result<(), Error> {
        if self.lock.is_none() {
            self.lock = lock(&self.path)?;
        }

        backup::back_up_unless_ours(&self.path, self.written.as_deref())?;
        looper.save_copy(&self.path)?;
        self.written = fs::read_to_string(&self.path).ok();
        Ok(())
    }
}

pub fn is_owned(path: &Path) -> bool {
    lock(path).is_err()
}

/// Locks a hidden file beside the song, since each write replaces the song's own file.
///
/// Returns `None` if no lock can be made, as on a full disk. The game can still be played, and the
/// first write reports the problem.
fn lock(song: &Path) -> Result<Option<File>, Problem> {
    // A link and its target must share one lock.
    let target = song.canonicalize().unwrap_or_else(|_| song.into());
    let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else { return Ok(None) };
    let path = folder.join(format!(".{}.lock", name.display()));
    let open = |()| File::options().write(true).create(true).truncate(false).open(path);
    let Ok(file) = fs::create_dir_all(folder).and_then(open) else {
        return Ok(None);
    };
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => {
            Err(Problem::in_file(song, "another clearing has it open"))
        }
        Err(TryLockError::Error(_)) => Ok(None),
    }
}
