//! Frames, ticks, tempo and metre. Time is kept in integers, so that it never drifts.
//!
//! Thread: any. Imports: `param`.

mod clock;
mod cycle;
mod offset;
mod pulses;
mod taps;

use std::ops::{Add, AddAssign, Mul, Sub};

use serde::{Deserialize, Serialize};

pub(crate) use self::clock::Clock;
pub use self::{
    cycle::{Bars, Cycle, Meter, Phase},
    offset::ClockOffset,
    pulses::{Pulse, PulseFollower},
    taps::{TapOffset, TapTempo},
};
use crate::{
    Error,
    param::{Param, unit},
};

/// A count of output frames, or a frame's number since the engine began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frames(pub u64);

impl Frames {
    /// Returns the frame after a change of rate at `now`, which makes each later frame `factor`.
    pub(crate) fn rescaled(self, now: Self, factor: f64) -> Self {
        Self(now.0 + (self.0.saturating_sub(now.0) as f64 * factor) as u64)
    }
}

/// A time on the output's clock, with a resolution finer than a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub(crate) i64);

impl Moment {
    pub(crate) const PER_FRAME: i64 = 1 << 16;

    /// Returns the moment that is this many frames after frame 0.
    pub fn from_frames(frames: f64) -> Self {
        // This avoids `round`, which is a library call on baseline x86-64. The function is called
        // five times for each live note.
        Self((frames * Self::PER_FRAME as f64 + 0.5f64.copysign(frames)) as i64)
    }

    /// Returns the number of frames from frame 0 to this moment.
    pub fn frames(self) -> f64 {
        self.0 as f64 / Self::PER_FRAME as f64
    }

    /// Returns the frame on which something due at this moment sounds.
    pub fn nearest_frame(self) -> Frames {
        Frames((self.0.saturating_add(Self::PER_FRAME / 2) / Self::PER_FRAME).max(0) as u64)
    }
}

impl From<Frames> for Moment {
    fn from(frames: Frames) -> Self {
        Self(frames.0 as i64 * Self::PER_FRAME)
    }
}

/// A position or a length in musical time.
///
/// A tick is 1/645,120 of a quarter note, and a played note is stored to the nearest tick. At 48
/// kHz a tick is shorter than a frame from 5 BPM up.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(transparent)]
pub struct Ticks(pub i64);

impl Ticks {
    /// No time.
    pub const ZERO: Self = Self(0);
    /// The length of a quarter note. It is divisible by 3, 5 and 7, so tuplets are exact.
    pub const QUARTER: Self = Self(645_120);

    /// The time between two pulses of a MIDI clock.
    pub const PULSE: Self = Self(Self::QUARTER.0 / 24);

    /// The latest time and the greatest length in a recording. It is beyond the longest cycle,
    /// which is 10,000 bars of 64 whole notes.
    pub(crate) const LONGEST: Self = Self(10_000_000 * Self::QUARTER.0);

    /// Converts a number of quarter notes to the nearest tick, and refuses one that is negative or
    /// beyond any recording. `what` names the quantity in words.
    pub fn checked(what: &'static str, quarters: f64) -> Result<Self, Error> {
        Error::check_range(what, quarters, 0.0, Self::LONGEST.quarters())?;
        Ok(Self::from_quarters(quarters))
    }

    /// Refuses a time that is before `least` or beyond any recording.
    pub(crate) fn check(self, what: &'static str, least: Self) -> Result<(), Error> {
        Error::check_range(what, self.quarters(), least.quarters(), Self::LONGEST.quarters())
    }

    /// Converts a number of quarter notes to the nearest tick.
    pub fn from_quarters(quarters: f64) -> Self {
        Self::QUARTER.scaled(quarters)
    }

    /// Returns the time in quarter notes.
    pub fn quarters(self) -> f64 {
        self.fraction_of(Self::QUARTER)
    }

    pub(crate) fn scaled(self, factor: f64) -> Self {
        Self((self.0 as f64 * factor).round() as i64)
    }

    pub(crate) fn fraction_of(self, whole: Self) -> f64 {
        self.0 as f64 / whole.0 as f64
    }

    /// Returns the position within a repeating period. The result is never negative.
    pub(crate) fn wrapped(self, period: Self) -> Self {
        Self(self.0.rem_euclid(period.0))
    }

    /// Returns the offset from the nearest multiple of `period`, which is negative before it.
    pub(crate) fn offset_within(self, period: Self) -> Self {
        let after = self.wrapped(period);
        if after * 2 >= period { after - period } else { after }
    }

    /// Returns the first multiple of `step` at or after this time.
    pub(crate) fn rounded_up(self, step: Self) -> Self {
        self + Self(-self.0).wrapped(step)
    }
}

impl Add for Ticks {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

impl AddAssign for Ticks {
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

impl Sub for Ticks {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0)
    }
}

impl Mul<i64> for Ticks {
    type Output = Self;
    fn mul(self, times: i64) -> Self {
        Self(self.0 * times)
    }
}

/// A time on a clock that does not advance while the loop is paused.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LoopTime {
    /// A counter that starts at 1 and rises at each stop or jump. Times from different epochs
    /// cannot be compared.
    pub epoch: u64,
    pub tick: Ticks,
}

impl LoopTime {
    pub const NEVER: Self = Self { epoch: 0, tick: Ticks::ZERO };

    /// Returns whether this time is in the same epoch as `other`, and is not earlier.
    pub fn follows(self, other: Self) -> bool {
        self.epoch == other.epoch && self.tick >= other.tick
    }
}

impl Add<Ticks> for LoopTime {
    type Output = Self;
    fn add(self, ticks: Ticks) -> Self {
        Self { tick: self.tick + ticks, ..self }
    }
}

unit! {
    /// Tempo in quarter notes a minute, 1 to 999, whatever the metre.
    Bpm(f64), Param::Tempo
}

impl Bpm {
    /// Returns the musical time that passes in `seconds`.
    pub fn ticks_in(self, seconds: f64) -> Ticks {
        Ticks::from_quarters(seconds * self.0 / 60.0)
    }

    /// Returns the length of `ticks` in seconds.
    pub fn seconds_in(self, ticks: Ticks) -> f64 {
        ticks.quarters() * 60.0 / self.0
    }

    pub(crate) fn clamped(bpm: f64) -> Self {
        let range = Param::Tempo.spec();
        Self(bpm.clamp(range.min, range.max))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_up_leaves_a_time_that_is_on_a_step() {
        let rounded = [-11, -1, 0, 1, 10, 13].map(|ticks| Ticks(ticks).rounded_up(Ticks(10)).0);
        assert_eq!(rounded, [-10, 0, 0, 10, 10, 20]);
    }

    #[test]
    fn a_loop_time_follows_only_times_up_to_its_own_in_the_same_epoch() {
        let at = |epoch, tick| LoopTime { epoch, tick: Ticks(tick) };
        let time = at(2, 5) + Ticks(3);
        let others = [at(2, 7), at(2, 8), at(2, 9), at(1, 7), LoopTime::NEVER];
        assert_eq!(others.map(|other| time.follows(other)), [true, true, false, false, false]);
    }

    #[test]
    fn a_measured_tempo_is_brought_into_range() {
        assert_eq!([0.2, 97.5, 5000.0].map(|bpm| Bpm::clamped(bpm).get()), [1.0, 97.5, 999.0]);
    }
}
