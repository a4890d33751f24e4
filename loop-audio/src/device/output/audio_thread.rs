//! Sets up the thread on which a device calls back: silences ALSA's messages, and raises the
//! thread's priority.
#![deny(clippy::disallowed_types, clippy::disallowed_methods)]

use std::time::{Duration, Instant};

use crate::device::system::quieten_alsa;

/// The time for which a device's callback rate is measured before its thread gets real-time
/// priority.
const MEASURING_TIME: Duration = Duration::from_millis(200);

pub(in crate::device) enum AudioThread {
    New,
    Measuring { since: Instant, rendered: Duration },
    Settled,
}

impl AudioThread {
    /// Advances the set-up. Call this at the start of each callback, with the duration of that
    /// callback's frames.
    pub fn on_callback(&mut self, callback: Duration) {
        match self {
            Self::New => {
                quieten_alsa();
                *self = Self::Measuring { since: Instant::now(), rendered: Duration::ZERO };
            }
            Self::Measuring { since, rendered } if since.elapsed() < MEASURING_TIME => {
                *rendered += callback
            }
            Self::Measuring { since, rendered } => {
                // At real-time priority, a device that never blocks, such as a file, would starve
                // every other thread.
                if *rendered < 2 * since.elapsed() {
                    raise_priority();
                }
                *self = Self::Settled;
            }
            Self::Settled => {}
        }
    }
}

/// Gives this thread real-time priority on Linux, if the user's `rtprio` limit allows it. On other
/// systems cpal does this itself.
fn raise_priority() {
    #[cfg(target_os = "linux")]
    {
        use thread_priority::{RealtimeThreadSchedulePolicy::Fifo, ThreadSchedulePolicy::*, *};
        // Just above ordinary threads, and below the sound servers.
        const PRIORITY: u8 = 4;
        if let (Ok(Normal(_)), Ok(priority)) = (thread_schedule_policy(), PRIORITY.try_into()) {
            let priority = ThreadPriority::Crossplatform(priority);
            let _ = set_thread_priority_and_policy(thread_native_id(), priority, Realtime(Fifo));
        }
    }
}
