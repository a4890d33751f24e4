//! Works out which channels of a file play drums.
//!
//! At first only channel 10 does. Three standards extend General MIDI with ways to change that, and
//! they disagree: bank 127 holds drum kits in XG, and pianos and organs in GS. So a bank is read by
//! the standard that the file last announced.

use super::DRUM_CHANNEL;

const XG_EFFECT_KITS: u8 = 126;
const XG_DRUM_KITS: u8 = 127;
const GM2_RHYTHM_BANK: u8 = 120;
const GM2_MELODY_BANK: u8 = 121;

/// An extension of General MIDI.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standard {
    /// Roland's GS.
    Gs,
    /// Yamaha's XG.
    Xg,
    Gm2,
}

/// A system-exclusive message that affects which channels play drums. Channels are numbered from 1.
#[derive(Clone, Copy)]
pub(super) enum DrumMessage {
    /// Resets every channel, and announces a standard or, with `None`, plain General MIDI.
    Reset(Option<Standard>),
    /// GS calls this "use for rhythm part", and XG "part mode".
    PartMode { standard: Standard, channel: u8, drums: bool },
}

impl DrumMessage {
    /// Reads a system-exclusive message. The byte after the manufacturer's id is a device number,
    /// which is ignored.
    pub fn from_sysex(bytes: &[u8]) -> Option<Self> {
        use Standard::{Gm2, Gs, Xg};
        Some(match *bytes.strip_prefix(&[0xf0]).unwrap_or(bytes) {
            [0x7e, _, 0x09, 0x01, ..] => Self::Reset(None),
            [0x7e, _, 0x09, 0x03, ..] => Self::Reset(Some(Gm2)),
            // The address 40 00 7F is "GS reset", and 00 00 7F the later "system mode set".
            [0x41, _, 0x42, 0x12, 0x40, 0x00, 0x7f, 0x00, ..]
            | [0x41, _, 0x42, 0x12, 0x00, 0x00, 0x7f, ..] => Self::Reset(Some(Gs)),
            [0x41, _, 0x42, 0x12, 0x40, block @ 0x10..=0x1f, 0x15, map, ..] => {
                Self::PartMode { standard: Gs, channel: gs_channel(block & 0x0f), drums: map != 0 }
            }
            [0x43, 0x10..=0x1f, 0x4c, 0x00, 0x00, 0x7e | 0x7f, ..] => Self::Reset(Some(Xg)),
            [0x43, 0x10..=0x1f, 0x4c, 0x08, part @ ..16, 0x07, mode, ..] => {
                Self::PartMode { standard: Xg, channel: part + 1, drums: mode != 0 }
            }
            _ => return None,
        })
    }
}

/// Returns the channel of a GS block. Block 0 is the drum channel, and the other channels follow in
/// order.
fn gs_channel(block: u8) -> u8 {
    match block {
        0 => DRUM_CHANNEL,
        1..DRUM_CHANNEL => block,
        _ => block + 1,
    }
}

#[derive(Default)]
pub(super) struct DrumChannels {
    /// The standard by which banks are read.
    pub current: Option<Standard>,
    /// Every standard that the file has announced. A file that is meant for several makes of
    /// synthesiser announces several.
    announced: Vec<Standard>,
    parts: [Part; 16],
}

#[derive(Clone, Copy, Default)]
struct Part {
    /// True if the part mode is drums, or `None` until the file sets the mode.
    by_mode: Option<bool>,
    /// True if a bank that was chosen after the part mode holds drums. This overrules the mode.
    by_bank: Option<bool>,
    next_bank: Option<u8>,
}

impl DrumChannels {
    pub fn contains(&self, channel: u8) -> bool {
        let part = self.parts[usize::from(channel - 1)];
        part.by_bank.or(part.by_mode).unwrap_or(channel == DRUM_CHANNEL)
    }

    pub fn receive(&mut self, message: DrumMessage) {
        match message {
            DrumMessage::Reset(standard) => {
                (self.current, self.parts) = (standard, Default::default());
                self.announced.extend(standard.filter(|new| !self.announced.contains(new)));
            }
            // Unlike a bank, this message names its standard, so it needs no announcement.
            DrumMessage::PartMode { standard, channel, drums } => {
                if self.announced.is_empty() || self.announced.contains(&standard) {
                    let part = self.part(channel);
                    (part.by_mode, part.by_bank) = (Some(drums), None);
                }
            }
        }
    }

    /// Notes the upper byte of a bank's number, which takes effect at the next program change.
    pub fn select_bank(&mut self, channel: u8, bank: u8) {
        self.part(channel).next_bank = Some(bank);
    }

    pub fn change_program(&mut self, channel: u8) {
        let drums = match (self.current, self.part(channel).next_bank.take()) {
            (Some(Standard::Xg), Some(bank)) => matches!(bank, XG_EFFECT_KITS | XG_DRUM_KITS),
            (Some(Standard::Gm2), Some(GM2_RHYTHM_BANK)) => true,
            (Some(Standard::Gm2), Some(GM2_MELODY_BANK)) => false,
            _ => return,
        };
        // GS has its drum kits in bank 0, where XG has pitched instruments. In a file that is also
        // meant for GS, such a bank leaves the choice to the part mode.
        let may_be_gs =
            self.current == Some(Standard::Xg) && self.announced.contains(&Standard::Gs);
        self.part(channel).by_bank = (drums || !may_be_gs).then_some(drums);
    }

    fn part(&mut self, channel: u8) -> &mut Part {
        &mut self.parts[usize::from(channel - 1)]
    }
}
