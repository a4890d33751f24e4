//! Exits on a signal, and leaves every file as it was before the command.
//!
//! A signal handler can safely do no more than set a flag. A thread watches that flag, removes the
//! files that the command has staged, and exits. A command therefore needs no checks of its own,
//! and it ends at once even while it is blocked on a pipe.

use std::{
    fs,
    io::{self, IsTerminal},
    path::PathBuf,
    process,
    sync::{
        Arc, LazyLock, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use crate::{report, signals};

const WATCH_INTERVAL: Duration = Duration::from_millis(20);
/// The command keeps running while its folder is removed. If it adds a file meanwhile, the removal
/// fails and must be retried.
const REMOVAL_ATTEMPTS: usize = 100;

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static CLEANUP: Mutex<Cleanup> =
    Mutex::new(Cleanup { leftovers: vec![], watching: false, committed: false });

/// A file or a folder to remove if a signal ends the command.
pub enum Leftover {
    File(PathBuf),
    /// A folder that is removed with all of its contents.
    Tree(PathBuf),
    /// A folder that is removed only if it is empty.
    Folder(PathBuf),
}

pub struct Cleanup {
    leftovers: Vec<Leftover>,
    watching: bool,
    committed: bool,
}

/// Delays signal cleanup until the guard is dropped. Hold it while you create a file and register
/// it with `add`.
pub fn defer() -> io::Result<MutexGuard<'static, Cleanup>> {
    let mut cleanup = exit_if_signalled();
    if !cleanup.watching {
        thread::Builder::new().spawn(|| {
            loop {
                thread::sleep(WATCH_INTERVAL);
                drop(exit_if_signalled());
            }
        })?;
        signals::catch(&SIGNALLED)?;
        cleanup.watching = true;
    }
    Ok(cleanup)
}

/// Makes the command run to its end despite any later signal. Call this before the first output is
/// moved into place.
pub fn commit() {
    exit_if_signalled().committed = true;
}

/// Exits if a signal has arrived. Call this before reporting an error, because the cleanup itself
/// may have caused the error.
pub fn check() {
    drop(exit_if_signalled());
}

fn exit_if_signalled() -> MutexGuard<'static, Cleanup> {
    let cleanup = CLEANUP.lock().unwrap_or_else(PoisonError::into_inner);
    if SIGNALLED.load(Ordering::Relaxed) && !cleanup.committed {
        cleanup.leftovers.iter().rev().for_each(Leftover::remove);
        // A terminal may be in the middle of a progress bar's line.
        let new_line = if io::stderr().is_terminal() { "\n" } else { "" };
        report::say(format_args!("{new_line}error: interrupted; nothing was written"));
        process::exit(1);
    }
    cleanup
}

impl Cleanup {
    /// Registers a leftover. Leftovers are removed in reverse order, newest first.
    pub fn add(&mut self, leftover: Leftover) {
        self.leftovers.push(leftover);
    }
}

impl Leftover {
    pub fn remove(&self) {
        match self {
            Self::File(path) => drop(fs::remove_file(path)),
            Self::Folder(path) => drop(fs::remove_dir(path)),
            Self::Tree(path) => {
                for _ in (0..REMOVAL_ATTEMPTS).take_while(|_| path.exists()) {
                    let _ = fs::remove_dir_all(path);
                }
            }
        }
    }
}
