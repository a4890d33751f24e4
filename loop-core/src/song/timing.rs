use super::quantize::Quantize;
use crate::time::{Cycle, Ticks};

/// The settings that decide when a recording's notes sound.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timing {
    pub quantize: Option<Quantize>,
    /// The cycle of the recording's section.
    pub cycle: Cycle,
    /// The recording's own length, if it does not follow its section's.
    pub own_length: Option<Ticks>,
}

impl Timing {
    /// Returns the length of one pass of the recording.
    pub fn length(&self) -> Ticks {
        self.own_length.unwrap_or_else(|| self.cycle.length())
    }

    /// Returns a time after quantising, which may take it to the end of the recording or beyond.
    /// Quantising never changes the order of two times.
    pub fn quantized(&self, at: Ticks) -> Ticks {
        self.quantize.map_or(at, |quantize| quantize.moved(at, self.cycle.meter))
    }

    /// Returns how much later a note played at `at` sounds. It is negative if the note is earlier.
    pub fn delay_of(&self, at: Ticks) -> Ticks {
        self.quantized(at).min(self.length()) - at
    }

    /// Returns the position at which a note played at `at` sounds, or `None` if `at` is past the
    /// recording's end.
    pub fn position_of(&self, at: Ticks) -> Option<Ticks> {
        let (length, quantized) = (self.length(), self.quantized(at));
        (at < length).then_some(if quantized < length { quantized } else { Ticks::ZERO })
    }
}
