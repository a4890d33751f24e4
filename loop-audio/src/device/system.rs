//! Helpers for calling the system's sound libraries, which print messages, hang while a server is
//! frozen, and tie their state to the first thread that calls them.

use std::{io, sync::mpsc, thread, time::Duration};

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

/// Runs `start` on a new thread, and waits for `start` to finish. The thread then calls `idle` over
/// and over until the process ends.
#[cfg_attr(not(feature = "device"), allow(dead_code, reason = "MIDI needs it only on macOS"))]
pub(crate) fn on_permanent_thread(
    start: impl FnOnce() + Send + 'static,
    idle: fn(),
) -> io::Result<()> {
    let (done, finished) = mpsc::channel();
    thread::Builder::new().name("loopwood-host".into()).spawn(move || {
        start();
        let _ = done.send(());
        loop {
            idle();
        }
    })?;
    finished.recv().map_err(|_| io::Error::other("the host failed to start"))
}

/// Redirects the calling thread's ALSA messages to a buffer. ALSA otherwise prints a line for every
/// error.
pub(crate) fn quieten_alsa() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, sync::Arc};

    use super::*;

    #[test]
    fn what_the_permanent_thread_holds_outlives_the_thread_that_asked() {
        // cpal keeps COM running by a thread-local value in the same way.
        thread_local!(static HELD: Cell<Option<Arc<()>>> = const { Cell::new(None) });
        let (made, watched) = mpsc::channel();
        let make = move || {
            let value = Arc::new(());
            made.send(Arc::downgrade(&value)).unwrap();
            HELD.set(Some(value));
        };
        thread::spawn(|| on_permanent_thread(make, thread::park)).join().unwrap().unwrap();
        assert!(watched.try_recv().unwrap().upgrade().is_some());
    }

    #[test]
    fn a_host_that_panics_is_an_error() {
        assert!(on_permanent_thread(|| panic!("no COM"), thread::park).is_err());
    }
}
