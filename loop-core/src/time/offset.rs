//! Finds the difference between two machines' clocks from the round trips of messages.

use std::collections::VecDeque;

/// Only the quickest message each way is kept from each interval of this length.
const INTERVAL_SECONDS: f64 = 0.5;

/// The number of intervals that are remembered. Two clocks drift steadily for this long.
const INTERVALS: usize = 240;

/// The usual difference between the speeds of two clocks, as a standard deviation.
const USUAL_DRIFT: f64 = 100e-6;
const MOST_DRIFT: f64 = 500e-6;

/// The drifts that are tried go up to this many steps either way from the last estimate.
const DRIFT_STEPS: i32 = 50;

/// One step of drift moves the clocks this far apart over all the messages, or over ten seconds.
const STEP_SECONDS: f64 = 1e-4;

/// Estimates how far another machine's clock is ahead of this one's.
///
/// A message can be delayed but never early. So the quickest message out puts an upper bound on the
/// offset, the quickest message back puts a lower bound on it, and the offset lies half way between
/// if the route is equally long both ways. The two need not belong to the same round trip.
///
/// The clocks also drift apart, which tilts both bounds. Each possible drift is weighted by how
/// closely the bounds then fit the messages.
///
/// ```
/// let mut offset = loop_core::ClockOffset::default();
/// // The other clock is 5 s ahead, and the route takes 20 ms at best.
/// offset.add([0.0, 5.020, 5.020, 0.095]);
/// offset.add([0.1, 5.160, 5.160, 0.180]);
/// assert!((offset.at(0.2).unwrap() - 5.0).abs() < 1e-4);
/// ```
#[derive(Clone, Debug, Default)]
pub struct ClockOffset {
    intervals: VecDeque<Interval>,
    /// A time on this clock, the offset then, and the drift.
    estimate: Option<(f64, f64, f64)>,
    round_trip: f64,
}

#[derive(Clone, Copy, Debug)]
struct Interval {
    start: f64,
    /// The quickest message out and the quickest back. Each has its time on this clock, and the
    /// delay that the two clocks gave it.
    quickest: [(f64, f64); 2],
}

impl ClockOffset {
    /// Adds a round trip. The times are in seconds: when the question left by this clock, when it
    /// arrived and when the answer left by the other, and when that arrived by this one.
    pub fn add(&mut self, [sent, received, answered, returned]: [f64; 4]) {
        let quickest = [(sent, received - sent), (returned, returned - answered)];
        match self.intervals.back_mut().filter(|it| returned < it.start + INTERVAL_SECONDS) {
            Some(interval) => {
                let quicker =
                    |old: (f64, f64), new: (f64, f64)| if new.1 < old.1 { new } else { old };
                interval.quickest =
                    [0, 1].map(|way| quicker(interval.quickest[way], quickest[way]));
            }
            None => self.intervals.push_back(Interval { start: returned, quickest }),
        }
        if self.intervals.len() > INTERVALS {
            self.intervals.pop_front();
        }
        self.estimate(returned);
        // A round trip cannot take less than no time, so one of the clocks must have jumped.
        if self.round_trip < -0.002 {
            self.intervals = [Interval { start: returned, quickest }].into();
            self.estimate(returned);
        }
    }

    /// Returns the seconds by which the other clock is ahead, at a time on this one.
    pub fn at(&self, time: f64) -> Option<f64> {
        self.estimate.map(|(then, offset, drift)| offset + drift * (time - then))
    }

    /// Returns the seconds of the quickest round trip.
    pub fn round_trip(&self) -> f64 {
        self.round_trip.max(0.0)
    }

    fn estimate(&mut self, now: f64) {
        let span = now - self.intervals.front().map_or(now, |it| it.start);
        let (last, step) = (self.estimate.map_or(0.0, |it| it.2), STEP_SECONDS / span.max(10.0));
        let drifts = (-DRIFT_STEPS..=DRIFT_STEPS).map(|count| last + f64::from(count) * step);
        let fits = Vec::from_iter(drifts.map(|drift| (drift, self.least_delays(drift, now))));
        let widest = fits.iter().max_by(|a, b| (a.1[0] + a.1[1]).total_cmp(&(b.1[0] + b.1[1])));
        let Some(&(_, [out, back])) = widest else { return };
        self.round_trip = out + back;

        // The more messages there are, the closer the quickest is to the least possible delay.
        let trips = self.intervals.iter().map(|it| it.quickest[0].1 + it.quickest[1].1);
        let count = self.intervals.len() as f64;
        let closeness = ((trips.sum::<f64>() / count - self.round_trip) / 2.0 / count).max(1e-6);
        let (mut total, mut offset, mut mean_drift) = (0.0, 0.0, 0.0);
        for (drift, [out, back]) in fits {
            let misfit = (self.round_trip - out - back) / closeness;
            let weight =
                (-misfit - 0.5 * (drift / USUAL_DRIFT).powi(2)).exp().max(f64::MIN_POSITIVE);
            total += weight;
            offset += weight * (out - back) / 2.0;
            mean_drift += weight * drift;
        }
        self.estimate =
            Some((now, offset / total, (mean_drift / total).clamp(-MOST_DRIFT, MOST_DRIFT)));
    }

    /// Returns the least delay each way, as the clocks would give it at `now` under this drift.
    fn least_delays(&self, drift: f64, now: f64) -> [f64; 2] {
        [(0, drift), (1, -drift)].map(|(way, drift)| {
            let delays = self.intervals.iter().map(|it| it.quickest[way]);
            delays.map(|(time, delay)| delay + drift * (now - time)).fold(f64::MAX, f64::min)
        })
    }
}
