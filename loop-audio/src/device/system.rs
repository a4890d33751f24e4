//! Helpers for calling the system's sound libraries, which print messages, and which hang while a
//! server is frozen.

use std::{sync::mpsc, thread, time::Duration};

/// The longest wait for a server to answer. Wireless headphones take three seconds to wake.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(4);

/// Runs `work` on a thread of its own, and returns `None` if it does not finish in time.
///
/// The separate thread also means that `work` can silence ALSA's messages without affecting the
/// caller's thread.
pub(crate) fn with_timeout<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let (answer, answered) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(answer.send(work()))).ok()?;
    answered.recv_timeout(ANSWER_TIMEOUT).ok()
}

/// Redirects the calling thread's ALSA messages to a buffer. ALSA otherwise prints a line for every
/// error.
pub(crate) fn quieten_alsa() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}
