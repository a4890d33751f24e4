//! What is done once to the thread that a device calls back on.
#![deny(clippy::disallowed_types, clippy::disallowed_methods)]

use std::time::{Duration, Instant};

use crate::device::system::quieten_alsa;

/// How long a device is watched before its thread gets real-time priority.
const TRIAL: Duration = Duration::from_millis(200);

pub(super) enum AudioThread {
    New,
    OnTrial { since: Instant, rendered: Duration },
    Settled,
}

impl AudioThread {
    /// Call it at the start of each callback, with the time that its frames last.
    pub fn tend(&mut self, callback: Duration) {
        match self {
            Self::New => {
                quieten_alsa();
                *self = Self::OnTrial { since: Instant::now(), rendered: Duration::ZERO };
            }
            Self::OnTrial { since, rendered } if since.elapsed() < TRIAL => *rendered += callback,
            Self::OnTrial { since, rendered } => {
                // A device that never waits, such as a file, would starve every other thread.
                if *rendered < 2 * since.elapsed() {
                    raise_priority();
                }
                *self = Self::Settled;
            }
            Self::Settled => {}
        }
    }
}

/// Elsewhere cpal sees to this. It is refused unless the user's `rtprio` limit allows it.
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
