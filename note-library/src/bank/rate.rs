//! How fast and how loud a sound plays, from its cue's fields and its layer's.

use serde::Deserialize;

use crate::{preset::Fields, range::within, zone::GAIN};

/// What a PAL Amiga divides by a period.
const PAULA_HZ: f64 = 3_546_895.0;

#[derive(Deserialize)]
enum Rate {
    Ratio(f64),
    Hz(f64),
    Period(u16),
}

#[derive(Clone, Copy)]
pub(super) struct Playback {
    pub gain: f32,
    ratio: f64,
    /// Frames a second, in place of a file's own.
    hz: Option<f64>,
}

impl Playback {
    pub const PLAIN: Self = Self { gain: 1.0, ratio: 1.0, hz: None };

    /// Gains and ratios multiply; of two rates in hertz, the inner one wins.
    pub fn with(mut self, entry: &Fields<'_>) -> Self {
        let gain = entry.get("gain").unwrap_or(1.0);
        entry.check("gain", within("gain", gain, *GAIN.start(), *GAIN.end()));
        self.gain *= gain;
        let checked = match entry.get("rate") {
            None => Ok(()),
            Some(Rate::Ratio(ratio)) => {
                self.ratio *= ratio;
                within("a ratio", ratio, 0.0625, 16.0)
            }
            Some(Rate::Hz(hz)) => {
                self.hz = Some(hz);
                within("a rate in hertz", hz, 1.0, 1e6)
            }
            Some(Rate::Period(period)) => {
                self.hz = Some(PAULA_HZ / f64::from(period));
                within("a period", period, 4, u16::MAX)
            }
        };
        entry.check("rate", checked);
        self
    }

    /// The tuning of a file with this rate, or of a recipe, which only a ratio changes.
    pub fn cents(self, file_rate: Option<f64>) -> f32 {
        let to_hz = self.hz.zip(file_rate).map_or(1.0, |(wanted, own)| wanted / own);
        (1200.0 * (self.ratio * to_hz).log2()) as f32
    }
}
