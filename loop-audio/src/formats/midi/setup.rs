//! The state of the synthesiser that a file plays: which channels play drums, and each channel's
//! program and mix.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    ChannelMix, MidiNote, Program,
    controls::{BANK_SELECT, Controls},
    drums::{DrumChannels, DrumMessage},
};

#[derive(Default)]
pub(super) struct Setup {
    drums: DrumChannels,
    /// The port of each track that names one. The other tracks use port 0.
    ports: BTreeMap<usize, u8>,
    /// The controls by port and channel.
    controls: BTreeMap<(u8, u8), Controls>,
    /// The keys of the controls that may have changed since the last reset.
    changed: BTreeSet<(u8, u8)>,
}

impl Setup {
    pub fn port(&self, track: usize) -> u8 {
        self.ports.get(&track).copied().unwrap_or(0)
    }

    pub fn set_port(&mut self, track: usize, port: u8) {
        self.ports.insert(track, port);
    }

    pub fn is_drum(&self, channel: u8) -> bool {
        self.drums.contains(channel)
    }

    pub fn program(&self, track: usize, channel: u8) -> Option<Program> {
        let controls = self.controls.get(&(self.port(track), channel))?;
        controls.program(self.is_drum(channel), self.drums.current)
    }

    pub fn change_program(&mut self, track: usize, channel: u8, number: u8) {
        self.drums.change_program(channel);
        self.controls_of(track, channel).change_program(number);
    }

    pub fn control(&mut self, track: usize, channel: u8, (number, value): (u8, u8), second: f64) {
        if number == BANK_SELECT {
            self.drums.select_bank(channel, value);
        }
        self.controls_of(track, channel).control(number, value, second);
    }

    pub fn receive(&mut self, message: DrumMessage, second: f64) {
        self.drums.receive(message);
        if let DrumMessage::Reset(_) = message {
            for key in std::mem::take(&mut self.changed) {
                self.controls.entry(key).or_default().reset(second);
            }
        }
    }

    /// Returns a note's mix, once the whole file has been read. A drum ignores its release, so only
    /// its start counts.
    pub fn mix_of(&self, note: &MidiNote) -> ChannelMix {
        let end = if note.is_drum { note.start } else { note.end };
        let controls = self.controls.get(&(note.port, note.channel));
        controls.map(|controls| controls.mix_during(note.start, end)).unwrap_or_default()
    }

    fn controls_of(&mut self, track: usize, channel: u8) -> &mut Controls {
        let key = (self.port(track), channel);
        self.changed.insert(key);
        self.controls.entry(key).or_default()
    }
}
