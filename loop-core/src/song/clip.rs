//! Audio in a recording.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    audio::Audio,
    transform::{Transform, Transformable, stretched},
};
use crate::{ClipNoteId, Error, time::Ticks};

/// A piece of audio at a place in a recording.
///
/// A take makes one clip. It makes more if it crosses the end of the cycle, or if the loop pauses or
/// changes its tempo meanwhile. No edit changes a clip's audio.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    /// The sound as it was recorded.
    pub audio: Audio,
    /// The part of the audio that is played, and when and how.
    pub placement: Placement,
}

/// The way in which a [`Clip`] plays its audio.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// The position in the recording at which the clip begins.
    pub at: Ticks,
    /// The time for which the clip plays.
    pub length: Ticks,
    /// The tempo at which the audio plays at its own speed. At any other it is stretched.
    pub tempo: f64,
    /// The seconds of the audio that lie before the part that is played.
    pub skip: f64,
    /// Whether that part plays backwards.
    pub reversed: bool,
    /// The semitones by which the clip is transposed, in addition to its recording.
    pub transpose: i8,
}

impl Clip {
    /// The seconds that a clip's audio runs on before and after the part that is played, so that
    /// its ends can be crossfaded.
    pub const MARGIN_SECONDS: f64 = 0.03;

    /// Refuses a time, a tempo or a transposition that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        self.placement.check()
    }
}

impl Placement {
    pub(crate) fn check(&self) -> Result<(), Error> {
        let Self { at, length, tempo, skip, transpose, .. } = *self;
        at.check("a clip's beat", Ticks::ZERO)?;
        length.check("a clip's length", Ticks(1))?;
        Error::check_range("a clip's tempo", tempo, 1e-12, 1e12)?;
        Error::check_range("the seconds that a clip skips", skip, 0.0, 1e6)?;
        Error::check_range("a clip's transposition", transpose, -96, 96)
    }

    /// Creates a placement that plays the audio forwards from its start, at its own pitch.
    pub fn new(at: Ticks, length: Ticks, tempo: f64) -> Self {
        Self { at, length, tempo, skip: 0.0, reversed: false, transpose: 0 }
    }

    /// Returns the position in the recording at which the clip ends.
    pub fn end(&self) -> Ticks {
        self.at + self.length
    }

    /// Returns the seconds of the audio that are played.
    pub fn seconds(&self) -> f64 {
        self.seconds_in(self.length)
    }

    /// Returns the second of the audio that plays at a position in the recording.
    pub fn second_at(&self, position: Ticks) -> f64 {
        self.skip
            + self.seconds_in(if self.reversed {
                self.end() - position
            } else {
                position - self.at
            })
    }

    /// Returns the part from `start` to `end` in the recording, if there is one.
    pub fn clipped(&self, start: Ticks, end: Ticks) -> Option<Self> {
        let (at, end) = (self.at.max(start), self.end().min(end));
        let skip = self.second_at(if self.reversed { end } else { at });
        (at < end).then_some(Self { at, length: end - at, skip, ..*self })
    }

    /// Moves the clip into a loop of `length`. A clip that crosses the loop's end is split there.
    pub(crate) fn wrapped(self, length: Ticks) -> (Self, Option<Self>) {
        let whole = Self { at: self.at.wrapped(length), ..self };
        let rest = whole.shifted(Ticks::ZERO - length).clipped(Ticks::ZERO, length);
        (whole.clipped(Ticks::ZERO, length).unwrap_or(whole), rest)
    }

    /// Raises each value of an outline to the clip's level there. The outline covers `length`, and
    /// `peak` measures frames of audio that has this `rate`.
    pub(crate) fn draw(
        &self,
        (outline, length): (&mut [f32], Ticks),
        rate: u32,
        peak: impl Fn(Range<i64>) -> f32,
    ) {
        let steps = outline.len() as f64;
        let first = (self.at.fraction_of(length) * steps) as usize;
        for (step, value) in outline.iter_mut().enumerate().skip(first) {
            let [start, end] = [step, step + 1].map(|it| length.scaled(it as f64 / steps));
            if start >= self.end() {
                break;
            }
            if let Some(part) = self.clipped(start, end) {
                let [first, last] = [part.skip, part.skip + part.seconds()]
                    .map(|it| (it * f64::from(rate)).round() as i64);
                *value = value.max(peak(first..last.max(first + 1)));
            }
        }
    }

    fn shifted(self, by: Ticks) -> Self {
        Self { at: self.at + by, ..self }
    }

    fn seconds_in(&self, ticks: Ticks) -> f64 {
        ticks.quarters() * 60.0 / self.tempo
    }
}

impl Transformable for Placement {
    /// Splits off the part past the end of a shortened loop, which is silent but must be kept.
    fn split_for(self, transform: Transform) -> (Self, Option<Self>) {
        let (Transform::Double(length)
        | Transform::Shift { length, .. }
        | Transform::Reverse(length)) = transform
        else {
            return (self, None);
        };
        match self.clipped(Ticks::ZERO, length) {
            Some(heard) => (heard, self.clipped(length, self.end())),
            None => (self, None),
        }
    }

    fn transformed(self, transform: Transform, _: &mut ClipNoteId) -> (Self, Option<Self>) {
        let heard = |length| self.clipped(Ticks::ZERO, length);
        let changed = match transform {
            Transform::Double(length) => Some(match heard(length) {
                Some(heard) => (heard, Some(heard.shifted(length))),
                None => (self.shifted(length), None),
            }),
            Transform::Shift { by, length } => {
                heard(length).map(|it| it.shifted(by).wrapped(length))
            }
            Transform::Reverse(length) => heard(length)
                .map(|it| (Self { at: length - it.end(), reversed: !it.reversed, ..it }, None)),
            Transform::Stretch(factor) => {
                let [at, end] = [self.at, self.end()].map(|it| stretched(it, factor));
                let length = (end - at).max(Ticks(1));
                Some((Self { at, length, tempo: self.tempo * factor, ..self }, None))
            }
            Transform::Transpose(by, _) => {
                let transpose = self.transpose.saturating_add(by.get()).clamp(-96, 96);
                Some((Self { transpose, ..self }, None))
            }
            _ => None,
        };
        changed.unwrap_or((self, None))
    }
}
