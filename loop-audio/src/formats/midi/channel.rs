//! Tracks a channel's keys and pedals, to decide when each note ends. Channels may share an
//! instrument, so each channel's state is kept here and not in the instrument.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use loop_core::{Key, Velocity};

use super::message::{
    ALL_NOTES_OFF, ALL_SOUND_OFF, ChannelMessage, PEDAL, RESET_CONTROLLERS, SOSTENUTO,
};

/// Notes by key, oldest first.
type Sounding<K, Note> = BTreeMap<K, VecDeque<Note>>;

/// The channel and the track that a message came by. An MPE zone's channels share their pedals, so
/// they are all tracked as the zone's first channel.
pub(crate) type Sender = (u8, usize);

/// The keys and the pedals of one channel. A `Note` is whatever the caller needs to end a note: its
/// index in a file, or the handle of a live key.
pub(crate) struct Channel<Note> {
    pedal: bool,
    /// The keys that were down when the sostenuto pedal went down, for as long as it stays there.
    sostenuto: Option<BTreeSet<Key>>,
    /// The notes whose keys are down. No entry is empty.
    down: Sounding<(Key, Sender), Note>,
    /// The notes whose keys have been released, but which a pedal still holds.
    pedalled: Sounding<Key, Note>,
}

impl<Note> Default for Channel<Note> {
    fn default() -> Self {
        Self { pedal: false, sostenuto: None, down: Sounding::new(), pedalled: Sounding::new() }
    }
}

impl<Note> Channel<Note> {
    /// Applies a message, and returns the notes that it ends. For a press, this calls `start`,
    /// which returns the note to hold, if any.
    pub fn receive(
        &mut self,
        message: ChannelMessage,
        sender: Sender,
        start: impl FnOnce(Key, Velocity) -> Option<Note>,
    ) -> Vec<Note> {
        let mut ended = vec![];
        match message {
            ChannelMessage::Press(key, velocity) => {
                ended.extend(self.pedalled.remove(&key).into_iter().flatten());
                if let Some(note) = start(key, velocity) {
                    self.down.entry((key, sender)).or_default().push_back(note);
                }
            }
            ChannelMessage::Release(key) => {
                let oldest = self.take_oldest_press(key, sender);
                self.pedalled.entry(key).or_default().extend(oldest);
            }
            ChannelMessage::Control(PEDAL, value) => self.pedal = value >= 64,
            ChannelMessage::Control(SOSTENUTO, ..64) => self.sostenuto = None,
            ChannelMessage::Control(SOSTENUTO, _) => {
                self.sostenuto.get_or_insert_with(|| self.down.keys().map(|it| it.0).collect());
            }
            ChannelMessage::Control(RESET_CONTROLLERS, _) => {
                (self.pedal, self.sostenuto) = (false, None);
            }
            ChannelMessage::Control(ALL_SOUND_OFF, _) => ended.extend(self.end_all()),
            ChannelMessage::Control(ALL_NOTES_OFF.., _) => {
                for ((key, _), presses) in std::mem::take(&mut self.down) {
                    self.pedalled.entry(key).or_default().extend(presses);
                }
            }
            _ => {}
        }
        if !self.pedal {
            let is_held = |key: &Key| self.sostenuto.as_ref().is_some_and(|it| it.contains(key));
            ended.extend(self.pedalled.extract_if(.., |key, _| !is_held(key)).flat_map(|it| it.1));
        }
        ended
    }

    /// Returns the last press of each key that is down on a channel, or of `key` alone.
    pub fn presses(&self, channel: u8, key: Option<Key>) -> impl Iterator<Item = &Note> {
        let (lowest, highest) = (key.unwrap_or(Key::LOWEST), key.unwrap_or(Key::HIGHEST));
        let down = self.down.range((lowest, (channel, 0))..=(highest, (channel, usize::MAX)));
        down.filter(move |((_, sender), _)| sender.0 == channel).filter_map(|(_, it)| it.back())
    }

    /// Removes and returns the oldest press of a key in this track or, if the track has none, in
    /// another track.
    fn take_oldest_press(&mut self, key: Key, sender @ (channel, _): Sender) -> Option<Note> {
        let own = self.down.get_key_value(&(key, sender));
        let any_track = (key, (channel, 0))..=(key, (channel, usize::MAX));
        let (&place, _) = own.or_else(|| self.down.range(any_track).next())?;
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
