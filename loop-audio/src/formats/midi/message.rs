//! The messages that a channel can receive, and the controllers that MIDI gives a meaning.

use loop_core::{Key, Velocity};

pub(super) const BANK_SELECT: u8 = 0;
pub(super) const DATA_ENTRY: u8 = 6;
pub(super) const VOLUME: u8 = 7;
pub(super) const PAN: u8 = 10;
pub(super) const EXPRESSION: u8 = 11;
pub(super) const BANK_SELECT_LOW: u8 = 32;
pub(super) const DATA_ENTRY_LOW: u8 = 38;
pub(super) const PEDAL: u8 = 64;
pub(super) const SOSTENUTO: u8 = 66;
pub(super) const BRIGHTNESS: u8 = 74;
pub(super) const DATA_INCREMENT: u8 = 96;
pub(super) const UNREGISTERED_LOW: u8 = 98;
pub(super) const UNREGISTERED: u8 = 99;
pub(super) const REGISTERED_LOW: u8 = 100;
pub(super) const REGISTERED: u8 = 101;
pub(super) const ALL_SOUND_OFF: u8 = 120;
pub(super) const RESET_CONTROLLERS: u8 = 121;
/// The higher controller numbers are mode changes, which also imply "all notes off".
pub(super) const ALL_NOTES_OFF: u8 = 123;

/// The registered parameter that sets a channel's bend range.
pub(super) const BEND_RANGE: u8 = 0;
/// The registered parameter that sets the number of channels in an MPE zone.
pub(super) const ZONE_SIZE: u8 = 6;

#[derive(Clone, Copy)]
pub(crate) enum ChannelMessage {
    Press(Key, Velocity),
    Release(Key),
    Control(u8, u8),
    /// The pitch wheel's position, from -1 to 1.
    Bend(f32),
    Pressure(u8),
    KeyPressure(Key, u8),
}

impl ChannelMessage {
    /// Parses a message. Returns `None` for a program change, and for a key that is out of range.
    ///
    /// Editors that scale their data can push a value past 127, and it counts as 127.
    pub fn parse(status: u8, data: &[u8]) -> Option<Self> {
        let key = |number| Key::new(number).ok();
        Some(match (status >> 4, data) {
            (0x8, &[number, _]) | (0x9, &[number, 0]) => Self::Release(key(number)?),
            (0x9, &[number, velocity]) => {
                Self::Press(key(number)?, Velocity::new(share_of(velocity)).ok()?)
            }
            (0xa, &[number, value]) => Self::KeyPressure(key(number)?, value),
            (0xb, &[control @ ..0x80, value]) => Self::Control(control, value.min(127)),
            (0xd, &[value]) => Self::Pressure(value),
            (0xe, &[low, high]) => {
                let steps = f32::from(high.min(127)) * 128.0 + f32::from(low.min(127)) - 8192.0;
                Self::Bend(steps / if steps < 0.0 { 8192.0 } else { 8191.0 })
            }
            _ => return None,
        })
    }
}

/// Returns the channel of a status byte, numbered from 1.
pub(crate) fn channel_of(status: u8) -> u8 {
    (status & 0x0f) + 1
}

/// Converts a data byte to a value from 0 to 1.
pub(super) fn share_of(value: u8) -> f32 {
    f32::from(value.min(127)) / 127.0
}

/// Returns whether a controller selects, holds or resets something, and so is no expression.
pub(super) fn is_structural(controller: u8) -> bool {
    matches!(controller, BANK_SELECT | BANK_SELECT_LOW | DATA_ENTRY | DATA_ENTRY_LOW)
        || matches!(controller, PEDAL | SOSTENUTO | DATA_INCREMENT..=REGISTERED | ALL_SOUND_OFF..)
}

/// Returns the gain of a volume and an expression. General MIDI squares both.
pub(super) fn gain_of(volume: u8, expression: u8) -> f64 {
    (f64::from(volume) / 100.0 * f64::from(expression) / 127.0).powi(2)
}
