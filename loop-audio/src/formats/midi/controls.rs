//! Tracks a channel's program, volume and pan, to decide how each of its notes sounds.

use std::f64::consts::FRAC_PI_2;

use super::{
    Program,
    drums::Standard,
    message::{BANK_SELECT, BANK_SELECT_LOW, EXPRESSION, PAN, RESET_CONTROLLERS, VOLUME, gain_of},
};

/// The level and the position that a channel's controllers give a note.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ChannelMix {
    /// Linear gain, which is 1 while the controllers have their defaults.
    pub gain: f64,
    /// The pan, as a recording has it.
    pub pan: f64,
}

impl Default for ChannelMix {
    fn default() -> Self {
        Self { gain: 1.0, pan: 0.0 }
    }
}

/// The values of the controllers that a reset restores.
#[derive(Clone, Copy)]
struct Controllers {
    /// The upper and lower bytes of the bank that the next program change chooses.
    bank: [u8; 2],
    volume: u8,
    expression: u8,
    pan: u8,
}

impl Default for Controllers {
    fn default() -> Self {
        Self { bank: [0; 2], volume: 100, expression: 127, pan: 64 }
    }
}

impl Controllers {
    /// Follows General MIDI, whose pan turns through a right angle from the left speaker to the
    /// right. A recording's pan shares out power, hence the sine.
    fn mix(self) -> ChannelMix {
        let position = ((f64::from(self.pan) - 64.0) / 63.0).max(-1.0);
        ChannelMix {
            gain: gain_of(self.volume, self.expression),
            pan: (position * FRAC_PI_2).sin(),
        }
    }
}

/// The program and the controllers of one channel.
#[derive(Default)]
pub(super) struct Controls {
    /// The last program change, with the bank that was selected by then.
    program: Option<(u8, [u8; 2])>,
    controllers: Controllers,
    /// Each second from which the channel has another mix.
    changes: Vec<(f64, ChannelMix)>,
}

impl Controls {
    pub fn change_program(&mut self, number: u8) {
        self.program = Some((number, self.controllers.bank));
    }

    pub fn control(&mut self, controller: u8, value: u8, second: f64) {
        let controllers = &mut self.controllers;
        match controller {
            BANK_SELECT => controllers.bank[0] = value,
            BANK_SELECT_LOW => controllers.bank[1] = value,
            VOLUME => controllers.volume = value,
            PAN => controllers.pan = value,
            EXPRESSION => controllers.expression = value,
            // General MIDI leaves the volume and the pan as they are.
            RESET_CONTROLLERS => controllers.expression = Controllers::default().expression,
            _ => return,
        }
        self.note_mix(second);
    }

    pub fn reset(&mut self, second: f64) {
        (self.program, self.controllers) = Default::default();
        self.note_mix(second);
    }

    /// Returns the channel's program, or `None` if it has had no program change. GS has an
    /// instrument's variations in the bank's upper byte, and XG and General MIDI 2 in its lower.
    pub fn program(&self, is_drum: bool, standard: Option<Standard>) -> Option<Program> {
        let (number, [upper, lower]) = self.program?;
        let bank = match standard {
            _ if is_drum => Program::DRUM_BANK,
            Some(Standard::Xg | Standard::Gm2) => lower.into(),
            Some(Standard::Gs) | None => upper.into(),
        };
        Some(Program { bank, number: number.into() })
    }

    pub fn mix_at(&self, second: f64) -> ChannelMix {
        self.changes[..self.changes_by(second)].last().map(|it| it.1).unwrap_or_default()
    }

    /// Returns whether the gain changes between two times.
    pub fn swells(&self, start: f64, end: f64) -> bool {
        let (later, gain) = (&self.changes[self.changes_by(start)..], self.mix_at(start).gain);
        later.iter().take_while(|it| it.0 < end).any(|it| it.1.gain != gain)
    }

    /// Returns the gain at `start`, and at each change from then on.
    pub fn gains_from(&self, start: f64) -> impl Iterator<Item = (f64, f64)> + Clone {
        let later = self.changes[self.changes_by(start)..].iter().map(|it| (it.0, it.1.gain));
        [(start, self.mix_at(start).gain)].into_iter().chain(later)
    }

    fn changes_by(&self, second: f64) -> usize {
        self.changes.partition_point(|change| change.0 <= second)
    }

    fn note_mix(&mut self, second: f64) {
        let mix = self.controllers.mix();
        if mix != self.mix_at(second) {
            self.changes.push((second, mix));
        }
    }
}
