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

use crate::{device::system::ANSWER_TIME, render::Renderer};

/// A device has filled its buffer by this long after its first callback.
const PREFILL: Duration = Duration::from_millis(10);

/// What a stream's callbacks share with its keeper.
#[derive(Default)]
pub(super) struct Shared {
    /// Nobody waits for this but the keeper: a callback that finds it taken plays silence.
    pub renderer: TryLock<Option<Box<Renderer>>>,
    /// The frames that the device has asked for.
    pub frames: AtomicU64,
    /// Whether the device has reported running dry since the last callback.
    pub underran: AtomicBool,
    pub lost: OnceLock<ErrorKind>,
}

impl Shared {
    /// A stream can open, and even fill its buffer, and yet never play.
    pub fn starts_running(&self) -> bool {
        let (start, mut prefilled) = (Instant::now(), 0);
        while start.elapsed() < ANSWER_TIME && self.lost.get().is_none() {
            thread::sleep(PREFILL);
            match self.frames.load(Ordering::Relaxed) {
                frames if prefilled == 0 => prefilled = frames,
                frames if frames > prefilled => return true,
                _ => {}
            }
        }
        false
    }

    /// Notes an error of the stream. The audio thread may call this.
    #[deny(clippy::disallowed_types, clippy::disallowed_methods)]
    pub fn report(&self, error: ErrorKind) {
        use ErrorKind::{DeviceNotAvailable, HostUnavailable, StreamInvalidated, Xrun};
        match error {
            DeviceNotAvailable | HostUnavailable | StreamInvalidated => drop(self.lost.set(error)),
            Xrun => self.underran.store(true, Ordering::Relaxed),
            // Any other that matters shows as a stall.
            _ => {}
        }
    }
}
