use serde::{Deserialize, Serialize};

use super::Action;
use crate::{Error, error::check};

/// Maps a tip's place along one side of a [`Region`](crate::hands::Region) to a setting.
///
/// ```
/// use loop_audio::{Action, Bus, hands::Axis};
///
/// // The action's own value is replaced by one between the two ends.
/// let cutoff = Axis::new(Action::LowPass(Bus::Master, None), 100.0, 10_000.0).exponential();
/// assert_eq!(cutoff.value_at(0.5).round(), 1000.0);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Axis {
    /// An action that sets one number, such as a volume or an expression.
    #[serde(rename = "sets")]
    pub action: Box<Action>,
    /// The value at the start of the side: its left, bottom or far end.
    pub from: f64,
    /// The value at the other end.
    pub to: f64,
    /// Whether equal distances give equal ratios, as suits a frequency.
    #[serde(default)]
    pub is_exponential: bool,
}

impl Axis {
    /// Returns an axis that sets an action's number from `from` to `to`, in a straight line.
    pub fn new(action: Action, from: f64, to: f64) -> Self {
        Self { action: action.into(), from, to, is_exponential: false }
    }

    /// Returns the axis with equal ratios for equal distances. Both its ends must be above 0.
    pub fn exponential(self) -> Self {
        Self { is_exponential: true, ..self }
    }

    /// Returns the value at a place from 0 to 1.
    pub fn value_at(&self, place: f32) -> f64 {
        let (from, to, place) = (self.from, self.to, f64::from(place));
        let value = if self.is_exponential {
            from * (to / from).powf(place)
        } else {
            from + (to - from) * place
        };
        value.max(from.min(to)).min(from.max(to))
    }

    /// Returns the place from 0 to 1 at which to draw a slider's knob for a value.
    pub fn place_of(&self, value: f64) -> f32 {
        let scale = |it: f64| if self.is_exponential { it.ln() } else { it };
        let place = (scale(value) - scale(self.from)) / (scale(self.to) - scale(self.from));
        if place.is_nan() { 0.0 } else { place.clamp(0.0, 1.0) as f32 }
    }

    /// Returns the actions at the two ends.
    pub(crate) fn ends(&self) -> Result<[Action; 2], Error> {
        if self.is_exponential {
            check("the end of an exponential axis", self.from.min(self.to), 1e-9, 1e9)?;
        }
        Ok([self.action.with_value(self.from)?, self.action.with_value(self.to)?])
    }
}
