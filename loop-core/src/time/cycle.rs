use std::{fmt, str::FromStr};

use super::Ticks;
use crate::{
    Error,
    param::{stored_as_text, unit},
};

/// The length of one pass of the loop.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cycle {
    /// The time signature.
    pub meter: Meter,
    /// The number of bars in the cycle.
    pub bars: Bars,
}

impl Cycle {
    /// Returns the length of the whole cycle.
    pub fn length(self) -> Ticks {
        self.meter.bar() * i64::from(self.bars.0)
    }
}

unit! {
    /// The number of bars in a cycle, 1 to 10,000.
    Bars(u32), "the number of bars", 1, 10_000
}

impl Bars {
    /// Returns the power of two nearest to a measured number of bars.
    pub(crate) fn nearest_power_of_two(bars: f64) -> Self {
        Self(1 << bars.log2().round().clamp(0.0, 13.0) as u32)
    }
}

impl Default for Bars {
    fn default() -> Self {
        Self(2)
    }
}

unit! {
    /// A position in the cycle, called `t`. It runs from 0 at the downbeat to 1 at the end.
    Phase(f64), "t", 0, 1
}

/// A time signature, written `"6/8"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meter {
    beats: u8,
    unit: u8,
}

impl Meter {
    /// Creates a metre with `beats` beats in a bar (1 to 64), each of the note value `unit` (1, 2,
    /// 4, 8, 16 or 32).
    pub fn new(beats: u8, unit: u8) -> Result<Self, Error> {
        if (1..=64).contains(&beats) && unit.is_power_of_two() && unit <= 32 {
            Ok(Self { beats, unit })
        } else {
            Err(Error::Meter(format!("{beats}/{unit}")))
        }
    }

    /// Returns the number of beats in a bar, which is the upper number.
    pub fn beats(self) -> u8 {
        self.beats
    }

    /// Returns the note value of a beat, which is the lower number.
    pub fn unit(self) -> u8 {
        self.unit
    }

    /// Returns the length of a beat, which is the time from one metronome click to the next.
    pub fn beat(self) -> Ticks {
        Ticks(Ticks::QUARTER.0 * 4 / i64::from(self.unit))
    }

    /// Returns the length of a bar.
    pub fn bar(self) -> Ticks {
        self.beat() * i64::from(self.beats)
    }
}

impl Default for Meter {
    fn default() -> Self {
        Self { beats: 4, unit: 4 }
    }
}

impl FromStr for Meter {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = |(beats, unit): (&str, &str)| {
            Self::new(beats.trim().parse().ok()?, unit.trim().parse().ok()?).ok()
        };
        text.split_once('/').and_then(parse).ok_or_else(|| Error::Meter(text.into()))
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.beats, self.unit)
    }
}

stored_as_text!(Meter);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_measured_length_goes_to_the_power_of_two_that_changes_the_tempo_least() {
        let bars =
            [0.0, 1.4, 1.5, 2.8, 2.9, 11.0, 1e9].map(|bars| Bars::nearest_power_of_two(bars).0);
        assert_eq!(bars, [1, 1, 2, 2, 4, 8, 8192]);
    }
}
