use std::{
    sync::{
        OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use cpal::ErrorKind;
use try_lock::TryLock;

use crate::{device::system::ANSWER_TIMEOUT, render::Renderer};

/// A device is assumed to have filled its buffer this long after its first callback.
const PREFILL: Duration = Duration::from_millis(10);

/// The state that a stream's callbacks share with the supervisor.
#[derive(Default)]
pub(super) struct Shared {
    /// Only the supervisor waits for this lock. A callback that finds it locked plays silence.
    pub renderer: TryLock<Option<Box<Renderer>>>,
    /// The number of frames that the device has asked for.
    pub frames: AtomicU64,
    /// True if the device has reported an underrun since the last callback.
    pub underran: AtomicBool,
    pub lost: OnceLock<ErrorKind>,
}

impl Shared {
    /// Waits for the device to ask for more audio after filling its buffer, and returns whether it
    /// did. A stream can open, and even fill its buffer, and yet never play.
    pub fn starts_running(&self) -> bool {
        let (start, mut prefilled) = (Instant::now(), 0);
        while start.elapsed() < ANSWER_TIMEOUT && self.lost.get().is_none() {
            thread::sleep(PREFILL);
            match self.frames.load(Ordering::Relaxed) {
                frames if prefilled == 0 => prefilled = frames,
                frames if frames > prefilled => return true,
                _ => {}
            }
        }
        false
    }

    /// Records an error of the stream. The audio thread may call this.
    #[deny(clippy::disallowed_types, clippy::disallowed_methods)]
    pub fn report(&self, error: ErrorKind) {
        if is_loss(error) {
            let _ = self.lost.set(error);
        }
        self.underran.fetch_or(error == ErrorKind::Xrun, Ordering::Relaxed);
    }
}

/// Returns whether a stream has ended for good. Any other error that matters is detected as a stall.
pub(in crate::device) fn is_loss(error: ErrorKind) -> bool {
    use ErrorKind::{DeviceNotAvailable, HostUnavailable, StreamInvalidated};
    matches!(error, DeviceNotAvailable | HostUnavailable | StreamInvalidated)
}
