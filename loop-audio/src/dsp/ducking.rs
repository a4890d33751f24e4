use serde::{Deserialize, Serialize};

use super::BLOCK;

/// A bus stays down for this long after the other has gone quiet, so that it does not rise between
/// two peaks of a low note.
const HOLD_SECONDS: f32 = 0.05;

/// The way in which one bus is turned down while another sounds. See
/// [`Mixer::set_ducking`](crate::Mixer::set_ducking).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ducking {
    /// The gain of the bus while it is down, from 0 to 1. The default is 0.25.
    pub gain: f32,
    /// The peak level above which the other bus counts as sounding, from 0 to 1. The default is
    /// 0.01.
    pub threshold: f32,
    /// The seconds in which the bus goes down, from 0.005 to 60. The default is 0.05.
    pub attack: f32,
    /// The seconds in which the bus comes back, from 0.005 to 60. The default is 0.5.
    pub release: f32,
}

impl Default for Ducking {
    fn default() -> Self {
        Self { gain: 0.25, threshold: 0.01, attack: 0.05, release: 0.5 }
    }
}

/// The gain that one bus gives to another.
#[derive(Clone, Copy)]
pub(crate) struct Ducker {
    pub settings: Option<Ducking>,
    gain: f32,
    /// The gain that the bus was last turned down to. It sets the slope of the way back.
    lowest: f32,
    /// The seconds for which the bus must still stay down.
    hold: f32,
}

impl Ducker {
    pub const OFF: Self = Self { settings: None, gain: 1.0, lowest: 1.0, hold: 0.0 };

    /// Moves on by a block in which the other bus had this peak, and returns the gain.
    pub fn follow(&mut self, peak: f32, rate: f32) -> f32 {
        let seconds = BLOCK as f32 / rate;
        let Ducking { gain, threshold, attack, release } = self.settings.unwrap_or_default();
        let is_loud = self.settings.is_some() && peak > threshold;
        self.hold = if is_loud { HOLD_SECONDS } else { self.hold - seconds };
        let target = if self.hold > 0.0 && self.settings.is_some() { gain } else { 1.0 };
        if target < self.gain {
            self.gain = (self.gain - (1.0 - gain) * seconds / attack).max(target);
            self.lowest = gain;
        } else {
            self.gain = (self.gain + (1.0 - self.lowest) * seconds / release).min(target);
        }
        self.gain
    }
}
