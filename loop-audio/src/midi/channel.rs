//! When each note ends. Channels may share an instrument, so each has its own keys and pedal here.

use std::collections::{BTreeMap, VecDeque};

use loop_core::Key;

use super::{MidiNote, smf::ChannelMessage};

const PEDAL: u8 = 64;
const ALL_SOUND_OFF: u8 = 120;
const RESET_CONTROLLERS: u8 = 121;
/// The mode changes that follow it imply it.
const ALL_NOTES_OFF: u8 = 123;

/// Indices of notes by key, oldest first.
type Sounding = BTreeMap<Key, VecDeque<usize>>;

#[derive(Default)]
pub(super) struct Channel {
    number: u8,
    pedal: bool,
    down: Sounding,
    /// Let go, but held by the pedal.
    pedalled: Sounding,
}

impl Channel {
    pub fn new(number: u8) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn receive(&mut self, message: ChannelMessage, now: f64, notes: &mut Vec<MidiNote>) {
        match message {
            ChannelMessage::Press(key, velocity) => {
                end(self.pedalled.remove(&key).into_iter().flatten(), now, notes);
                self.down.entry(key).or_default().push_back(notes.len());
                notes.push(MidiNote { channel: self.number, key, velocity, start: now, end: now });
            }
            ChannelMessage::Release(key) => {
                let oldest = self.down.get_mut(&key).and_then(VecDeque::pop_front);
                self.pedalled.entry(key).or_default().extend(oldest);
            }
            ChannelMessage::Control(PEDAL, value) => self.pedal = value >= 64,
            ChannelMessage::Control(RESET_CONTROLLERS, _) => self.pedal = false,
            ChannelMessage::Control(ALL_SOUND_OFF, _) => {
                end(take_all(&mut self.down).chain(take_all(&mut self.pedalled)), now, notes);
            }
            ChannelMessage::Control(ALL_NOTES_OFF.., _) => {
                for (key, presses) in std::mem::take(&mut self.down) {
                    self.pedalled.entry(key).or_default().extend(presses);
                }
            }
            ChannelMessage::Control(..) => {}
        }
        if !self.pedal {
            end(take_all(&mut self.pedalled), now, notes);
        }
    }

    /// Ends what still sounds at the end of the track. A note that begins there lasts `quarter`.
    pub fn finish(mut self, now: f64, quarter: f64, notes: &mut [MidiNote]) {
        for index in take_all(&mut self.down).chain(take_all(&mut self.pedalled)) {
            notes[index].end = if notes[index].start < now { now } else { now + quarter };
        }
    }
}

fn take_all(sounding: &mut Sounding) -> impl Iterator<Item = usize> + use<> {
    std::mem::take(sounding).into_values().flatten()
}

fn end(indices: impl Iterator<Item = usize>, now: f64, notes: &mut [MidiNote]) {
    indices.for_each(|index| notes[index].end = now);
}
