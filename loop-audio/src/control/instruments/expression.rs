//! The expressions that the player moves.

use loop_core::{Command, Expression, InstrumentId, Subject};

use super::{InstrumentTable, NamedInstrument};
use crate::{Error, action::NoteRef, control::audio_link::AudioLink, link::Message};

impl NamedInstrument {
    pub fn expression(&self, expression: Expression) -> Option<f32> {
        self.expressions.get(&expression).copied()
    }
}

impl InstrumentTable {
    /// Moves an expression on every sound of the instrument, because a key may be down on any.
    pub fn express(
        &mut self,
        name: &str,
        expression: Expression,
        value: Option<f32>,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        expression.check(value)?;
        let sounds = self.sounds_of(name);
        let instrument = self.find_mut(name)?;
        if instrument.expression(expression) != value {
            link.check_room_for_expression(sounds.iter().count())?;
            match value {
                Some(value) => instrument.expressions.insert(expression, value),
                None => instrument.expressions.remove(&expression),
            };
            link.extend(
                sounds.iter().map(|id| message(Subject::Instrument(id, None), expression, value)),
            );
        }
        Ok(())
    }

    /// Moves an expression of one press of a key. This does nothing if that press is not down.
    pub fn express_note(
        &mut self,
        (name, note, older): (&str, &NoteRef, usize),
        expression: Expression,
        value: Option<f32>,
        link: &mut AudioLink,
    ) -> Result<(), Error> {
        expression.check_for_a_note(value)?;
        let Some(id) = self.keys.nth(name, self.pressed_key(name, note)?, older) else {
            return Ok(());
        };
        if let Some(own) = self.keys.value_mut(id, expression).filter(|own| **own != value) {
            link.check_room_for_expression(1)?;
            *own = value;
            link.push(message(Subject::Note(id), expression, value));
        }
        Ok(())
    }

    /// Sends a new sound the expressions that were moved before it was selected.
    pub(super) fn send_expressions(&mut self, id: InstrumentId, link: &mut AudioLink) {
        if !std::mem::replace(&mut self.sound_mut(id).has_expressions, true)
            && let Ok(instrument) = self.find(&self.sound(id).name)
        {
            let moved = instrument.expressions.iter();
            link.extend(
                moved.map(|(&it, &value)| message(Subject::Instrument(id, None), it, Some(value))),
            );
        }
    }
}

fn message(subject: Subject, expression: Expression, value: Option<f32>) -> Message {
    Message::Command(Command::Express(subject, expression, value))
}
