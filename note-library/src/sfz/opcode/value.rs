//! Reads the value of an opcode.

use std::rc::Rc;

use super::{Kind, Opcode};
use crate::name::semitone;

/// The greatest size of a modulation's depth, in any unit.
const MAX_DEPTH: f64 = 1e7;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number, or a key before `note_offset` and `octave_offset` are added.
    Number(f64),
    Word(&'static str),
    Path(Rc<str>),
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

impl Opcode {
    /// Reads the start of `text` as this opcode's value, and also returns the text that follows it.
    /// A number that is out of range is clamped, because players do so and real files rely on it.
    pub fn read(self, text: &str) -> Result<(Value, &str), String> {
        let (word, after_word) =
            text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        let number = |least: f64, greatest: f64| {
            let (number, rest) = leading_number(text)?;
            Some((Value::Number(number.clamp(least, greatest)), rest))
        };
        let a_number = "expected a number";
        Ok(match self.spec().kind {
            Kind::Path => (Value::Path(text.trim_matches('"').into()), ""),
            _ if self.from.is_some() => number(-MAX_DEPTH, MAX_DEPTH).ok_or(a_number)?,
            Kind::Number { least, greatest, .. } => number(least, greatest).ok_or(a_number)?,
            Kind::Key if self.name == "pitch_keycenter" && word.eq_ignore_ascii_case("sample") => {
                (Value::Word("sample"), after_word)
            }
            Kind::Key => number(-1.0, 255.0)
                .or_else(|| Some((Value::Number(named_key(word)?.into()), after_word)))
                .ok_or("expected a MIDI number or a name such as c#4")?,
            Kind::Word(words) => {
                let known = words.iter().find(|known| known.eq_ignore_ascii_case(word));
                let expected = || format!("expected one of {}", words.join(", "));
                (Value::Word(known.ok_or_else(expected)?), after_word)
            }
        })
    }
}

/// Splits a number off the start of some text.
fn leading_number(text: &str) -> Option<(f64, &str)> {
    let length = text.find(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c));
    let digits = text[..length.unwrap_or(text.len())].trim_end_matches(['e', 'E']);
    Some((digits.parse().ok()?, &text[digits.len()..]))
}

fn named_key(word: &str) -> Option<i32> {
    let (name, octave) = word.split_at(word.find(|c: char| c == '-' || c.is_numeric())?);
    Some((i32::from(octave.parse::<i8>().ok()?) + 1) * 12 + semitone(name)?)
}
