use serde::{Deserialize, Serialize};

use crate::Error;

/// Bounces closer than this, in seconds, would blur into a tone.
const SHORTEST_GAP: f64 = 0.012;
/// The speed in metres a second below which the stick stops bouncing.
const SLOWEST: f32 = 0.15;
/// The depth in metres at which the hand presses hardest.
const FULL_PRESSURE: f32 = 0.05;
/// The extra fraction by which each gap shrinks at full pressure.
const PRESSURE_SHRINK: f32 = 0.25;

/// How a stick that is pressed into a pad bounces on it.
///
/// A short press gives a drag, and a long press gives a buzz roll. A deeper press shortens the gaps
/// between bounces, up to a depth of 5 cm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rebound {
    /// The seconds from a stroke to its first bounce. A stick that is already rising by then does
    /// not bounce, so single strokes stay single.
    pub first_gap: f32,
    /// The fraction of the previous bounce's speed and gap that each bounce keeps, 0 to 0.9.
    pub liveliness: f32,
}

impl Default for Rebound {
    fn default() -> Self {
        Self { first_gap: 0.08, liveliness: 0.75 }
    }
}

/// One simulated bounce of the tip above the pad, while the tracked position stays below the pad.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounce {
    start_time: f64,
    gap: f64,
    /// The speed at which the tip left the pad, and at which it will hit the pad again.
    pub speed: f32,
    /// The number of the bounce, from 1.
    pub number: u32,
}

impl Rebound {
    pub(super) fn check(&self) -> Result<(), Error> {
        Error::check_range("a rebound's first gap", self.first_gap, 0.01, 1.0)?;
        Error::check_range("a rebound's liveliness", self.liveliness, 0.0, 0.9)
    }

    pub(super) fn first_bounce(&self, time: f64, speed: f32) -> Option<Bounce> {
        let (gap, speed) = (self.first_gap.into(), speed * self.liveliness);
        Bounce { start_time: time, gap, speed, number: 1 }.if_audible()
    }

    /// Returns the bounce that follows `previous` when the hand is at `depth`, or `None` if the
    /// bouncing has died out.
    pub(super) fn next_bounce(&self, previous: Bounce, depth: f32) -> Option<Bounce> {
        let pressure = (depth / FULL_PRESSURE).clamp(0.0, 1.0);
        let gap = previous.gap * f64::from(self.liveliness * (1.0 - PRESSURE_SHRINK * pressure));
        let speed = previous.speed * self.liveliness;
        Bounce { start_time: previous.impact_time(), gap, speed, number: previous.number + 1 }
            .if_audible()
    }
}

impl Bounce {
    pub fn impact_time(&self) -> f64 {
        self.start_time + self.gap
    }

    pub fn height_at(&self, time: f64) -> f32 {
        let elapsed = (time - self.start_time).clamp(0.0, self.gap);
        self.speed * (elapsed * (1.0 - elapsed / self.gap)) as f32
    }

    fn if_audible(self) -> Option<Self> {
        (self.gap >= SHORTEST_GAP && self.speed >= SLOWEST).then_some(self)
    }
}
