//! The player's notes and pedals.

use std::sync::Arc;

use loop_core::{Command, Key, LiveNote, NoteId, Velocity, When};
use note_library::parse_key;

use super::{Control, Messages, Stamp};
use crate::{Action, Error, NoteRef, control::rack::is_pitched, link::Message};

impl Action {
    /// The instrument, if this is one of the player's notes or pedals.
    pub(super) fn live_instrument(&self) -> Option<&Arc<str>> {
        use Action::*;
        match self {
            Strike(name, ..) | Press(name, ..) | Release(name, _) | ReleaseNth(name, ..) => {
                Some(name)
            }
            ReleaseAll(name) | Pedal(name, _) => Some(name),
            _ => None,
        }
    }
}

impl Control {
    /// Handles the player's notes and pedals, and says whether this was such an action.
    pub(super) fn play_live(&mut self, action: &Action, out: &mut Messages) -> Result<bool, Error> {
        use Action::*;
        match action {
            Strike(name, note, velocity) => self.start(name, note, *velocity, false, out)?,
            Press(name, note, velocity) => self.start(name, note, *velocity, true, out)?,
            Release(name, note) => self.release(name, note, 0, out)?,
            ReleaseNth(name, note, older) => self.release(name, note, *older, out)?,
            ReleaseAll(name) => self.release_all(name, out)?,
            Pedal(name, true) => self.press_pedal(name, out)?,
            Pedal(name, false) => self.move_pedal(name, false, out)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Ends one press of a key, if it is still down.
    pub(in crate::control) fn release_press(&mut self, note: NoteId, stamp: Stamp) {
        let action = match self.rack.keys.find(note) {
            None => return,
            Some((name, key, 0)) => Action::Release(name, key.into()),
            Some((name, key, older)) => Action::ReleaseNth(name, key.into(), older),
        };
        // The key is down, and releases always get through.
        let _ = self.perform(action, When::Now, stamp);
    }

    pub(super) fn release_all(&mut self, name: &str, out: &mut Messages) -> Result<(), Error> {
        out.extend(self.rack.keys.release_all(name).map(Command::Release).map(Message::Command));
        self.move_pedal(name, false, out)
    }

    /// The key of a note on an instrument. A pitch or a General MIDI drum has its key even if the
    /// preset lacks it, since the name may have been given while another preset was there.
    pub(super) fn key_on(&self, name: &str, note: &NoteRef) -> Result<Key, Error> {
        let (_, preset) = self.rack.present_sound(name)?;
        match note {
            NoteRef::Key(key) => Ok(*key),
            NoteRef::Name(text) => Ok(preset.key(note).or_else(|it| parse_key(text).ok_or(it))?),
        }
    }

    fn start(
        &mut self,
        name: &Arc<str>,
        note: &NoteRef,
        velocity: Velocity,
        sustained: bool,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let (instrument, preset) = self.rack.present_sound(name)?;
        let (key, pitched) = (preset.key(note)?, is_pitched(preset));
        // The pedal may have gone down before the player picked this sound.
        let lacks_pedal = self.rack.find(name)?.pedal && !self.rack.sound(instrument).pedal;
        self.outbox.check_room(1 + usize::from(lacks_pedal))?;
        let keys = &mut self.rack.keys;
        let id = if sustained { keys.press(name, note, key)? } else { keys.next_note() };
        if lacks_pedal {
            self.rack.sound_mut(instrument).pedal = true;
            out.push(Message::Command(Command::Pedal(instrument, true)));
        }
        let note = LiveNote { id, instrument, key, velocity, sustained, pitched };
        out.push(Message::Command(Command::Start(note)));
        Ok(())
    }

    fn release(
        &mut self,
        name: &str,
        note: &NoteRef,
        older: usize,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let pressed = self.rack.keys.key_pressed_as(name, note);
        let key = pressed.map_or_else(|| self.key_on(name, note), Ok)?;
        let released = self.rack.keys.release(name, key, older);
        out.extend(released.map(|id| Message::Command(Command::Release(id))));
        Ok(())
    }

    /// The pedal goes down on every sound of the instrument, since a key may be down on any.
    fn press_pedal(&mut self, name: &str, out: &mut Messages) -> Result<(), Error> {
        self.outbox.check_room(self.rack.sounds_of(name).iter().count())?;
        self.move_pedal(name, true, out)
    }

    /// A lift, like a release, has room reserved.
    fn move_pedal(&mut self, name: &str, down: bool, out: &mut Messages) -> Result<(), Error> {
        self.rack.find_mut(name)?.pedal = down;
        for id in self.rack.sounds_of(name).iter() {
            if std::mem::replace(&mut self.rack.sound_mut(id).pedal, down) != down {
                out.push(Message::Command(Command::Pedal(id, down)));
            }
        }
        Ok(())
    }
}
