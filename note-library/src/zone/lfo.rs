use serde::{Deserialize, Serialize};

use super::{Envelope, is_default};
use crate::range::within;

/// A low-frequency oscillator, which swings between -1 and 1. Each voice starts its own.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Lfo {
    /// The frequency in hertz.
    pub rate: f32,
    /// The waveform.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shape: LfoShape,
    /// The seconds for which it stays at 0 after the note starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delay: f32,
    /// The seconds in which its swing then grows to full size.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fade: f32,
    /// The part of a period, from 0 to 1, at which it starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub phase: f32,
}

/// The waveform of an [`Lfo`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LfoShape {
    /// A sine, which starts at 0 and rises.
    #[default]
    Sine,
    /// A triangle, which starts at 0 and rises.
    Triangle,
    /// 1 for the first half of each period, and -1 for the second.
    Square,
    /// A rise from -1 to 1 in each period. For a fall, modulate with a negative depth.
    Saw,
}

impl Lfo {
    /// The highest rate, in hertz.
    pub const MAX_RATE: f32 = 128.0;

    /// Makes a sine that starts with the note.
    pub fn new(rate: f32) -> Self {
        Self { rate, shape: LfoShape::default(), delay: 0.0, fade: 0.0, phase: 0.0 }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        within("an LFO's rate", self.rate, 0.0, Self::MAX_RATE)?;
        within("an LFO's delay", self.delay, 0.0, Envelope::MAX_SECONDS)?;
        within("an LFO's fade", self.fade, 0.0, Envelope::MAX_SECONDS)?;
        within("an LFO's phase", self.phase, 0.0, 1.0)
    }
}
