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
type Sounding<K = Key> = BTreeMap<K, VecDeque<usize>>;

#[derive(Default)]
pub(super) struct Channel {
    number: u8,
    pedal: bool,
    /// By key and track. No entry is empty.
    down: Sounding<(Key, usize)>,
    /// Let go, but held by the pedal.
    pedalled: Sounding,
}

impl Channel {
    pub fn new(number: u8) -> Self {
        Self { number, ..Self::default() }
    }

    pub fn receive(
        &mut self,
        message: ChannelMessage,
        track: usize,
        now: f64,
        notes: &mut Vec<MidiNote>,
    ) {
        match message {
            ChannelMessage::Press(key, velocity) => {
                end(self.pedalled.remove(&key).into_iter().flatten(), now, notes);
                self.down.entry((key, track)).or_default().push_back(notes.len());
                notes.push(MidiNote { channel: self.number, key, velocity, start: now, end: now });
            }
            ChannelMessage::Release(key) => {
                let oldest = self.lift(key, track);
                self.pedalled.entry(key).or_default().extend(oldest);
            }
            ChannelMessage::Control(PEDAL, value) => self.pedal = value >= 64,
            ChannelMessage::Control(RESET_CONTROLLERS, _) => self.pedal = false,
            ChannelMessage::Control(ALL_SOUND_OFF, _) => {
                end(take_all(&mut self.down).chain(take_all(&mut self.pedalled)), now, notes);
            }
            ChannelMessage::Control(ALL_NOTES_OFF.., _) => {
                for ((key, _), presses) in std::mem::take(&mut self.down) {
                    self.pedalled.entry(key).or_default().extend(presses);
                }
            }
            ChannelMessage::Control(..) => {}
        }
        if !self.pedal {
            end(take_all(&mut self.pedalled), now, notes);
        }
    }

    /// The oldest press of a key in this track or, if it has none, in another.
    fn lift(&mut self, key: Key, track: usize) -> Option<usize> {
        let own = self.down.get_key_value(&(key, track));
        let (&place, _) = own.or_else(|| self.down.range((key, 0)..=(key, usize::MAX)).next())?;
        let mut presses = self.down.remove(&place)?;
        let oldest = presses.pop_front();
        self.down.extend((!presses.is_empty()).then_some((place, presses)));
        oldest
    }

    /// Ends what still sounds at the end of the track. A note that begins there lasts `quarter`.
    pub fn finish(mut self, now: f64, quarter: f64, notes: &mut [MidiNote]) {
        for index in take_all(&mut self.down).chain(take_all(&mut self.pedalled)) {
            notes[index].end = if notes[index].start < now { now } else { now + quarter };
        }
    }
}

fn take_all<K>(sounding: &mut Sounding<K>) -> impl Iterator<Item = usize> + use<K> {
    std::mem::take(sounding).into_values().flatten()
}

fn end(indices: impl Iterator<Item = usize>, now: f64, notes: &mut [MidiNote]) {
    indices.for_each(|index| notes[index].end = now);
}
