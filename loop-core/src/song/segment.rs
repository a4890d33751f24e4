//! The straight pieces that curves are made of.

use serde::{Deserialize, Serialize};

use super::{
    expression::Expression,
    lane::{LaneId, Role},
};
use crate::{Error, InstrumentId, Random, time::Ticks};

/// Links a note to its own curves. The repeats that doubling makes share one link.
///
/// A link is a hash, so that the machine and the file reader can each make links without asking
/// which are in use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct CurveLink(u64);

impl CurveLink {
    /// Returns a link that differs from all those made from other numbers.
    pub fn new(first: u64, second: u64) -> Self {
        Self(Random::hash(Random::hash(first) ^ second))
    }

    /// Returns another link, for a note that joins notes that were linked elsewhere. Each merge
    /// needs its own `salt`, because opened recordings all start with the same links.
    pub fn renewed(self, salt: u64) -> Self {
        Self::new(self.0, salt)
    }
}

/// The notes that a curve moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Scope {
    /// The notes in one lane of this instrument. Times count from the start of the recording.
    Lane(InstrumentId, LaneId, Role),
    /// The notes that have this link. Times count from the start of the note.
    Note(CurveLink),
}

/// A straight line through time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Line {
    pub start: Ticks,
    /// A line that ends where it starts is a jump.
    pub end: Ticks,
    /// The first and the last value, or `None` if the expression is at rest.
    pub values: Option<[f32; 2]>,
}

impl Line {
    pub fn jump(at: Ticks, value: Option<f32>) -> Self {
        Self { start: at, end: at, values: value.map(|value| [value; 2]) }
    }

    pub fn last_value(&self) -> Option<f32> {
        self.values.map(|[_, last]| last)
    }

    /// Returns the value at a time. Outside the line, that is the value at its nearer end.
    pub fn value_at(&self, at: Ticks) -> Option<f32> {
        let [first, last] = self.values?;
        if at >= self.end {
            return Some(last);
        }
        let share = (at - self.start).fraction_of(self.end - self.start).max(0.0);
        Some(first + (last - first) * share as f32)
    }

    /// Returns the part of the line from `start` to just before `end`, if there is one.
    pub fn clipped(&self, start: Ticks, end: Ticks) -> Option<Self> {
        let is_inside = self.start < end && (self.end > start || self.start == start);
        let (start, end) = (self.start.max(start), self.end.min(end));
        let values = self.value_at(start).zip(self.value_at(end)).map(Into::into);
        is_inside.then_some(Self { start, end, values })
    }

    pub fn shifted(self, by: Ticks) -> Self {
        Self { start: self.start + by, end: self.end + by, ..self }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { start: self.start.scaled(factor), end: self.end.scaled(factor), ..self }
    }

    /// Returns the line as it is when the time from 0 to `length` runs backwards.
    pub fn mirrored(self, length: Ticks) -> Self {
        let values = self.values.map(|[first, last]| [last, first]);
        Self { start: length - self.end, end: length - self.start, values }
    }

    /// Moves the line into a loop of `length`. A line that crosses the loop's end is split there.
    pub fn wrapped(self, length: Ticks) -> (Self, Option<Self>) {
        let line = self.shifted(self.start.wrapped(length) - self.start);
        let rest = line.shifted(Ticks::ZERO - length).clipped(Ticks::ZERO, length);
        (line.clipped(Ticks::ZERO, length).unwrap_or(line), rest)
    }
}

/// One straight piece of a recording's curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    pub(crate) scope: Scope,
    pub(crate) expression: Expression,
    /// Each take's segments are a layer. Where layers overlap, the highest is heard.
    pub(crate) layer: u64,
    pub(crate) line: Line,
}

/// The strength of a segment's claim to give its curve's value at some time. The strongest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Claim {
    /// The segment ended at this time and holds its last value. Its layer breaks a tie.
    Holds(Ticks, u64),
    /// The segment, of this layer, is under way.
    Covers(u64),
}

impl Segment {
    /// Creates the mark of a seam. All marks share an expression and a layer, so that two on the
    /// same position are stored as one.
    pub(crate) fn seam(instrument: InstrumentId, lane: LaneId, at: Ticks) -> Self {
        let (scope, line) = (Scope::Lane(instrument, lane, Role::Seam), Line::jump(at, None));
        Self { scope, expression: Expression::Pitch, layer: 0, line }
    }

    /// Refuses a time, a value or a layer that no take or file could have given.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self { scope, expression, layer, line } = *self;
        line.start.check("the start of a curve", Ticks::ZERO)?;
        line.end.check("the end of a curve", line.start)?;
        Error::check_range("a curve's layer", layer as f64, 0.0, (1_u64 << 62) as f64)?;
        [0, 1].into_iter().try_for_each(|index| {
            let value = line.values.map(|it| it[index]);
            match scope {
                Scope::Note(_) => expression.check_for_a_note(value),
                Scope::Lane(..) => expression.check(value),
            }
        })
    }

    pub(crate) fn is_seam(&self) -> bool {
        matches!(self.scope, Scope::Lane(.., Role::Seam))
    }

    /// Returns the instrument, unless the segment belongs to a single note.
    pub(crate) fn instrument(&self) -> Option<InstrumentId> {
        if let Scope::Lane(id, ..) = self.scope { Some(id) } else { None }
    }

    /// Returns the segment's claim on a time, and the value that it gives.
    ///
    /// An instrument's curve repeats every `length`, so a segment that is still to come holds its
    /// last value from the pass before. A note's curve does not repeat.
    pub(crate) fn claim(&self, at: Ticks, length: Ticks) -> Option<(Claim, Option<f32>)> {
        let Self { layer, line, .. } = *self;
        if at < line.start {
            let repeats = self.instrument().is_some() && line.start < length;
            // Subtracting a tick lets a jump at time 0 win over a segment that ended with the pass.
            let ended = line.end.min(length) - length - Ticks(1);
            return repeats.then(|| (Claim::Holds(ended, layer), line.value_at(length)));
        }
        let claim =
            if at < line.end { Claim::Covers(layer) } else { Claim::Holds(line.end, layer) };
        Some((claim, line.value_at(at)))
    }
}
