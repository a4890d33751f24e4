//! Estimates where the input's frames fall among the output's.

/// The length of one measuring window. Over two windows, a drift of 200 ppm adds only 0.2 ms.
const WINDOW_SECONDS: f64 = 0.5;

/// Follows the times at which the input arrives. All times are in frames of the output.
///
/// Input can arrive late but never early, so the estimate follows the earliest recent arrival.
#[derive(Debug, Default)]
pub(super) struct Arrivals {
    window_start: f64,
    /// The current window, and the previous one.
    windows: [Option<Arrival>; 2],
}

/// The timing of one write, or the best of several.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arrival {
    /// The time at which the input's frame 0 would have arrived, extrapolated from the write.
    pub origin: f64,
    /// The time at which that frame would have been captured.
    pub captured: f64,
    /// The time at which that frame would have arrived, if it had been the first of its write.
    pub latest_origin: f64,
}

impl Arrivals {
    /// Records a write at the time `now`, and returns the updated estimate.
    pub fn observe(&mut self, now: f64, rate: f64, arrival: Arrival) -> Arrival {
        if (now - self.window_start).abs() >= WINDOW_SECONDS * rate {
            (self.window_start, self.windows) = (now, [None, self.windows[0]]);
        }
        let [this, last] = &mut self.windows;
        this.insert(arrival.with(*this)).with(*last)
    }
}

impl Arrival {
    fn with(self, other: Option<Self>) -> Self {
        other.map_or(self, |other| Self {
            origin: self.origin.min(other.origin),
            captured: self.captured.min(other.captured),
            latest_origin: self.latest_origin.max(other.latest_origin),
        })
    }
}
