//! The session folders. Each holds one unsaved jam.

use std::{
    cmp::Reverse,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use loop_audio::{Problem, note_library::write_atomically};

use super::song_path::SongPath;
use crate::{Result, outputs::cannot_write};

const SONG: &str = "song.ron";
const SOURCE: &str = "source.json";
const LOCK: &str = "lock";

/// A folder that this jam has locked for writing. The system releases the lock when the process
/// dies.
pub struct Session {
    folder: PathBuf,
    lock: File,
}

/// A session that no running jam has locked.
pub struct Unsaved {
    folder: PathBuf,
    pub written: SystemTime,
    pub source: Option<SongPath>,
}

impl Session {
    pub fn create(source: Option<&SongPath>) -> Result<Self> {
        let root = root().ok_or("there is no home folder")?;
        let create = || {
            fs::create_dir_all(&root)?;
            let folder = tempfile::Builder::new().prefix("jam-").tempdir_in(&root)?;
            let lock = lock(folder.path())?;
            // If the source cannot be serialised, the jam is still offered, but not under its
            // song's name.
            if let Ok(source) = serde_json::to_vec(&source) {
                write_atomically(folder.path().join(SOURCE), source).map_err(io::Error::other)?;
            }
            io::Result::Ok(Self { folder: folder.keep(), lock })
        };
        Ok(create().map_err(cannot_write(&root))?)
    }

    pub fn song(&self) -> PathBuf {
        self.folder.join(SONG)
    }

    pub fn source(&self) -> Option<SongPath> {
        source_in(&self.folder)
    }

    pub fn delete(self) -> Result {
        // Delete the song while the lock is held, so that no other jam resumes it meanwhile.
        fs::remove_file(self.song()).map_err(|error| Problem::in_file(self.song(), error))?;
        drop(self.lock);
        Ok(fs::remove_dir_all(&self.folder)?)
    }
}

impl Unsaved {
    /// Returns all unsaved jams, newest first.
    pub fn all() -> Vec<Self> {
        let entries = root().and_then(|root| fs::read_dir(root).ok()).into_iter().flatten();
        let unsaved = |folder: PathBuf| {
            let written = fs::metadata(folder.join(SONG)).ok()?.modified().ok()?;
            lock(&folder).ok()?;
            Some(Self { source: source_in(&folder), folder, written })
        };
        let mut all: Vec<_> = entries.flatten().filter_map(|entry| unsaved(entry.path())).collect();
        all.sort_by_key(|unsaved| Reverse(unsaved.written));
        all
    }

    pub fn song(&self) -> PathBuf {
        self.folder.join(SONG)
    }

    pub fn claim(&self) -> Result<Session> {
        let lock = lock(&self.folder).map_err(|error| Problem::in_file(&self.folder, error))?;
        Ok(Session { folder: self.folder.clone(), lock })
    }
}

fn root() -> Option<PathBuf> {
    Some(dirs::data_local_dir()?.join("loopwood").join("jams"))
}

fn source_in(folder: &Path) -> Option<SongPath> {
    let file = loop_audio::note_library::open_file(folder.join(SOURCE)).ok()?;
    serde_json::from_reader(io::BufReader::new(file)).ok()?
}

fn lock(folder: &Path) -> io::Result<File> {
    let file = File::create(folder.join(LOCK))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another jam has it open")),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
