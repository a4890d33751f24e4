//! One expression as the player moves it.
//!
//! A game sends a value on each of its frames. The sound glides to each new value over the time
//! since the one before, so a moving hand gives an unbroken line. The same glides are recorded.

use super::{command::Subject, thinning::OpenLine};
use crate::{
    song::{Expression, Line},
    time::{Bpm, Frames, Ticks},
};

/// The least and the most seconds that a glide takes.
const GLIDE_SECONDS: (f64, f64) = (0.002, 0.02);
/// A movement has ended if no new value follows for this long.
const PAUSE_SECONDS: f64 = 0.1;
/// A long, straight movement is recorded in pieces of this length, so that it reaches its take
/// before the loop comes round.
const LONGEST_PIECE_SECONDS: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Gesture {
    pub subject: Subject,
    pub expression: Expression,
    /// The frame on which the gesture's note began, if it moves a single note.
    pub note_start: Option<Frames>,
    /// The last glide, in the machine's time.
    sounding: Line,
    /// The value that was last signalled.
    signalled: Option<f32>,
    /// The last glide, in the time that the player heard.
    heard: Line,
    /// The line that is being recorded while the expression moves.
    open: Option<OpenLine>,
    /// The last line that was recorded.
    recorded: Line,
    tempo: Bpm,
}

/// A straight piece of a gesture, in the time that the player heard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub subject: Subject,
    pub expression: Expression,
    pub line: Line,
    /// The gesture's piece before this one.
    pub previous: Line,
}

impl Gesture {
    pub fn new(subject: Subject, expression: Expression, note_start: Option<Frames>) -> Self {
        let rest = Line::jump(Ticks(i64::MIN / 2), None);
        let (sounding, heard, recorded, tempo) = (rest, rest, rest, Bpm::default());
        Self {
            subject,
            expression,
            note_start,
            sounding,
            signalled: None,
            heard,
            open: None,
            recorded,
            tempo,
        }
    }

    /// Returns the value that the player last gave.
    pub fn target(&self) -> Option<f32> {
        self.heard.last_value()
    }

    /// Returns the tick at which the movement counts as ended, while there is one.
    pub fn deadline(&self) -> Option<Ticks> {
        self.open.map(|_| self.sounding.end + self.tempo.ticks_in(PAUSE_SECONDS))
    }

    /// Glides to a value. The machine is at `now`, and the player hears `heard`.
    pub fn glide(
        &mut self,
        value: Option<f32>,
        (now, heard, tempo): (Ticks, Ticks, Bpm),
        record: &mut impl FnMut(Piece),
    ) {
        let neutral = self.expression.neutral();
        let heard = heard.max(self.heard.start);
        let starts =
            [self.sounding.value_at(now), self.heard.value_at(heard)].map(|it| it.or(neutral));
        let ([Some(sounding), Some(from)], Some(to)) = (starts, value) else {
            return self.jump(value, now, heard, record);
        };
        let seconds = tempo.seconds_in(heard - self.heard.start);
        let length = tempo.ticks_in(seconds.clamp(GLIDE_SECONDS.0, GLIDE_SECONDS.1));
        self.draw_to(heard, record);
        self.open.get_or_insert(OpenLine::new(heard, from));
        self.sounding = Line { start: now, end: now + length, values: Some([sounding, to]) };
        self.heard = Line { start: heard, end: heard + length, values: Some([from, to]) };
        self.tempo = tempo;
    }

    /// Takes a value at once.
    pub fn jump(
        &mut self,
        value: Option<f32>,
        now: Ticks,
        heard: Ticks,
        record: &mut impl FnMut(Piece),
    ) {
        let heard = heard.max(self.heard.start).max(self.recorded.end);
        self.draw_to(heard.min(self.heard.end), record);
        self.close(record);
        (self.sounding, self.heard) = (Line::jump(now, value), Line::jump(heard, value));
        if self.recorded.last_value() != value {
            self.record(self.heard, record);
        }
    }

    /// Records the movement so far, with the whole of its last glide.
    pub fn flush(&mut self, record: &mut impl FnMut(Piece)) {
        self.draw_to(self.heard.end, record);
        self.close(record);
        // The next glide is recorded from the end of this one, so that the two cannot overlap.
        self.heard = Line::jump(self.heard.end, self.target());
    }

    /// Returns the value at `now`, if it has changed since the last call.
    pub fn take_change(&mut self, now: Ticks) -> Option<Option<f32>> {
        let value = self.sounding.value_at(now);
        (std::mem::replace(&mut self.signalled, value) != value).then_some(value)
    }

    /// Returns whether a movement is under way. Unlike [`is_gliding`](Self::is_gliding), this does
    /// not depend on what has been signalled, so a replica agrees with it.
    pub fn is_moving(&self, now: Ticks) -> bool {
        self.open.is_some() || now < self.sounding.end
    }

    /// Returns the last glide in the machine's time, if the player made it at `since` or later.
    pub fn glide_since(&self, since: Ticks) -> Option<Line> {
        (self.heard.end >= since).then_some(self.sounding)
    }

    /// Returns whether the sound has yet to reach the player's last value.
    pub fn is_gliding(&self) -> bool {
        self.signalled != self.sounding.last_value() || self.open.is_some()
    }

    /// Extends the open line along the last glide, and then along the value that it reached.
    fn draw_to(&mut self, end: Ticks, record: &mut impl FnMut(Piece)) {
        let (tolerance, longest) =
            (self.expression.tolerance(), self.tempo.ticks_in(LONGEST_PIECE_SECONDS));
        for at in [end.min(self.heard.end), end] {
            let point = self.heard.value_at(at).map(|value| (at, value));
            let open = self.open.as_mut().zip(point);
            if let Some(line) = open.and_then(|(open, point)| open.add(point, tolerance, longest)) {
                self.record(line, record);
            }
        }
    }

    fn close(&mut self, record: &mut impl FnMut(Piece)) {
        if let Some(line) = self.open.take().and_then(|open| open.line()) {
            self.record(line, record);
        }
    }

    fn record(&mut self, line: Line, record: &mut impl FnMut(Piece)) {
        let previous = std::mem::replace(&mut self.recorded, line);
        record(Piece { subject: self.subject, expression: self.expression, line, previous });
    }
}
