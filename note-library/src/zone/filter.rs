use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::range::within;

/// A filter on each voice of a zone. Two filters in a row cut twice as steeply.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Filter {
    /// The frequencies that pass.
    #[serde(default, skip_serializing_if = "is_default")]
    pub kind: FilterKind,
    /// The cutoff or the centre, in hertz.
    pub cutoff: f32,
    /// The resonance in decibels. The filter's Q is 0.707 at 0, and doubles with every 6 dB.
    #[serde(default, skip_serializing_if = "is_default")]
    pub resonance: f32,
    /// The boost of a peak or a shelf, in decibels. A negative value cuts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gain: f32,
}

/// The response of a [`Filter`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum FilterKind {
    /// Falls by 12 dB an octave above the cutoff.
    #[default]
    LowPass,
    /// Falls by 12 dB an octave below the cutoff.
    HighPass,
    /// Passes the centre unchanged, and falls by 6 dB an octave on both sides.
    BandPass,
    /// Removes the centre.
    Notch,
    /// Falls by 6 dB an octave above the cutoff, with no resonance.
    OnePoleLowPass,
    /// Falls by 6 dB an octave below the cutoff, with no resonance.
    OnePoleHighPass,
    /// Changes the level around the centre by the filter's gain.
    Peak,
    /// Changes the level below the cutoff by the filter's gain.
    LowShelf,
    /// Changes the level above the cutoff by the filter's gain.
    HighShelf,
}

impl Filter {
    /// The range of `cutoff`. A voice also keeps the cutoff below half of the output's rate.
    pub const CUTOFF: RangeInclusive<f32> = 1.0..=100_000.0;
    /// The range of `resonance`.
    pub const RESONANCE: RangeInclusive<f32> = -24.0..=96.0;
    /// The range of `gain`.
    pub const GAIN: RangeInclusive<f32> = -96.0..=48.0;

    /// Makes a filter with no resonance and no gain.
    pub fn new(kind: FilterKind, cutoff: f32) -> Self {
        Self { kind, cutoff, resonance: 0.0, gain: 0.0 }
    }

    pub(super) fn check(&self) -> Result<(), String> {
        let fields = [
            ("cutoff", self.cutoff, Self::CUTOFF),
            ("resonance", self.resonance, Self::RESONANCE),
            ("a filter's gain", self.gain, Self::GAIN),
        ];
        fields
            .into_iter()
            .try_for_each(|(name, it, range)| within(name, it, *range.start(), *range.end()))
    }
}
