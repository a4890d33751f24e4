//! Tracks a channel's keys and sustain pedal, to decide when each note ends. Channels may share an
//! instrument, so each channel's state is kept here and not in the instrument.

use std::collections::{BTreeMap, VecDeque};

use loop_core::{Key, Velocity};

const PEDAL: u8 = 64;
const ALL_SOUND_OFF: u8 = 120;
pub(super) const RESET_CONTROLLERS: u8 = 121;
/// The higher controller numbers are mode changes, which also imply "all notes off".
const ALL_NOTES_OFF: u8 = 123;

#[derive(Clone, Copy)]
pub(crate) enum ChannelMessage {
    Press(Key, Velocity),
    Release(Key),
    Control(u8, u8),
}

impl ChannelMessage {
    /// Parses a message. Returns `None` if it is neither a note nor a controller, or is out of
    /// range.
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

/// Returns the channel of a status byte, numbered from 1.
pub(crate) fn channel_of(status: u8) -> u8 {
    (status & 0x0f) + 1
}

/// Notes by key, oldest first.
type Sounding<K, Note> = BTreeMap<K, VecDeque<Note>>;

/// The keys and the pedal of one channel. A `Note` is whatever the caller needs to end a note: its
/// index in a file, or the handle of a live key.
pub(crate) struct Channel<Note> {
    pedal: bool,
    /// The notes whose keys are down, by key and track. No entry is empty.
    down: Sounding<(Key, usize), Note>,
    /// The notes whose keys have been released, but which the pedal still holds.
    pedalled: Sounding<Key, Note>,
}

impl<Note> Default for Channel<Note> {
    fn default() -> Self {
        Self { pedal: false, down: Sounding::new(), pedalled: Sounding::new() }
    }
}

impl<Note> Channel<Note> {
    /// Applies a message, and returns the notes that it ends. For a press, this calls `start`,
    /// which returns the note to hold, if any.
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
                let oldest = self.take_oldest_press(key, track);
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

    /// Removes and returns the oldest press of a key in this track or, if the track has none, in
    /// another track.
    fn take_oldest_press(&mut self, key: Key, track: usize) -> Option<Note> {
        let own = self.down.get_key_value(&(key, track));
        let (&place, _) = own.or_else(|| self.down.range((key, 0)..=(key, usize::MAX)).next())?;
        let mut presses = self.down.remove(&place)?;
        let oldest = presses.pop_front();
        self.down.extend((!presses.is_empty()).then_some((place, presses)));
        oldest
    }

    /// Removes and returns every note that still sounds.
    pub fn end_all(&mut self) -> impl Iterator<Item = Note> + use<Note> {
        take_all(&mut self.down).chain(take_all(&mut self.pedalled))
    }
}

fn take_all<K, Note>(
    sounding: &mut Sounding<K, Note>,
) -> impl Iterator<Item = Note> + use<K, Note> {
    std::mem::take(sounding).into_values().flatten()
}
