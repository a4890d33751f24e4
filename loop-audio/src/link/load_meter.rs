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
    deadline: Option<HostTime>,
    underran: bool,
}

impl LoadMeter {
    /// Records one render, which took `render_time` and produced `audio_length` of audio.
    pub fn rendered(&mut self, render_time: Duration, audio_length: Duration) {
        let weight = (audio_length.as_secs_f32() / LOAD_SECONDS).min(1.0);
        if weight > 0.0 {
            self.load += weight * (render_time.div_duration_f32(audio_length) - self.load);
        }
        self.worst_callback = self.worst_callback.max(render_time);
    }

    /// Records a device callback, and counts it if it finished late. The callback began at `began`,
    /// and its frames will be heard `latency` later.
    pub fn delivered(
        &mut self,
        began: HostTime,
        render_time: Duration,
        audio_length: Duration,
        latency: Duration,
    ) {
        let missed_deadline = self.deadline.is_some_and(|deadline| began + render_time > deadline);
        self.late_callbacks += u64::from(std::mem::take(&mut self.underran) || missed_deadline);
        // Some hosts report no latency, but every device holds one buffer while it plays another.
        self.deadline = Some(began + latency.max(audio_length) + audio_length);
    }

    /// Counts the next callback as late, because the device has reported an underrun.
    #[cfg(feature = "device")]
    pub fn report_underrun(&mut self) {
        self.underran = true;
    }

    /// Forgets the deadline. The next callback is a new stream's first, so it cannot be late.
    pub fn restart(&mut self) {
        self.deadline = None;
    }
}
