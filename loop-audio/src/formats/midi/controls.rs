//! Tracks a channel's program, volume and pan, to decide how each of its notes sounds.

use std::f64::consts::FRAC_PI_2;

use super::{Program, channel::RESET_CONTROLLERS, drums::Standard};

pub(super) const BANK_SELECT: u8 = 0;
const VOLUME: u8 = 7;
const PAN: u8 = 10;
const EXPRESSION: u8 = 11;
const BANK_SELECT_LOW: u8 = 32;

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
    /// Follows General MIDI: volume and expression are squared, and pan turns through a right angle
    /// from the left speaker to the right. A recording's pan shares out power, hence the sine.
    fn mix(self) -> ChannelMix {
        let level = f64::from(self.volume) / 100.0 * f64::from(self.expression) / 127.0;
        let position = ((f64::from(self.pan) - 64.0) / 63.0).max(-1.0);
        ChannelMix { gain: level * level, pan: (position * FRAC_PI_2).sin() }
    }
}

/// A time from which a channel has another mix.
#[derive(Clone, Copy, Default)]
struct Change {
    second: f64,
    mix: ChannelMix,
    /// The integral of the squared gain from second 0, which makes any span's mean quick to find.
    energy_before: f64,
}

impl Change {
    fn energy_at(self, second: f64) -> f64 {
        self.energy_before + self.mix.gain.powi(2) * (second - self.second)
    }
}

/// The program and the controllers of one channel.
#[derive(Default)]
pub(super) struct Controls {
    /// The last program change, with the bank that was selected by then.
    program: Option<(u8, [u8; 2])>,
    controllers: Controllers,
    changes: Vec<Change>,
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

    /// Returns the mix of a note that is held from `start` to `end`. It has the pan at its start,
    /// and the gain's root mean square, so that a note that swells from silence is heard.
    pub fn mix_during(&self, start: f64, end: f64) -> ChannelMix {
        let (first, last) = (self.change_before(start), self.change_before(end));
        if first.second == last.second {
            return first.mix;
        }
        let power = (last.energy_at(end) - first.energy_at(start)) / (end - start);
        ChannelMix { gain: power.max(0.0).sqrt(), ..first.mix }
    }

    /// Returns the last change at or before `second`.
    fn change_before(&self, second: f64) -> Change {
        let count = self.changes.partition_point(|change| change.second <= second);
        self.changes[..count].last().copied().unwrap_or_default()
    }

    fn note_mix(&mut self, second: f64) {
        let (last, mix) =
            (self.changes.last().copied().unwrap_or_default(), self.controllers.mix());
        if mix != last.mix {
            self.changes.push(Change { second, mix, energy_before: last.energy_at(second) });
        }
    }
}
