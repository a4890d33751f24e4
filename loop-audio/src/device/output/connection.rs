use std::{
    sync::{Arc, atomic::Ordering, mpsc},
    thread,
    time::{Duration, Instant},
};

use cpal::HostId;

use super::{shared::Shared, state::OutputInfo};
use crate::render::Renderer;

/// The longest wait for a stream to close, or for a running callback to return.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(250);

/// An open stream. It plays silence until it is given a renderer, and closes when this is dropped.
pub(super) struct Connection {
    pub host: HostId,
    pub info: OutputInfo,
    pub shared: Arc<Shared>,
    pub close: mpsc::Sender<()>,
    /// Disconnects once the stream has closed.
    pub closed: mpsc::Receiver<()>,
}

impl Connection {
    /// Hands the renderer to the callbacks.
    pub fn attach_renderer(&self, mut renderer: Box<Renderer>) {
        // The rate was checked when the stream was opened.
        let _ = renderer.set_rate(self.info.rate);
        // A callback with no renderer holds the lock only briefly, so this wait is short.
        loop {
            match self.shared.renderer.try_lock() {
                Some(mut slot) => return *slot = Some(renderer),
                None => thread::yield_now(),
            }
        }
    }

    /// Takes the renderer back. Returns `None` if a callback has hung while holding it.
    pub fn reclaim(&self) -> Option<Box<Renderer>> {
        let deadline = Instant::now() + CLOSE_TIMEOUT;
        loop {
            match self.shared.renderer.try_lock() {
                None if Instant::now() < deadline => thread::yield_now(),
                slot => return slot?.take(),
            }
        }
    }

    pub fn frames(&self) -> u64 {
        self.shared.frames.load(Ordering::Relaxed)
    }

    /// Closes the stream, and waits briefly for the device to become free.
    pub fn close(self) {
        drop(self.close);
        let _ = self.closed.recv_timeout(CLOSE_TIMEOUT);
    }
}
