//! The map from the game's clock to the output's frames.

use std::time::Duration;

use loop_core::Frames;

use super::host_time::HostTime;

/// The length of one measuring window. Over two windows, a drift of 100 ppm adds only 0.2 ms.
const WINDOW_SECONDS: f64 = 1.0;
/// An output has stood still if no callback comes for this long after its audio has run out.
const STANDSTILL_SECONDS: f64 = 0.1;
/// A latency below this means that the output cannot tell yet, as in AAudio's first callbacks.
const LEAST_LATENCY: Duration = Duration::from_micros(100);

/// Converts between times on the game's clock and the frames that are rendered or heard then.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutputClock {
    epoch: HostTime,
    /// The seconds from the epoch to the time when frame 0 would have been rendered, extrapolated
    /// from recent callbacks.
    origin: f64,
    rate: f64,
    /// The seconds from rendering a frame to hearing it, as the output reports.
    pub latency: f64,
    /// The length of the longest recent callback, in frames.
    pub callback: f64,
}

impl OutputClock {
    /// Returns the frame that is being rendered at `time`, as if rendering were continuous rather
    /// than done in callbacks.
    pub fn frame_at(&self, time: HostTime) -> f64 {
        (time.seconds_since(self.epoch) - self.origin) * self.rate
    }

    /// Returns the time at which `frame` is rendered. This inverts [`frame_at`](Self::frame_at).
    pub fn time_of(&self, frame: f64) -> HostTime {
        self.epoch.plus_seconds(self.origin + frame / self.rate)
    }

    /// Returns the number of frames for which the output has stood still, if it has rendered only
    /// `delivered` frames by `now`. That happens when a device stalls or the process is frozen. The
    /// output never makes up for those frames, so this clock is then ahead by that many.
    pub fn standstill(&self, now: HostTime, delivered: Frames) -> Option<f64> {
        let behind = self.frame_at(now) - delivered.0 as f64;
        (behind > self.callback + (self.latency + STANDSTILL_SECONDS) * self.rate).then_some(behind)
    }
}

/// Estimates the [`OutputClock`] from the times of callbacks.
///
/// A callback can be late but never early, so the estimate follows the earliest recent callback.
#[derive(Debug, Default)]
pub(crate) struct ClockFollower {
    epoch: Option<HostTime>,
    window_start: Frames,
    /// The current window, and the previous one.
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
    /// Records a callback that began at `now` and renders `frames` frames from `first`. Returns the
    /// updated estimate.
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
        if latency >= LEAST_LATENCY {
            this.heard = this.heard.min(rendered + latency.as_secs_f64());
        }
        this.callback = this.callback.max(frames);

        let origin = this.rendered.min(last.rendered);
        let callback = this.callback.max(last.callback) as f64;
        let heard = this.heard.min(last.heard);
        let latency = if heard.is_finite() { heard - origin } else { 0.0 };
        OutputClock { epoch, origin, rate, latency, callback }
    }
}
