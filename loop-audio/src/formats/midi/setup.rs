//! The state of the synthesiser that a file plays: which channels play drums, and each channel's
//! program, mix and expressions.

use std::collections::{BTreeMap, BTreeSet};

use loop_core::Expression;

use super::{
    MidiMove, MidiNote, Moved, Program,
    controls::Controls,
    drums::{DrumChannels, DrumMessage},
    expression::ExpressionReader,
    message::BANK_SELECT,
};

#[derive(Default)]
pub(super) struct Setup {
    drums: DrumChannels,
    /// The port of each track that names one. The other tracks use port 0.
    ports: BTreeMap<usize, u8>,
    /// The controls by port and channel.
    controls: BTreeMap<(u8, u8), Controls>,
    /// The reader of each port.
    readers: BTreeMap<u8, ExpressionReader>,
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

    pub fn reader(&mut self, track: usize) -> &mut ExpressionReader {
        self.readers.entry(self.port(track)).or_default()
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

    /// Applies a system-exclusive message. A reset puts the expressions at rest through `moves`.
    pub fn receive(&mut self, message: DrumMessage, second: f64, moves: &mut Vec<MidiMove>) {
        self.drums.receive(message);
        if let DrumMessage::Reset(_) = message {
            for key in std::mem::take(&mut self.changed) {
                self.controls.entry(key).or_default().reset(second);
            }
            for (port, mut reader) in std::mem::take(&mut self.readers) {
                for channel in 1..=16 {
                    let moved = Moved::Channel(port, channel);
                    let rest = |expression| MidiMove { second, moved, expression, value: None };
                    moves.extend(reader.forget(channel).map(rest));
                }
            }
        }
    }

    /// Gives each note its mix, once the whole file has been read, and returns the moves of gain.
    ///
    /// A note has the mix at its start. But if a channel's gain changes while it holds a note, all
    /// its notes have its highest gain, and the changes become moves below that.
    pub fn mix_notes(&self, notes: &mut [MidiNote]) -> Vec<MidiMove> {
        let (mut first_starts, mut peaks, mut moves) = (BTreeMap::new(), BTreeMap::new(), vec![]);
        for note in &*notes {
            let key @ (port, channel) = (note.port, note.channel);
            let first_start = *first_starts.entry(key).or_insert(note.start);
            if let Some(controls) = self.controls.get(&key)
                && !note.is_drum
                && !peaks.contains_key(&key)
                && controls.swells(note.start, note.end)
            {
                let gains = controls.gains_from(first_start);
                let peak =
                    *peaks.entry(key).or_insert(gains.clone().fold(0.0, |a, it| it.1.max(a)));
                moves.extend(gains.map(|(second, gain)| MidiMove {
                    second,
                    moved: Moved::Channel(port, channel),
                    expression: Expression::Gain,
                    value: Some((gain / peak) as f32),
                }));
            }
        }
        for note in notes {
            let key = (note.port, note.channel);
            note.mix = self.controls.get(&key).map(|it| it.mix_at(note.start)).unwrap_or_default();
            note.mix.gain = peaks.get(&key).copied().unwrap_or(note.mix.gain);
        }
        moves
    }

    fn controls_of(&mut self, track: usize, channel: u8) -> &mut Controls {
        let key = (self.port(track), channel);
        self.changed.insert(key);
        self.controls.entry(key).or_default()
    }
}
