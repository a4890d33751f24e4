use serde::{Deserialize, Serialize};

use crate::Error;

/// Bounces closer than this, in seconds, would blur into a tone.
const SHORTEST_GAP: f64 = 0.012;
/// Metres a second below which the stick has come to rest.
const SLOWEST: f32 = 0.15;
/// The depth in metres at which the hand presses hardest.
const FULL_PRESSURE: f32 = 0.05;
/// How much more each gap shrinks at that depth.
const SQUEEZE: f32 = 0.25;

/// How a stick that is pressed into a pad bounces on it.
///
/// A short press gives a drag and a long one a buzz. A deeper press makes the bounces come faster.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rebound {
    /// Seconds from a stroke to its first bounce. A stick that is on its way up by then does not
    /// bounce, so single strokes stay single.
    pub first_gap: f32,
    /// The share of its speed and its gap that each bounce keeps, 0 to 0.9.
    pub liveliness: f32,
}

impl Default for Rebound {
    fn default() -> Self {
        Self { first_gap: 0.08, liveliness: 0.75 }
    }
}

/// The tip in the air above the pad, while the hand is below it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    launched: f64,
    gap: f64,
    /// With which it left, and with which it will land.
    pub speed: f32,
    pub bounce: u32,
}

impl Rebound {
    pub(super) fn check(&self) -> Result<(), Error> {
        Error::check_range("a rebound's first gap", self.first_gap, 0.01, 1.0)?;
        Error::check_range("a rebound's liveliness", self.liveliness, 0.0, 0.9)
    }

    pub(super) fn launch(&self, time: f64, speed: f32) -> Option<Flight> {
        let (gap, speed) = (self.first_gap.into(), speed * self.liveliness);
        Flight { launched: time, gap, speed, bounce: 1 }.if_lively()
    }

    /// The flight after this one lands, with the hand at `depth`.
    pub(super) fn relaunch(&self, flight: Flight, depth: f32) -> Option<Flight> {
        let pressure = (depth / FULL_PRESSURE).clamp(0.0, 1.0);
        let gap = flight.gap * f64::from(self.liveliness * (1.0 - SQUEEZE * pressure));
        let speed = flight.speed * self.liveliness;
        Flight { launched: flight.lands(), gap, speed, bounce: flight.bounce + 1 }.if_lively()
    }
}

impl Flight {
    pub fn lands(&self) -> f64 {
        self.launched + self.gap
    }

    pub fn height_at(&self, time: f64) -> f32 {
        let flown = (time - self.launched).clamp(0.0, self.gap);
        self.speed * (flown * (1.0 - flown / self.gap)) as f32
    }

    fn if_lively(self) -> Option<Self> {
        (self.gap >= SHORTEST_GAP && self.speed >= SLOWEST).then_some(self)
    }
}
