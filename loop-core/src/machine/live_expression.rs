//! The expressions that the player moves.

use super::{
    Machine,
    command::Subject,
    gesture::{Gesture, Piece},
    sink::{PlayedNote, Signal, SinkWriter},
};
use crate::{
    NoteId, limits,
    song::{Expression, InstrumentSet},
    time::{Moment, Ticks},
};

impl Machine {
    pub(super) fn express(
        &mut self,
        (subject, expression): (Subject, Expression),
        value: Option<f32>,
        heard: Moment,
        out: &mut SinkWriter,
    ) {
        let key = (subject, expression);
        // Other players may use only half of the room, so that they cannot crowd out this one.
        let room = limits::MOVED_EXPRESSIONS / if subject.is_remote() { 2 } else { 1 };
        let index = match self.gestures.binary_search_by_key(&key, |it| (it.subject, it.expression))
        {
            Ok(index) => index,
            Err(_) if self.gestures.len() >= room => return,
            Err(index) => {
                let note_start = match subject {
                    Subject::Note(id) => match self.sounding.find_held(id) {
                        Some(entry) => Some(entry.start),
                        None => return self.schedule.express(id, expression, value),
                    },
                    Subject::Instrument(..) => None,
                };
                self.gestures.insert(index, Gesture::new(subject, expression, note_start));
                index
            }
        };
        let (gesture, transport) = (&mut self.gestures[index], &self.transport);
        if gesture.target() == value {
            return;
        }
        // A value that comes with its note is the value that the note starts with.
        let is_immediate =
            gesture.note_start == Some(out.frame) || matches!(expression, Expression::Grab(_));
        let (now, heard) = (transport.cursor, transport.tick_at(heard));
        let record = &mut |piece| self.recorder.add_piece(piece, !transport.is_playing(), out);
        if is_immediate {
            gesture.jump(value, now, heard, record);
            self.signal_gestures(out);
        } else {
            gesture.glide(value, (now, heard, transport.tempo()), record);
        }
        if subject.is_remote() && value.is_none() {
            self.signal_gestures(out);
            self.gestures.remove(index);
        }
    }

    /// Ends an instrument's glides, so that a note starts with the values that were sent before it.
    pub(super) fn settle_gestures(
        &mut self,
        note: &PlayedNote,
        heard: Ticks,
        out: &mut SinkWriter,
    ) {
        let now = self.transport.cursor;
        let subject = Subject::Instrument(note.instrument, note.owner().map(|it| (it, note.group)));
        let is_own = |it: &Gesture| it.subject == subject && it.is_moving(now);
        self.with_gestures(is_own, out, |it, mut record| {
            it.jump(it.target(), now, heard, &mut record)
        });
        self.signal_gestures(out);
    }

    /// Records and forgets the gestures of a note whose key is going up.
    pub(super) fn end_gestures_of(&mut self, note: NoteId, out: &mut SinkWriter) {
        self.flush_gestures_if(|it| it.subject == Subject::Note(note), out);
        self.gestures.retain(|it| it.subject != Subject::Note(note));
    }

    /// Puts the expressions of these instruments at rest, without recording that.
    pub(super) fn forget_gestures(&mut self, instruments: InstrumentSet, out: &mut SinkWriter) {
        self.gestures.retain(|it| {
            let is_gone =
                matches!(it.subject, Subject::Instrument(id, _) if instruments.contains(id));
            if is_gone {
                out.signal(Signal::Express(it.subject, it.expression, None));
            }
            !is_gone
        });
    }

    /// Records every movement so far. Call this before a change to the tempo or to a take.
    pub(super) fn flush_gestures(&mut self, out: &mut SinkWriter) {
        self.flush_gestures_if(|it| it.deadline().is_some(), out);
    }

    /// Records the instruments' movements so far, if a note is held past the end of its take. Call
    /// this before a note ends, because that take accepts no movement afterwards.
    pub(super) fn flush_gestures_past_takes(&mut self, heard: Moment, out: &mut SinkWriter) {
        let is_open = |it: &Gesture| it.deadline().is_some() && it.note_start.is_none();
        if self.gestures.iter().any(is_open)
            && self.recorder.holds_note_past_take(self.transport.tick_at(heard))
        {
            self.flush_gestures_if(is_open, out);
        }
    }

    pub(super) fn flush_ended_gestures(&mut self, out: &mut SinkWriter) {
        let now = self.transport.cursor;
        self.flush_gestures_if(|it| it.deadline().is_some_and(|end| end <= now), out);
    }

    /// Signals each live expression whose value has changed.
    pub(super) fn signal_gestures(&mut self, out: &mut SinkWriter) {
        for gesture in &mut self.gestures {
            if let Some(value) = gesture.take_change(self.transport.cursor) {
                out.signal(Signal::Express(gesture.subject, gesture.expression, value));
            }
        }
    }

    fn flush_gestures_if(&mut self, chosen: impl Fn(&Gesture) -> bool, out: &mut SinkWriter) {
        self.with_gestures(chosen, out, |gesture, mut record| gesture.flush(&mut record));
    }

    /// Acts on the chosen gestures, and passes the pieces that they finish to the recorder.
    fn with_gestures(
        &mut self,
        chosen: impl Fn(&Gesture) -> bool,
        out: &mut SinkWriter,
        act: impl Fn(&mut Gesture, &mut dyn FnMut(Piece)),
    ) {
        let is_halted = !self.transport.is_playing();
        for gesture in self.gestures.iter_mut().filter(|it| chosen(it)) {
            act(gesture, &mut |piece| self.recorder.add_piece(piece, is_halted, out));
        }
    }
}
