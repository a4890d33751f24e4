//! Finds marks. A mark is a part of a file's name that might give its note, such as `C#3` or `060`.

use std::ops::Range;

use crate::name::semitone;

const NAMES: [&str; 6] =
    ["{name}", "{name_s}", "{name_b}", "{name:lower}", "{name_s:lower}", "{name_b:lower}"];
const NUMBERS: [&str; 6] =
    ["{midi}", "{midi:03}", "{midi:02}", "{number:03}", "{number:02}", "{number}"];

/// The way that a mark is written. The variants are ordered from the weakest evidence of a note to
/// the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    /// `060`, or a DAW's `001`.
    Number,
    /// `C#3`.
    Pitch,
    /// `3-1-C#`, with its two separators.
    Indexed(char, char),
}

#[derive(Clone, Debug)]
pub(super) struct Mark {
    pub form: Form,
    /// The mark's byte range in the name.
    pub span: Range<usize>,
    /// The number, or the note's key if C4 is 60.
    pub value: i32,
}

impl Mark {
    /// Returns the pattern placeholders that could produce this mark.
    pub fn spellings(&self) -> Vec<String> {
        match self.form {
            Form::Number => NUMBERS.map(String::from).into(),
            Form::Pitch => NAMES.map(|name| format!("{name}{{octave}}")).into(),
            Form::Indexed(a, b) => ["{index}", "{index:02}"]
                .iter()
                .flat_map(|index| NAMES.map(|name| format!("{{octave}}{a}{index}{b}{name}")))
                .collect(),
        }
    }
}

/// Returns every possible mark in a name, from left to right.
pub(super) fn marks(name: &str) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (start, first) in name.char_indices() {
        let (before, text) = name.split_at(start);
        let previous = before.chars().next_back().unwrap_or(' ');
        let starts_word =
            !previous.is_alphabetic() || previous.is_lowercase() && first.is_uppercase();
        let found = if first.is_ascii_digit() && !previous.is_ascii_digit() {
            let is_negative = before.ends_with("--") || before.ends_with("_-");
            indexed(text, is_negative).or_else(|| number(text))
        } else {
            pitch(text).filter(|_| starts_word)
        };
        marks.extend(found.map(|(form, value, rest)| {
            let sign = usize::from(matches!(form, Form::Indexed(..)) && value < 12);
            Mark { form, span: start.saturating_sub(sign)..name.len() - rest.len(), value }
        }));
    }
    marks.retain(|mark| name.is_char_boundary(mark.span.start));
    marks
}

/// A form, its value, and the text after it.
type Found<'a> = Option<(Form, i32, &'a str)>;

fn number(text: &str) -> Found<'_> {
    let (value, rest) = digits(text, 3)?;
    (value <= 127).then_some((Form::Number, value, rest))
}

fn pitch(text: &str) -> Found<'_> {
    let (semitone, rest) = note_name(text)?;
    let (octave, rest) = match digits(rest.strip_prefix('-').unwrap_or(rest), 1)? {
        (octave @ (1 | 2), after) if rest.starts_with('-') => (-octave, after),
        found => found,
    };
    Some((Form::Pitch, (octave + 1) * 12 + semitone, rest))
}

fn indexed(text: &str, is_negative: bool) -> Found<'_> {
    let (octave, rest) = digits(text, 1)?;
    let (first, rest) = separator(rest)?;
    let (index, rest) = digits(rest, 2)?;
    let (second, rest) = separator(rest)?;
    let (semitone, rest) = note_name(rest)?;
    let octave = if is_negative && octave == 1 { -1 } else { octave };
    (semitone == index && !rest.starts_with(char::is_alphanumeric)).then_some((
        Form::Indexed(first, second),
        (octave + 1) * 12 + index,
        rest,
    ))
}

/// Parses a note letter and its accidental. Returns the semitones above C, and the rest of the
/// text.
fn note_name(text: &str) -> Option<(i32, &str)> {
    let (letter, rest) = text.split_at_checked(1)?;
    let natural = semitone(letter)?;
    let signs = [("sharp", 1), ("flat", -1), ("#", 1), ("♯", 1), ("s", 1), ("b", -1), ("♭", -1)];
    let signed = signs.iter().find_map(|(sign, step)| {
        let (own, rest) = rest.split_at_checked(sign.len())?;
        own.eq_ignore_ascii_case(sign).then_some((natural + step, rest))
    });
    signed.or(Some((natural, rest)))
}

fn digits(text: &str, most: usize) -> Option<(i32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok().filter(|_| digits.len() <= most)?, rest))
}

fn separator(text: &str) -> Option<(char, &str)> {
    Some((text.chars().next()?, text.strip_prefix(['-', '_', ' '])?))
}
