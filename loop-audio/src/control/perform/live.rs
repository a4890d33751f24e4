//! The player's notes and pedals.

use loop_core::{Command, InstrumentId, Key, LiveNote, NoteId, When};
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
        let mut send = |command| out.push(Message::Command(command));
        match *action {
            Strike(_, ref note, velocity) | Press(_, ref note, velocity) => {
                let key = self.rack.slot(instrument).preset.key(note)?;
                self.outbox.check_room(1)?;
                let sustained = matches!(action, Press(..));
                let id = if sustained {
                    self.rack.press(instrument, key)?
                } else {
                    self.rack.next_note()
                };
                send(Command::Start(LiveNote { id, instrument, key, velocity, sustained }));
            }
            Release(_, ref note) | ReleaseNth(_, ref note, _) => {
                let older = if let ReleaseNth(.., older) = action { *older } else { 0 };
                let key = self.key_to_release(instrument, note)?;
                self.rack.release(instrument, key, older).map(Command::Release).map(&mut send);
            }
            Pedal(_, true) => self.outbox.check_room(1)?,
            ReleaseAll(_) => {
                self.rack.release_all(instrument).map(Command::Release).for_each(&mut send)
            }
            _ => {}
        }
        if let Pedal(..) | ReleaseAll(_) = action {
            let down = matches!(action, Pedal(_, true));
            if std::mem::replace(&mut self.rack.slot_mut(instrument).pedal, down) != down {
                send(Command::Pedal(instrument, down));
            }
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
        let _ = self.perform(action, When::Now, stamp, vec![]);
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
