//! The things that a player moves while notes sound.

use serde::{Deserialize, Serialize};

use super::note::Key;
use crate::Error;

/// Something that a player moves while notes sound, such as the pitch wheel.
///
/// An expression with no value is at rest, and leaves the notes as their preset plays them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Expression {
    /// The bend in semitones, from -96 to 96.
    Pitch,
    /// The pressure on the keys, from 0 to 1.
    Pressure,
    /// The brightness, from 0 to 1. At 0.5 the sound is unchanged.
    Brightness,
    /// A linear gain, from 0 to 4.
    Gain,
    /// The controller with this number, from 0 to 1. At rest it has the song's setting.
    Controller(u8),
    /// A hand on the cymbal that has this key, from 0 to 1. From 0.5 up, it stops the cymbal.
    Grab(Key),
}

impl Expression {
    /// The expressions that a single note can have. An instrument can have these and the others.
    pub const OF_A_NOTE: [Self; 4] = [Self::Pitch, Self::Pressure, Self::Brightness, Self::Gain];

    /// Returns the expression's place in [`OF_A_NOTE`](Self::OF_A_NOTE), if a single note can have
    /// it.
    pub fn index_in_a_note(self) -> Option<usize> {
        Self::OF_A_NOTE.iter().position(|&it| it == self)
    }

    /// Returns the value that sounds the same as no value. A controller has none, because its
    /// resting value depends on the preset.
    pub fn neutral(self) -> Option<f32> {
        match self {
            Self::Pitch | Self::Pressure | Self::Grab(_) => Some(0.0),
            Self::Brightness => Some(0.5),
            Self::Gain => Some(1.0),
            Self::Controller(_) => None,
        }
    }

    /// Returns whether the expression has any effect on a kit, or else on a keyboard.
    pub fn suits(self, is_kit: bool) -> bool {
        is_kit || !matches!(self, Self::Grab(_))
    }

    /// Refuses a value that is out of range, and a controller's number above 127.
    pub fn check(self, value: Option<f32>) -> Result<(), Error> {
        let (what, min, max) = match self {
            Self::Pitch => ("a bend in semitones", -96.0, 96.0),
            Self::Pressure | Self::Grab(_) => ("pressure", 0.0, 1.0),
            Self::Brightness => ("brightness", 0.0, 1.0),
            Self::Gain => ("gain", 0.0, 4.0),
            Self::Controller(number) => {
                Error::check_range("a controller's number", number, 0, 127)?;
                ("a controller's value", 0.0, 1.0)
            }
        };
        value.map_or(Ok(()), |value| Error::check_range(what, value, min, max))
    }

    /// Works like [`check`](Self::check), and also refuses an expression that no single note has.
    pub fn check_for_a_note(self, value: Option<f32>) -> Result<(), Error> {
        if Self::OF_A_NOTE.contains(&self) { self.check(value) } else { Err(Error::NotOfANote) }
    }

    /// Returns the most by which a recorded curve may differ from what was played.
    pub(crate) fn tolerance(self) -> f32 {
        if self == Self::Pitch { 0.01 } else { 0.004 }
    }
}
