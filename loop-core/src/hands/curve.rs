use serde::{Deserialize, Serialize};

use crate::{Error, song::Velocity};

/// Converts the speed at which a stick hits a surface to a note's velocity.
///
/// The velocity is `floor + (1 − floor) × (speed / full_speed) ^ exponent`, up to 1. A pad's
/// defaults are a `floor` of 0.05, a `full_speed` of 6 m/s and an `exponent` of 0.7.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct VelocityCurve {
    /// The speed that gives velocity 1, in metres a second.
    pub full_speed: f32,
    /// The power to which `speed / full_speed` is raised. Below 1, soft strokes are louder.
    pub exponent: f32,
    /// The velocity of the gentlest touch.
    pub floor: f32,
}

impl Default for VelocityCurve {
    /// Returns a curve that suits drumsticks.
    fn default() -> Self {
        Self { full_speed: 6.0, exponent: 0.7, floor: 0.05 }
    }
}

impl VelocityCurve {
    /// Returns the velocity for a speed in metres a second.
    pub fn velocity(&self, speed: f32) -> Velocity {
        let share = (speed / self.full_speed).clamp(0.0, 1.0).powf(self.exponent);
        Velocity::clamped(self.floor + (1.0 - self.floor) * share)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        Error::check_range("a curve's full speed", self.full_speed, 0.01, 100.0)?;
        Error::check_range("a curve's exponent", self.exponent, 0.01, 10.0)?;
        Error::check_range("a curve's floor", self.floor, 0.0, 1.0)
    }
}
