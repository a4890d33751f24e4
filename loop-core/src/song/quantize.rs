use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    Error,
    param::{stored_as_text, unit},
    time::{Cycle, Meter, Ticks},
};

/// Settings that move the starts of notes towards a grid during playback. Lengths do not change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quantize {
    /// The grid that notes move towards.
    pub grid: Grid,
    /// How far each note moves towards the grid.
    #[serde(default)]
    pub strength: Strength,
    /// How late every second step is.
    #[serde(default)]
    pub swing: Swing,
}

impl Quantize {
    /// The furthest that a note can move: half of a quarter-note step that the most swing has
    /// lengthened.
    pub(crate) const LONGEST_SHIFT: Ticks = Ticks(Ticks::QUARTER.0 * 7 / 8);

    /// Returns the position at which a note that was played at `at` sounds.
    pub fn apply(self, at: Ticks, cycle: Cycle) -> Ticks {
        self.moved(at, cycle.meter).wrapped(cycle.length())
    }

    /// Moves a time towards the grid, without taking it round the end of a loop.
    pub(crate) fn moved(self, at: Ticks, meter: Meter) -> Ticks {
        // The grid starts again in each bar, so that it fits odd metres.
        let bar = meter.bar();
        let step = self.grid.step();
        let in_bar = at.wrapped(bar);
        let pair = in_bar - in_bar.wrapped(step * 2);
        let nearest = [pair, pair + step + step.scaled(self.swing.0), pair + step * 2]
            .into_iter()
            .map(|target| target.min(bar) - in_bar)
            .min_by_key(|shift| shift.0.abs())
            .unwrap_or_default();
        at + nearest.scaled(self.strength.0)
    }
}

impl From<Grid> for Quantize {
    fn from(grid: Grid) -> Self {
        Self { grid, strength: Strength::default(), swing: Swing::default() }
    }
}

unit! {
    /// The fraction of the distance to the grid that a note moves, 0 to 1.
    Strength(f64), "strength", 0, 1
}

impl Default for Strength {
    fn default() -> Self {
        Self(1.0)
    }
}

unit! {
    /// The fraction of a step by which every second step is late, 0 to 0.75. A third gives a
    /// shuffle.
    #[derive(Default)]
    Swing(f64), "swing", 0, 0.75
}

/// A note value from `"1/4"` to `"1/32"`, or its triplet, such as `"1/8T"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    division: u8,
    triplet: bool,
}

impl Grid {
    pub(crate) const SIXTEENTH: Self = Self { division: 16, triplet: false };

    /// Returns the length of one step.
    pub fn step(self) -> Ticks {
        let straight = Ticks::QUARTER.0 * 4 / i64::from(self.division);
        Ticks(if self.triplet { straight * 2 / 3 } else { straight })
    }
}

impl FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let trimmed = text.trim();
        let straight = trimmed.strip_suffix(['t', 'T']);
        match straight.unwrap_or(trimmed).strip_prefix("1/").map(str::parse) {
            Some(Ok(division @ (4 | 8 | 16 | 32))) => {
                Ok(Self { division, triplet: straight.is_some() })
            }
            _ => Err(Error::Grid(text.into())),
        }
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1/{}{}", self.division, if self.triplet { "T" } else { "" })
    }
}

stored_as_text!(Grid);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_shift_is_that_of_the_widest_grid_with_the_most_swing() {
        let widest = Quantize { swing: Swing(0.75), .."1/4".parse::<Grid>().unwrap().into() };
        let played = (0..64).map(|n| Ticks::from_quarters(f64::from(n) / 16.0));
        let shifts = played.map(|at| (widest.apply(at, Cycle::default()) - at).0.abs());
        assert_eq!(shifts.max(), Some(Quantize::LONGEST_SHIFT.0));
    }
}
