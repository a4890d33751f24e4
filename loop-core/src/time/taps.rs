//! Measures a tempo, or a player's lateness, from a few taps.

use std::collections::VecDeque;

use super::Bpm;

/// A longer gap begins a new series of taps.
const LONGEST_GAP_SECONDS: f64 = 2.5;
const REMEMBERED_TAPS: usize = 8;

/// The latest taps of the current series. Each has its time in seconds and a value.
#[derive(Clone, Debug, Default, PartialEq)]
struct Taps<T>(VecDeque<(f64, T)>);

impl<T> Taps<T> {
    fn push(&mut self, seconds: f64, value: T) {
        let follows =
            |(last, _): &(f64, T)| seconds > *last && seconds - last <= LONGEST_GAP_SECONDS;
        if !self.0.back().is_some_and(follows) {
            self.0.clear();
        }
        if self.0.len() == REMEMBERED_TAPS {
            self.0.pop_front();
        }
        self.0.push_back((seconds, value));
    }
}

/// Calculates a tempo from taps.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TapTempo(Taps<()>);

impl TapTempo {
    /// Adds a tap at a time in seconds. From the second tap on, returns the tempo at which the taps
    /// are `quarters_per_tap` quarter notes apart.
    pub fn tap(&mut self, seconds: f64, quarters_per_tap: f64) -> Option<Bpm> {
        self.0.push(seconds, ());
        let Taps(taps) = &self.0;
        let gap = (seconds - taps.front()?.0) / (taps.len() - 1) as f64;
        Bpm::new(60.0 * quarters_per_tap / gap).ok()
    }
}

/// Measures how late a player is, from their taps along with the metronome.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TapOffset(Taps<f64>);

impl TapOffset {
    /// Adds a tap at a time in seconds, which fell `late` seconds after its click.
    pub fn tap(&mut self, seconds: f64, late: f64) {
        self.0.push(seconds, late);
    }

    /// Returns the player's lateness in seconds, or `None` before the fourth tap. It is the mean of
    /// the middle half of the taps, so a stray tap does not affect it.
    pub fn offset(&self) -> Option<f64> {
        let mut errors: Vec<f64> = self.0.0.iter().map(|&(_, late)| late).collect();
        errors.sort_by(f64::total_cmp);
        let outer = errors.len() / 4;
        let middle = &errors[outer..errors.len() - outer];
        (outer > 0).then(|| middle.iter().sum::<f64>() / middle.len() as f64)
    }
}
