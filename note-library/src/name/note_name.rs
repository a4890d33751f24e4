use std::fmt;

use loop_core::Key;

use crate::problem::write_escaped;

/// Any way of naming a note. Functions take `impl Into<NoteName>`, so you can pass a plain string,
/// number or tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteName<'a> {
    /// `"C#3"`, `"Cs3"`, `"db3"`, `"49"` or `"snare"`, in any letter case.
    Text(&'a str),
    /// A MIDI number: `49`, or a [`Key`].
    Number(u8),
    /// An octave and an index from 0 to 11: `(3, 1)`.
    OctaveIndex(i32, u8),
    /// An octave and a name: `(3, "C#")`.
    OctaveName(i32, &'a str),
}

impl<'a> From<&'a str> for NoteName<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text)
    }
}

impl<'a> From<&'a String> for NoteName<'a> {
    fn from(text: &'a String) -> Self {
        Self::Text(text)
    }
}

// Implementing `From` for a second integer type would break type inference for integer literals.
impl From<u8> for NoteName<'_> {
    fn from(number: u8) -> Self {
        Self::Number(number)
    }
}

impl From<Key> for NoteName<'_> {
    fn from(key: Key) -> Self {
        Self::Number(key.get())
    }
}

impl From<(i32, u8)> for NoteName<'_> {
    fn from((octave, index): (i32, u8)) -> Self {
        Self::OctaveIndex(octave, index)
    }
}

impl<'a> From<(i32, &'a str)> for NoteName<'a> {
    fn from((octave, name): (i32, &'a str)) -> Self {
        Self::OctaveName(octave, name)
    }
}

impl fmt::Display for NoteName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Number(number) => write!(f, "{number}"),
            Self::OctaveIndex(octave, index) => write!(f, "at octave {octave}, index {index}"),
            Self::OctaveName(octave, name) => write!(f, "{name:?} in octave {octave}"),
        }
    }
}

/// The error for a note that a preset does not have. Its message gives the nearest names or the
/// preset's range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownNote(pub(crate) String);

impl fmt::Display for UnknownNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_escaped(f, &self.0)
    }
}

impl std::error::Error for UnknownNote {}
