//! Reads patterns. A pattern is one entry for a run of notes whose files are named alike.

use loop_core::Key;

use super::{fields::Fields, note::NAMING};
use crate::name::{octave, sharp_name};

pub(super) const RUN: &[&str] = &["from", "to", "step", "middle_c"];

const FLATS: [&str; 12] = ["C", "Db", "D", "Eb", "E", "F", "Gb", "G", "Ab", "A", "Bb", "B"];
const MIDDLE_C: u8 = 60;

/// The notes that a pattern covers.
pub(super) struct Run {
    from: Key,
    to: Key,
    step: u8,
    /// The note that the file names use for key 60.
    middle_c: u8,
}

/// One note of a run.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    pub key: Key,
    /// The note's octave, as the file names number it.
    octave: i32,
    /// The note's position in the run, from 1.
    number: i32,
}

impl Run {
    pub fn read(entry: &Fields<'_>) -> Option<Self> {
        let (from, to) = (entry.key("from"), entry.key("to"));
        let step = entry.get("step").unwrap_or(1);
        let middle_c = entry.key("middle_c").map_or(MIDDLE_C, Key::get);
        let faults = [
            (!entry.has("from") || !entry.has("to"), "a pattern needs `from` and `to`"),
            (from.zip(to).is_some_and(|(from, to)| from > to), "`from` is above `to`"),
            (step == 0, "`step` is at least 1"),
            (!middle_c.is_multiple_of(12), "`middle_c` is a C, such as \"C3\" or \"C5\""),
            (
                entry.has_any(NAMING),
                "an entry is one note or a pattern with `from` and `to`, not both",
            ),
        ];
        let faults = faults.iter().filter(|(found, _)| *found);
        let is_valid = faults.inspect(|(_, cause)| entry.report(cause)).count() == 0;
        is_valid.then_some(Self { from: from?, to: to?, step, middle_c })
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        let shift = (i32::from(self.middle_c) - i32::from(MIDDLE_C)) / 12;
        let keys = (self.from.get()..=self.to.get()).step_by(self.step.into());
        let keys = keys.flat_map(Key::new).zip(1..);
        keys.map(move |(key, number)| Slot { key, octave: octave(key) + shift, number })
    }
}

impl Slot {
    /// Returns the notes of a run from `from` up to the highest key.
    pub fn run(from: Key, step: u8, middle_c: Option<Key>) -> impl Iterator<Item = Self> {
        let to = super::all_keys().next_back().unwrap_or(from);
        Run { from, to, step, middle_c: middle_c.map_or(MIDDLE_C, Key::get) }.slots()
    }

    /// Returns the file name that a pattern gives this note.
    pub fn fill(&self, pattern: &str) -> Result<String, String> {
        let (mut name, mut rest) = (String::new(), pattern);
        while let Some((before, after)) = rest.split_once('{') {
            name += before;
            if let Some(after) = after.strip_prefix('{') {
                name.push('{');
                rest = after;
                continue;
            }
            let (inside, after) = after.split_once('}').ok_or("a `{` is not closed")?;
            name += &self.placeholder(inside).ok_or_else(|| {
                format!(
                    "unknown placeholder {{{inside}}}; there are {{name}}, {{name_s}} and \
                     {{name_b}}, which take `:lower`, and {{octave}}, {{index}}, {{midi}} and \
                     {{number}}, which take `:02` or `:03`"
                )
            })?;
            rest = after;
        }
        Ok(name + rest)
    }

    fn placeholder(&self, inside: &str) -> Option<String> {
        let inside = inside.to_lowercase();
        let (what, style) = inside.split_once(':').unwrap_or((&inside, ""));
        let index = self.key.get() % 12;
        let text = |name: String| match style {
            "" => Some(name),
            "lower" => Some(name.to_lowercase()),
            _ => None,
        };
        let digits = |value: i32| {
            let width = if style.is_empty() { 0 } else { style.parse::<u8>().ok()?.into() };
            Some(format!("{value:0width$}"))
        };
        match what {
            "name" => text(sharp_name(self.key).into()),
            "name_s" => text(sharp_name(self.key).replace('#', "s")),
            "name_b" => text(FLATS[usize::from(index)].into()),
            "octave" => digits(self.octave),
            "index" => digits(index.into()),
            "midi" => digits(self.key.get().into()),
            "number" => digits(self.number),
            _ => None,
        }
    }
}
