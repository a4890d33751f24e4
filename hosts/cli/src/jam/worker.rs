use std::{
    convert::Infallible,
    sync::mpsc::{self, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

const INTERVAL: Duration = Duration::from_millis(100);

/// A thread that runs a job ten times a second until this value is dropped. It keeps disk access
/// off the input thread, so that no note is delayed.
pub struct Worker {
    _alive: Sender<Infallible>,
}

impl Worker {
    pub fn repeat(mut job: impl FnMut() + Send + 'static) -> Self {
        let (alive, dropped) = mpsc::channel();
        thread::spawn(move || {
            while dropped.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                job();
            }
        });
        Self { _alive: alive }
    }
}
