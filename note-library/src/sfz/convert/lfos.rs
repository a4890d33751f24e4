//! Converts a region's LFOs.

use super::{Builder, envelopes::seconds, tidy};
use crate::{
    Lfo, LfoShape, Zone,
    sfz::opcode::{AMPEG, Source},
};

impl Builder<'_> {
    /// Adds each LFO that modulates something.
    pub(super) fn add_lfos(&mut self) {
        let region = self.region;
        let mut numbers = self.sources_in_use(|source| match source {
            Source::Lfo(number) => Some(number),
            _ => None,
        });
        self.keep_first(Zone::MAX_LFOS, &mut numbers, "LFOs");
        for number in numbers {
            // The default wave is a sine in SFZ 1, and a triangle in SFZ 2.
            let wave = region
                .written_in(number, "lfo_wave")
                .map_or(u8::from(number >= AMPEG), |it| it as u8);
            let (shape, sign) = match wave {
                0 => (LfoShape::Triangle, 1.0),
                1 => (LfoShape::Sine, 1.0),
                3 => (LfoShape::Square, 1.0),
                6 => (LfoShape::Saw, 1.0),
                7 => (LfoShape::Saw, -1.0),
                _ => {
                    self.warn("an LFO's pulse or random wave is played as a square");
                    (LfoShape::Square, 1.0)
                }
            };
            let value = |name| region.number_in(number, name);
            self.lfos.push((number, sign));
            self.zone.lfos.push(Lfo {
                rate: tidy(value("lfo_freq")),
                shape,
                delay: seconds(region.number("delay") + value("lfo_delay")),
                fade: tidy(value("lfo_fade")),
                phase: tidy(value("lfo_phase")),
            });
        }
    }
}
