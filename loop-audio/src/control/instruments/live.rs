//! The player's notes, key switches and pedals.

use std::sync::Arc;

use loop_core::{Command, Key, LiveNote, Velocity};
use note_library::parse_key;

use super::{InstrumentTable, is_pitched};
use crate::{Error, action::NoteRef, control::audio_link::AudioLink, link::Message};

impl InstrumentTable {
    pub fn release_all(&mut self, name: &str, link: &mut AudioLink) -> Result<(), Error> {
        link.extend(self.keys.release_all(name).map(Command::Release).map(Message::Command));
        self.set_pedal(name, false, link)
    }

    /// Returns the key of a note on an instrument. The name of a pitch or of a General MIDI drum
    /// resolves even if the preset lacks it, because the name may have been given while the
    /// instrument had another preset.
    pub fn key_on(&self, name: &str, note: &NoteRef) -> Result<Key, Error> {
        let (_, preset) = self.current_sound(name)?;
        match note {
            NoteRef::Key(key) => Ok(*key),
            NoteRef::Name(text) => Ok(preset.key(note).or_else(|it| parse_key(text).ok_or(it))?),
        }
    }

    pub fn start(
        &mut self,
        name: &Arc<str>,
        note: &NoteRef,
        velocity: Velocity,
        sustained: bool,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let (instrument, preset) = self.current_sound(name)?;
        let (key, pitched) = (preset.key(note)?, is_pitched(preset));
        let is_switch = preset.is_switch(key);
        if is_switch && !preset.has(key) {
            // The key gets an id but is not held, so its release does nothing.
            self.keys.next_note();
            self.sound_mut(instrument).switch = Some(key);
            return Ok(());
        }
        // The pedal may have been pressed before the player selected this sound.
        let lacks_pedal = self.find(name)?.pedal && !self.sound(instrument).pedal;
        link.check_room(1 + usize::from(lacks_pedal))?;
        let keys = &mut self.keys;
        let id = if sustained { keys.press(name, note, key)? } else { keys.next_note() };
        if lacks_pedal {
            self.sound_mut(instrument).pedal = true;
            link.push(Message::Command(Command::Pedal(instrument, true)));
        }
        let switch = is_switch.then_some(key).or(self.sound(instrument).switch);
        self.sound_mut(instrument).switch = switch;
        let note = LiveNote { id, instrument, key, switch, velocity, sustained, pitched };
        link.push(Message::Command(Command::Start(note)));
        Ok(())
    }

    pub fn release(
        &mut self,
        name: &str,
        note: &NoteRef,
        older: usize,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let pressed = self.keys.key_pressed_as(name, note);
        let key = pressed.map_or_else(|| self.key_on(name, note), Ok)?;
        let released = self.keys.release(name, key, older);
        link.extend(released.map(|id| Message::Command(Command::Release(id))));
        Ok(())
    }

    /// Sets the pedal on every sound of the instrument, because a key may be down on any of them.
    pub fn set_pedal(&mut self, name: &str, down: bool, link: &mut AudioLink) -> Result<(), Error> {
        // Lifting the pedal needs no check: like a release, it has room reserved in the queue.
        if down {
            link.check_room(self.sounds_of(name).iter().count())?;
        }
        self.find_mut(name)?.pedal = down;
        for id in self.sounds_of(name).iter() {
            if std::mem::replace(&mut self.sound_mut(id).pedal, down) != down {
                link.push(Message::Command(Command::Pedal(id, down)));
            }
        }
        Ok(())
    }
}
