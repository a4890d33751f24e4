//! When each note ends. Channels may share an instrument, so each has its own keys and pedal here.

use std::collections::{BTreeMap, VecDeque};

use loop_core::{Key, Velocity};

const PEDAL: u8 = 64;
const ALL_SOUND_OFF: u8 = 120;
const RESET_CONTROLLERS: u8 = 121;
/// The mode changes that follow it imply it.
const ALL_NOTES_OFF: u8 = 123;

#[derive(Clone, Copy)]
pub(crate) enum ChannelMessage {
    Press(Key, Velocity),
    Release(Key),
    Control(u8, u8),
}

impl ChannelMessage {
    /// `None` for a message that is neither a note nor a controller, or is out of range.
    pub fn parse(status: u8, data: &[u8]) -> Option<Self> {
        let key = |number| Key::new(number).ok();
        Some(match (status >> 4, data) {
            (0x8, &[number, _]) | (0x9, &[number, 0]) => Self::Release(key(number)?),
            (0x9, &[number, velocity]) => {
                Self::Press(key(number)?, Velocity::new(f32::from(velocity) / 127.0).ok()?)
            }
            (0xb, &[control, value]) => Self::Control(control, value),
            _ => return None,
        })
    }
}

/// The channel of a status byte, from 1.
pub(crate) fn channel_of(status: u8) -> u8 {
    (status & 0x0f) + 1
}

/// Notes by key, oldest first.
type Sounding<K, Note> = BTreeMap<K, VecDeque<Note>>;

/// A `Note` is whatever the caller needs to end one: its index in a file, or a live key.
pub(crate) struct Channel<Note> {
    pedal: bool,
    /// By key and track. No entry is empty.
    down: Sounding<(Key, usize), Note>,
    /// Let go, but held by the pedal.
    pedalled: Sounding<Key, Note>,
}

impl<Note> Default for Channel<Note> {
    fn default() -> Self {
        Self { pedal: false, down: Sounding::new(), pedalled: Sounding::new() }
    }
}

impl<Note> Channel<Note> {
    /// Returns the notes that the message ends. A press calls `start` for the note to hold, if any.
    pub fn receive(
        &mut self,
        message: ChannelMessage,
        track: usize,
        start: impl FnOnce(Key, Velocity) -> Option<Note>,
    ) -> Vec<Note> {
        let mut ended = vec![];
        match message {
            ChannelMessage::Press(key, velocity) => {
                ended.extend(self.pedalled.remove(&key).into_iter().flatten());
                if let Some(note) = start(key, velocity) {
                    self.down.entry((key, track)).or_default().push_back(note);
                }
            }
            ChannelMessage::Release(key) => {
                let oldest = self.lift(key, track);
                self.pedalled.entry(key).or_default().extend(oldest);
            }
            ChannelMessage::Control(PEDAL, value) => self.pedal = value >= 64,
            ChannelMessage::Control(RESET_CONTROLLERS, _) => self.pedal = false,
            ChannelMessage::Control(ALL_SOUND_OFF, _) => ended.extend(self.end_all()),
            ChannelMessage::Control(ALL_NOTES_OFF.., _) => {
                for ((key, _), presses) in std::mem::take(&mut self.down) {
                    self.pedalled.entry(key).or_default().extend(presses);
                }
            }
            ChannelMessage::Control(..) => {}
        }
        if !self.pedal {
            ended.extend(take_all(&mut self.pedalled));
        }
        ended
    }

    /// The oldest press of a key in this track or, if it has none, in another.
    fn lift(&mut self, key: Key, track: usize) -> Option<Note> {
        let own = self.down.get_key_value(&(key, track));
        let (&place, _) = own.or_else(|| self.down.range((key, 0)..=(key, usize::MAX)).next())?;
        let mut presses = self.down.remove(&place)?;
        let oldest = presses.pop_front();
        self.down.extend((!presses.is_empty()).then_some((place, presses)));
        oldest
    }

    /// Returns every note that still sounds.
    pub fn end_all(&mut self) -> impl Iterator<Item = Note> + use<Note> {
        take_all(&mut self.down).chain(take_all(&mut self.pedalled))
    }
}

fn take_all<K, Note>(
    sounding: &mut Sounding<K, Note>,
) -> impl Iterator<Item = Note> + use<K, Note> {
    std::mem::take(sounding).into_values().flatten()
}
