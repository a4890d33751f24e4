//! The map from the game's clock to the output's frames.

use std::time::Duration;

use loop_core::Frames;

use super::host_time::HostTime;

/// Short enough that clocks 100 ppm apart move only 0.2 ms in two windows.
const WINDOW_SECONDS: f64 = 1.0;

/// When frames are rendered and heard, on the game's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutputClock {
    epoch: HostTime,
    /// Seconds from the epoch to when frame 0 would have been rendered, at the present pace.
    origin: f64,
    rate: f64,
    /// Seconds from rendering a frame to hearing it, as the output reports.
    pub latency: f64,
    /// The frames of the longest recent callback.
    pub callback: f64,
}

impl OutputClock {
    /// The frame that an endless series of tiny callbacks would be rendering at `time`.
    pub fn frame_at(&self, time: HostTime) -> f64 {
        (time.seconds_since(self.epoch) - self.origin) * self.rate
    }

    /// The inverse of [`frame_at`](Self::frame_at).
    pub fn time_of(&self, frame: f64) -> HostTime {
        self.epoch.plus_seconds(self.origin + frame / self.rate)
    }
}

/// Works the [`OutputClock`] out from the times of callbacks.
///
/// A callback can be late but never early, so the earliest of the recent ones tells the truth.
#[derive(Debug, Default)]
pub(crate) struct ClockFollower {
    epoch: Option<HostTime>,
    window_start: Frames,
    /// This window and the one before.
    windows: [Window; 2],
}

#[derive(Clone, Copy, Debug)]
struct Window {
    rendered: f64,
    heard: f64,
    callback: usize,
}

impl Default for Window {
    fn default() -> Self {
        Self { rendered: f64::INFINITY, heard: f64::INFINITY, callback: 0 }
    }
}

impl ClockFollower {
    /// Notes that a callback for `frames` from `first` began at `now`.
    pub fn observe(
        &mut self,
        first: Frames,
        frames: usize,
        rate: u32,
        now: HostTime,
        latency: Duration,
    ) -> OutputClock {
        let (epoch, rate) = (*self.epoch.get_or_insert(now), f64::from(rate));
        if (first.0 - self.window_start.0) as f64 >= WINDOW_SECONDS * rate {
            (self.window_start, self.windows) = (first, [Window::default(), self.windows[0]]);
        }
        let [this, last] = &mut self.windows;
        let rendered = now.seconds_since(epoch) - first.0 as f64 / rate;
        this.rendered = this.rendered.min(rendered);
        this.heard = this.heard.min(rendered + latency.as_secs_f64());
        this.callback = this.callback.max(frames);

        let origin = this.rendered.min(last.rendered);
        let callback = this.callback.max(last.callback) as f64;
        OutputClock { epoch, origin, rate, latency: this.heard.min(last.heard) - origin, callback }
    }
}
