//! The edits that change all of a recording's notes, curves and clips by one rule.

use super::{
    instrument_set::InstrumentSet,
    lane::LaneId,
    mix::Semitones,
    note::{Note, NoteKind},
    segment::{Line, Scope, Segment},
    timing::Timing,
};
use crate::{ClipNoteId, InstrumentId, param::Unsaved, time::Ticks};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Transform {
    /// Repeats a recording of this length.
    Double(Ticks),
    /// Moves the notes of the first instrument to the second.
    Swap(InstrumentId, InstrumentId),
    /// Moves everything later, and round the end of a recording of this length.
    Shift { by: Ticks, length: Ticks },
    /// Mirrors a recording of this length.
    Reverse(Ticks),
    /// Multiplies every time and every length.
    Stretch(f64),
    /// Transposes the clips, and the notes of these instruments.
    Transpose(Semitones, InstrumentSet),
    /// Moves each note to where it sounds with this timing.
    Quantize(Timing),
    /// Gives the notes new links to their curves, and new ids to all lanes but the first.
    Relink(u64),
    /// Moves what is in each instrument's first lane to this lane.
    LeaveFirstLane(LaneId),
}

/// A note, a segment or the placement of a clip.
pub(crate) trait Transformable: Copy {
    /// Returns the result of a transform, and a second piece if it makes one. A second note is
    /// numbered from the counter `last_id`.
    fn transformed(self, transform: Transform, last_id: &mut ClipNoteId) -> (Self, Option<Self>);

    /// Splits off any part that a transform must treat separately. Call this before transforming.
    fn split_for(self, _: Transform) -> (Self, Option<Self>) {
        (self, None)
    }
}

impl Transformable for Note {
    fn transformed(self, transform: Transform, last_id: &mut ClipNoteId) -> (Self, Option<Self>) {
        let moved = |at| Self { at, played: Self::NEVER_PLAYED, ..self };
        let note = match transform {
            Transform::Double(length) if self.at < length => {
                return (self, Some(moved(self.at + length).numbered(last_id)));
            }
            // A note beyond the end is silent, and must stay so.
            Transform::Double(length) => moved(self.at + length),
            Transform::Shift { length, .. } | Transform::Reverse(length) if self.at >= length => {
                self
            }
            Transform::Shift { by, length } => moved((self.at + by).wrapped(length)),
            Transform::Reverse(length) => moved((length - self.end()).wrapped(length)),
            Transform::Stretch(factor) => {
                let length = self.kind.length().map(|it| it.scaled(factor).min(Ticks::LONGEST));
                let kind = length.map_or(self.kind, NoteKind::Sustained);
                Self { kind, ..moved(stretched(self.at, factor)) }
            }
            Transform::Swap(from, instrument) if self.instrument == from => {
                Self { instrument, ..self }
            }
            Transform::Transpose(by, pitched) if pitched.contains(self.instrument) => {
                Self { key: self.key.transposed_within_range(by.get()), ..self }
            }
            Transform::LeaveFirstLane(lane) if self.lane.0 == LaneId::FIRST => {
                Self { lane: Unsaved(lane), ..self }
            }
            Transform::Swap(..) | Transform::Transpose(..) | Transform::LeaveFirstLane(_) => self,
            Transform::Quantize(timing) => moved(timing.position_of(self.at).unwrap_or(self.at)),
            Transform::Relink(salt) => {
                let (link, lane) = (self.curves.0.renewed(salt), self.lane.0.renewed(salt));
                Self { curves: Unsaved(link), lane: Unsaved(lane), ..self }
            }
        };
        (note, None)
    }
}

impl Transformable for Segment {
    fn transformed(self, transform: Transform, _: &mut ClipNoteId) -> (Self, Option<Self>) {
        let with_scope = |scope| (Self { scope, ..self }, None);
        let (first, second) = match (self.scope, transform) {
            (Scope::Lane(id, lane, role), Transform::Swap(from, to)) if id == from => {
                return with_scope(Scope::Lane(to, lane, role));
            }
            (Scope::Lane(id, lane, role), Transform::Relink(salt)) => {
                return with_scope(Scope::Lane(id, lane.renewed(salt), role));
            }
            (Scope::Lane(id, LaneId::FIRST, role), Transform::LeaveFirstLane(lane)) => {
                return with_scope(Scope::Lane(id, lane, role));
            }
            (Scope::Note(link), Transform::Relink(salt)) => {
                return with_scope(Scope::Note(link.renewed(salt)));
            }
            (_, Transform::Stretch(factor)) => {
                let [start, end] = [self.line.start, self.line.end].map(|it| stretched(it, factor));
                (Line { start, end, ..self.line }, None)
            }
            // A note's curve counts from the note's start, so it moves with the note.
            (Scope::Note(_), _) => (self.line, None),
            (Scope::Lane(..), _) => moved(self.line, transform),
        };
        (Self { line: first, ..self }, second.map(|line| Self { line, ..self }))
    }
}

/// Multiplies a time. Rounding down keeps the last note within the recording, and rounding notes and
/// curves alike keeps a note on its seam.
pub(super) fn stretched(at: Ticks, factor: f64) -> Ticks {
    Ticks((at.0 as f64 * factor) as i64).min(Ticks::LONGEST)
}

/// Moves a line of an instrument's curve.
fn moved(line: Line, transform: Transform) -> (Line, Option<Line>) {
    let heard = |length| line.clipped(Ticks::ZERO, length);
    let moved = match transform {
        Transform::Double(length) => Some(match heard(length) {
            Some(heard) => (heard, Some(heard.shifted(length))),
            None => (line.shifted(length), None),
        }),
        Transform::Shift { by, length } => heard(length).map(|it| it.shifted(by).wrapped(length)),
        Transform::Reverse(length) => heard(length).map(|it| it.mirrored(length).wrapped(length)),
        _ => None,
    };
    moved.unwrap_or((line, None))
}
