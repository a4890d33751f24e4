//! Works out a sound's playback rate and gain from the fields of its cue and its layer.

use serde::Deserialize;

use crate::{preset::Fields, range::within, zone::GAIN};

/// The clock rate of a PAL Amiga's sound chip. Dividing it by a period gives a sample rate.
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
    /// A sample rate in hertz that replaces the file's own rate.
    hz: Option<f64>,
}

impl Playback {
    pub const PLAIN: Self = Self { gain: 1.0, ratio: 1.0, hz: None };

    /// Applies an entry's `gain` and `rate`. Gains and ratios multiply. If a cue and its layer both
    /// give a rate in hertz, the layer's rate is used.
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

    /// Returns the tuning in cents for a file whose sample rate is `file_rate`. Pass `None` for a
    /// recipe, which only a ratio retunes.
    pub fn cents(self, file_rate: Option<f64>) -> f32 {
        let to_hz = self.hz.zip(file_rate).map_or(1.0, |(wanted, own)| wanted / own);
        (1200.0 * (self.ratio * to_hz).log2()) as f32
    }
}
