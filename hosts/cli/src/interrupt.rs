//! Ending on a signal with every file as it was.
//!
//! A signal handler can do no more than set a flag. A thread watches that flag, removes what the
//! command has staged, and exits. So a command needs no checks of its own, and it ends at once even
//! while it waits for a pipe.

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
/// The command runs on while its folder is removed, and a file that it adds makes that fail.
const REMOVAL_ATTEMPTS: usize = 100;

static SIGNALLED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static CLEANUP: Mutex<Cleanup> =
    Mutex::new(Cleanup { leftovers: vec![], watching: false, committed: false });

/// What a signal would leave behind.
pub enum Leftover {
    File(PathBuf),
    /// A folder with all that is in it.
    Tree(PathBuf),
    /// A folder that goes only if nothing else has been put in it.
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

/// Call it before the first output is put in place. A later signal lets the command finish.
pub fn commit() {
    exit_if_signalled().committed = true;
}

/// Call it before reporting an error, which the cleanup itself may have caused.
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
    /// Leftovers are removed in the reverse of the order in which they were added.
    pub fn add(&mut self, leftover: Leftover) {
        self.leftovers.push(leftover);
    }
}

impl Leftover {
    fn remove(&self) {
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
