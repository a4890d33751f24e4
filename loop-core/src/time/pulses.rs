//! Finds the tempo and the beat of a clock from its pulses, which arrive with jitter.

use std::collections::VecDeque;

/// The lengths of the windows that lines are fitted to, in pulses. The longest is four bars.
const WINDOWS: [usize; 7] = [6, 12, 24, 48, 96, 192, 384];

/// A window is trusted while it agrees with every shorter one to this many standard errors.
const AGREEMENT: f64 = 2.5;

/// After a longer gap, the pulses count as a new clock. This is a pulse at 5 BPM.
const LONGEST_GAP_SECONDS: f64 = 0.5;

/// Follows a clock that pulses at a steady or a changing tempo, as a MIDI clock does.
///
/// A straight line through many pulses averages their jitter away, but is slow to follow a change
/// of tempo. So this fits lines to windows of several lengths, and takes the longest that does not
/// contradict the shorter ones.
///
/// ```
/// let mut follower = loop_core::PulseFollower::default();
/// for pulse in 0..=100 {
///     let jitter = if pulse % 2 == 0 { 0.002 } else { -0.002 };
///     follower.push(0.02 * f64::from(pulse) + jitter);
/// }
/// let pulse = follower.last_pulse().unwrap();
/// assert!((pulse.time - 2.0).abs() < 0.0002 && (pulse.period - 0.02).abs() < 0.00001);
/// ```
#[derive(Clone, Debug, Default)]
pub struct PulseFollower {
    /// The times of the last pulses in seconds, newest first.
    times: VecDeque<f64>,
}

/// A pulse with its jitter taken out. All three values are in seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pulse {
    /// The time at which the pulse was due.
    pub time: f64,
    /// The time between pulses.
    pub period: f64,
    /// The standard error of the period.
    pub period_error: f64,
}

impl PulseFollower {
    /// Adds the time of the next pulse, in seconds.
    pub fn push(&mut self, time: f64) {
        if self.times.front().is_some_and(|last| (time - last).abs() > LONGEST_GAP_SECONDS) {
            self.times.clear();
        }
        self.times.truncate(WINDOWS[WINDOWS.len() - 1] - 1);
        self.times.push_front(time);
    }

    /// Returns the last pulse, or `None` until there have been enough of them.
    pub fn last_pulse(&self) -> Option<Pulse> {
        let (count, jitter) = (self.times.len(), self.jitter());
        let (mut earliest, mut latest, mut best) = (f64::MIN, f64::MAX, None);
        for window in WINDOWS.into_iter().filter(|_| count >= WINDOWS[0]).map(|it| it.min(count)) {
            let (time, period) = self.fit(window);
            // A line's standard error at the end of its window is twice that in the middle.
            let error = AGREEMENT * 2.0 * jitter / (window as f64).sqrt();
            (earliest, latest) = (earliest.max(time - error), latest.min(time + error));
            if earliest > latest {
                break;
            }
            let period_error = jitter * (12.0 / (window as f64).powi(3)).sqrt();
            best = Some(Pulse { time, period, period_error });
        }
        best.filter(|pulse| pulse.period > 0.0)
    }

    /// Estimates the jitter's standard deviation from second differences, which no tempo affects.
    fn jitter(&self) -> f64 {
        let at = |index: usize| self.times[index];
        let bends = (2..self.times.len()).map(|it| (at(it) - 2.0 * at(it - 1) + at(it - 2)).abs());
        // The mean size of such a difference is 1.95 standard deviations. The floor covers rounding.
        (bends.sum::<f64>() / self.times.len().max(1) as f64 / 1.95).max(2e-5)
    }

    /// Fits a line to the newest pulses by least squares.
    fn fit(&self, window: usize) -> (f64, f64) {
        let (count, newest) = (window as f64, self.times[0]);
        let middle = (count - 1.0) / 2.0;
        let (mut sum, mut moment) = (0.0, 0.0);
        for (age, time) in self.times.iter().take(window).enumerate() {
            sum += time - newest;
            moment += (middle - age as f64) * (time - newest);
        }
        let period = moment * 12.0 / (count * (count * count - 1.0));
        (newest + sum / count + middle * period, period)
    }
}
