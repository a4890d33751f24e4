//! Catching the signals that would end the process.

use std::{
    ffi::c_int,
    io,
    sync::{Arc, atomic::AtomicBool},
};

use signal_hook::consts::signal::*;

/// The signals that end a process, other than those of a crash.
#[cfg(unix)]
const SIGNALS: &[c_int] = &[SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU];
#[cfg(windows)]
const SIGNALS: &[c_int] = &[SIGINT, SIGTERM, SIGBREAK];

/// Makes the signals that would end the process set `flag` instead.
pub fn catch(flag: &Arc<AtomicBool>) -> io::Result<()> {
    for &signal in SIGNALS.iter().filter(|&&signal| !is_hang_up_under_nohup(signal)) {
        signal_hook::flag::register(signal, Arc::clone(flag))?;
    }
    // Catching SIGXFSZ makes a write past the file size limit fail with an ordinary error.
    #[cfg(unix)]
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Returns true if `signal` is SIGHUP and is ignored. `nohup` starts a command that way, and
/// catching the signal would defeat it.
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
