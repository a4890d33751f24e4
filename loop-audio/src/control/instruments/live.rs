//! The player's notes, key switches and pedals.

use std::sync::Arc;

use loop_core::{Arpeggio, Command, Due, Key, LiveNote, NoteCommand, Ticks, Velocity, When};
use note_library::parse_key;

use super::{InstrumentTable, is_pitched};
use crate::{Error, action::NoteRef, control::audio_link::AudioLink, link::Message};

/// The way in which a live note is played.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Articulation {
    Strike,
    /// The note is held until its key is released.
    Press,
    /// The note is held for this long.
    Hold(Ticks),
}

impl InstrumentTable {
    pub fn release_all(&mut self, name: &str, link: &mut AudioLink) -> Result<(), Error> {
        link.extend(self.keys.release_all(name).map(Command::Release).map(Message::Command));
        // This message has no room reserved, so a full queue leaves the schedule as it is.
        if link.replica.scheduled_notes() > 0 && link.check_room(1).is_ok() {
            link.push(Message::Command(Command::ClearSchedule(self.sounds_of(name))));
        }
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
        articulation: Articulation,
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
        let named = self.find(name)?;
        let is_playable = |&it: &Key| preset.has(it) && !preset.is_switch(it);
        let snapped = named
            .scale
            .filter(|_| pitched && !is_switch)
            .and_then(|it| it.keys_near(key).find(is_playable));
        let is_press = articulation == Articulation::Press;
        let arpeggio = named.arpeggio.filter(|_| is_press && !self.keys.is_scheduling);
        // The pedal and the expressions may have been moved before the player selected this sound.
        let lacks_pedal = named.pedal && !self.sound(instrument).pedal;
        link.check_room(1 + usize::from(lacks_pedal) + named.expressions.len())?;
        let keys = &mut self.keys;
        let id = if is_press { keys.press(name, note, key)? } else { keys.next_note() };
        if lacks_pedal {
            self.sound_mut(instrument).pedal = true;
            link.push(Message::Command(Command::Pedal(instrument, true)));
        }
        self.send_expressions(instrument, link);
        let switch = is_switch.then_some(key).or(self.sound(instrument).switch);
        self.sound_mut(instrument).switch = switch;
        let (key, sustained) = (snapped.unwrap_or(key), articulation != Articulation::Strike);
        let note = LiveNote { id, instrument, key, switch, velocity, sustained, pitched };
        link.push(Message::Command(match (articulation, arpeggio) {
            (Articulation::Hold(length), _) => {
                Command::Schedule(Due::Next(When::Now), NoteCommand::Start(note, Some(length)))
            }
            (_, Some(arpeggio)) => Command::Arpeggiate(note, arpeggio),
            (_, None) => Command::Start(note),
        }));
        Ok(())
    }

    pub fn release(
        &mut self,
        name: &str,
        note: &NoteRef,
        older: usize,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let key = self.pressed_key(name, note)?;
        let released = self.keys.release(name, key, older);
        link.extend(released.map(|id| Message::Command(Command::Release(id))));
        Ok(())
    }

    /// Returns the key that is down for a note, or else the key that the note would press now.
    pub(super) fn pressed_key(&self, name: &str, note: &NoteRef) -> Result<Key, Error> {
        self.keys.key_pressed_as(name, note).map_or_else(|| self.key_on(name, note), Ok)
    }

    /// Sets the arpeggio for the next keys, and for those that are down under the last one.
    pub fn set_arpeggio(
        &mut self,
        name: &str,
        arpeggio: Option<Arpeggio>,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        let sounds = self.sounds_of(name);
        if let Some(arpeggio) = arpeggio {
            arpeggio.check()?;
            link.check_room(sounds.iter().count())?;
            link.extend(
                sounds.iter().map(|id| Message::Command(Command::SetArpeggio(id, arpeggio))),
            );
        }
        self.find_mut(name)?.arpeggio = arpeggio;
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
