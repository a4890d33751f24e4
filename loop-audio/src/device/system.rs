//! Calls into the system's sound libraries, which print, and hang while a server is frozen.

use std::{sync::mpsc, thread, time::Duration};

/// How long a server may take to answer. Wireless headphones take three seconds to wake.
pub(crate) const ANSWER_TIME: Duration = Duration::from_secs(4);

/// Does `work` on a thread of its own, and gives up on it if it hangs.
///
/// That also leaves ALSA's messages on the caller's thread as they were.
pub(crate) fn patiently<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let (answer, answered) = mpsc::channel();
    thread::Builder::new().spawn(move || drop(answer.send(work()))).ok()?;
    answered.recv_timeout(ANSWER_TIME).ok()
}

/// ALSA prints a line for all that goes wrong. This sends the calling thread's to a buffer.
pub(crate) fn quieten_alsa() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}
