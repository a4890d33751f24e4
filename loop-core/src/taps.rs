//! What a few taps say: a tempo, or how late a player is.

use std::collections::VecDeque;

use crate::Bpm;

/// A longer gap begins a new series of taps.
const LONGEST_GAP_SECONDS: f64 = 2.5;
const REMEMBERED_TAPS: usize = 8;

/// Works a tempo out from taps.
#[derive(Debug, Default)]
pub struct TapTempo {
    taps: VecDeque<f64>,
}

impl TapTempo {
    /// Adds a tap at a time in seconds. From the second on, returns the tempo at which
    /// taps fall `quarters_per_tap` apart.
    pub fn tap(&mut self, seconds: f64, quarters_per_tap: f64) -> Option<Bpm> {
        let follows = |last: &f64| seconds > *last && seconds - last <= LONGEST_GAP_SECONDS;
        if !self.taps.back().is_some_and(follows) {
            self.taps.clear();
        }
        if self.taps.len() == REMEMBERED_TAPS {
            self.taps.pop_front();
        }
        self.taps.push_back(seconds);
        let gap = (seconds - self.taps.front()?) / (self.taps.len() - 1) as f64;
        Bpm::new(60.0 * quarters_per_tap / gap).ok()
    }
}

/// How late a player is, from how far each of at least four taps fell after its click.
///
/// It averages the middle half, so a stray tap does not count.
pub fn tap_offset(mut errors: Vec<f64>) -> Option<f64> {
    errors.sort_by(f64::total_cmp);
    let outer = errors.len() / 4;
    let middle = &errors[outer..errors.len() - outer];
    (outer > 0).then(|| middle.iter().sum::<f64>() / middle.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_average_and_a_long_gap_starts_again() {
        let mut taps = TapTempo::default();
        let tempos = [0.0, 0.4, 1.0, 9.0, 9.75].map(|at| taps.tap(at, 1.0).map(Bpm::get));
        assert_eq!(tempos, [None, Some(150.0), Some(120.0), None, Some(80.0)]);
    }

    #[test]
    fn a_stray_tap_does_not_move_the_offset() {
        assert_eq!(tap_offset(vec![0.25, 9.0, 0.75, 0.125]), Some(0.5));
        assert_eq!(tap_offset(vec![0.25; 3]), None);
    }
}
