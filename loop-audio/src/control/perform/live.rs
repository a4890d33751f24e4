//! The player's notes and pedals.

use loop_core::{Command, InstrumentId, Key, LiveNote, NoteId, Velocity, When};
use note_library::parse_key;

use super::{Control, Messages, Stamp};
use crate::{Action, Error, NoteRef, link::Message};

impl Control {
    /// Handles the player's notes and pedals, and says on which instrument.
    pub(super) fn play_live(
        &mut self,
        action: &Action,
        out: &mut Messages,
    ) -> Result<Option<InstrumentId>, Error> {
        use Action::*;
        let (Strike(name, ..)
        | Press(name, ..)
        | Release(name, _)
        | ReleaseNth(name, ..)
        | ReleaseAll(name)
        | Pedal(name, _)) = action
        else {
            return Ok(None);
        };
        let instrument = self.rack.find(name)?;
        match *action {
            Strike(_, ref note, velocity) => self.start(instrument, note, velocity, false, out)?,
            Press(_, ref note, velocity) => self.start(instrument, note, velocity, true, out)?,
            Release(_, ref note) => self.release(instrument, note, 0, out)?,
            ReleaseNth(_, ref note, older) => self.release(instrument, note, older, out)?,
            ReleaseAll(_) => {
                let releases = self.rack.release_all(instrument).map(Command::Release);
                out.extend(releases.map(Message::Command));
                self.set_pedal(instrument, false, out)?;
            }
            Pedal(_, down) => self.set_pedal(instrument, down, out)?,
            _ => {}
        }
        Ok(Some(instrument))
    }

    /// Ends one press of a key, if it is still down.
    pub(in crate::control) fn release_press(
        &mut self,
        instrument: InstrumentId,
        key: Key,
        note: NoteId,
        stamp: Stamp,
    ) {
        let name = self.rack.slot(instrument).name.clone();
        let action = match self.rack.older_presses(instrument, key, note) {
            None => return,
            Some(0) => Action::Release(name, key.into()),
            Some(older) => Action::ReleaseNth(name, key.into(), older),
        };
        // The key is down, and releases always get through.
        let _ = self.perform(action, When::Now, stamp);
    }

    fn start(
        &mut self,
        instrument: InstrumentId,
        note: &NoteRef,
        velocity: Velocity,
        sustained: bool,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let key = self.rack.slot(instrument).preset.key(note)?;
        self.outbox.check_room(1)?;
        let id = if sustained { self.rack.press(instrument, key)? } else { self.rack.next_note() };
        let note = LiveNote { id, instrument, key, velocity, sustained };
        out.push(Message::Command(Command::Start(note)));
        Ok(())
    }

    fn release(
        &mut self,
        instrument: InstrumentId,
        note: &NoteRef,
        older: usize,
        out: &mut Messages,
    ) -> Result<(), Error> {
        let key = self.key_to_release(instrument, note)?;
        let released = self.rack.release(instrument, key, older);
        out.extend(released.map(|id| Message::Command(Command::Release(id))));
        Ok(())
    }

    /// A lift, like a release, has room reserved.
    fn set_pedal(
        &mut self,
        instrument: InstrumentId,
        down: bool,
        out: &mut Messages,
    ) -> Result<(), Error> {
        if down {
            self.outbox.check_room(1)?;
        }
        if std::mem::replace(&mut self.rack.slot_mut(instrument).pedal, down) != down {
            out.push(Message::Command(Command::Pedal(instrument, down)));
        }
        Ok(())
    }

    /// The preset may have been replaced by one without the key since it was pressed.
    fn key_to_release(&self, instrument: InstrumentId, note: &NoteRef) -> Result<Key, Error> {
        match note {
            NoteRef::Key(key) => Ok(*key),
            NoteRef::Name(name) => {
                let own = self.rack.slot(instrument).preset.key(note);
                Ok(own.or_else(|unknown| parse_key(name).ok_or(unknown))?)
            }
        }
    }
}
