//! Ending on a signal with every file as it was.
//!
//! A signal handler can do no more than set a flag. A thread watches that flag, removes what the
//! command has staged, and exits. So a command needs no checks of its own, and it ends at once even
//! while it waits for a pipe.

use std::{
    ffi::c_int,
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

use signal_hook::consts::signal::*;

use crate::report;

/// The signals that end a process, other than those of a crash.
#[cfg(unix)]
const SIGNALS: &[c_int] = &[SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
#[cfg(windows)]
const SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGBREAK];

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

/// Makes the signals that would end the process set `flag` instead.
pub fn catch(flag: &Arc<AtomicBool>) -> io::Result<()> {
    for &signal in SIGNALS.iter().filter(|&&signal| !is_hang_up_under_nohup(signal)) {
        signal_hook::flag::register(signal, Arc::clone(flag))?;
    }
    // With this one caught, a write past the limit on a file's size fails with an ordinary error.
    #[cfg(unix)]
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Makes signals wait until the guard is dropped. Hold it from making a file to adding it.
pub fn defer() -> io::Result<MutexGuard<'static, Cleanup>> {
    let mut cleanup = exit_if_signalled();
    if !cleanup.watching {
        thread::Builder::new().spawn(|| {
            loop {
                thread::sleep(WATCH_INTERVAL);
                drop(exit_if_signalled());
            }
        })?;
        catch(&SIGNALLED)?;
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

/// `nohup` starts a command with SIGHUP ignored, and catching that signal would undo it.
#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe call tells whether a signal is ignored")]
fn is_hang_up_under_nohup(signal: c_int) -> bool {
    // SAFETY: A `sigaction` of zeros is valid. With no new action, the call only fills it in.
    signal == SIGHUP
        && unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
}

#[cfg(windows)]
fn is_hang_up_under_nohup(_: c_int) -> bool {
    false
}
