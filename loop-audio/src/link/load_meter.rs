//! Measures whether the audio thread keeps up with the device.

use std::time::Duration;

use super::host_time::HostTime;

/// The load is an average over about this long.
const LOAD_SECONDS: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LoadMeter {
    pub load: f32,
    pub worst_callback: Duration,
    pub late_callbacks: u64,
    /// The time at which the device will have played all the audio that it has been given.
    runs_dry: Option<HostTime>,
    underran: bool,
}

impl LoadMeter {
    /// Records one render, which took `took` and produced audio that lasts for `lasts`.
    pub fn rendered(&mut self, took: Duration, lasts: Duration) {
        let weight = (lasts.as_secs_f32() / LOAD_SECONDS).min(1.0);
        if weight > 0.0 {
            self.load += weight * (took.div_duration_f32(lasts) - self.load);
        }
        self.worst_callback = self.worst_callback.max(took);
    }

    /// Records a device callback, and counts it if it finished late. The callback began at `began`,
    /// and its frames will be heard `latency` later.
    pub fn delivered(
        &mut self,
        began: HostTime,
        took: Duration,
        lasts: Duration,
        latency: Duration,
    ) {
        let ran_dry = self.runs_dry.is_some_and(|dry| began + took > dry);
        self.late_callbacks += u64::from(std::mem::take(&mut self.underran) || ran_dry);
        // Some hosts report no latency, but every device holds one buffer while it plays another.
        self.runs_dry = Some(began + latency.max(lasts) + lasts);
    }

    /// Counts the next callback as late, because the device has reported an underrun.
    #[cfg(feature = "device")]
    pub fn note_underrun(&mut self) {
        self.underran = true;
    }

    /// Forgets the deadline. The next callback is a new stream's first, so it cannot be late.
    pub fn restart(&mut self) {
        self.runs_dry = None;
    }
}
