//! Writes RON as a person would lay it out. Every song, script, preset and bank that Loopwood
//! writes goes through here.
//!
//! ```
//! use note_library::ron_writer::{Entry, Value};
//!
//! let sounds = vec![Entry::default().with("name", "kick").with("key", 36).into()];
//! let preset = Entry::default().with("version", 1).with("sounds", Value::Lines(sounds));
//! let expected = r#"(
//!     version: 1,
//!     sounds: [
//!         (name: "kick", key: 36),
//!     ],
//! )
//! "#;
//! assert_eq!(preset.to_document(), expected);
//! ```

use std::{
    collections::BTreeMap,
    fmt::{Debug, Display},
};

use loop_core::Key;
use ron::{Options, extensions::Extensions, ser::PrettyConfig};
use serde::Serialize;
use unicode_normalization::char::is_combining_mark;

use crate::pitch_name;

const WIDTH: usize = 100;
const INDENT: &str = "    ";

/// The fields of a RON struct, in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry(Vec<Field>);

#[derive(Clone, Debug, PartialEq)]
enum Field {
    Named(&'static str, Value),
    Comment(&'static str),
}

/// A RON value, together with its layout.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Finished RON, which is never broken over lines.
    Plain(String),
    /// A list that stays on one line if it is short, and otherwise has a line for each item.
    List(Vec<Value>),
    /// A list that always has a line for each item.
    Lines(Vec<Value>),
    /// A map with a line for each key.
    Map(Vec<(Value, Value)>),
    /// A struct whose fields follow each other on the line.
    Entry(Entry),
    /// A struct with a line for each field.
    Block(Entry),
    /// An enum's variant, with its fields.
    Variant(&'static str, Vec<Value>),
}

impl Entry {
    /// Adds a field.
    pub fn with(mut self, field: &'static str, value: impl Into<Value>) -> Self {
        self.0.push(Field::Named(field, value.into()));
        self
    }

    /// Adds a field if there is a value for it.
    pub fn with_some(self, field: &'static str, value: Option<impl Into<Value>>) -> Self {
        value.into_iter().fold(self, |entry, value| entry.with(field, value))
    }

    /// Adds a field unless its value is the `default` that a reader would assume.
    pub fn with_unless_default<T>(self, field: &'static str, value: &T, default: &T) -> Self
    where
        T: PartialEq + Serialize,
    {
        self.with_some(field, (value != default).then(|| Value::of(value)))
    }

    /// Adds a single value under the first field name, or a list under the second.
    pub fn with_all(self, [one, many]: [&'static str; 2], values: Vec<impl Into<Value>>) -> Self {
        match <[_; 1]>::try_from(values) {
            Ok([value]) => self.with(one, value),
            Err(values) => self.with(many, values),
        }
    }

    /// Adds a single layer's own fields, or a list of `layers`.
    pub fn with_layers(self, layers: Vec<Self>) -> Self {
        match <[_; 1]>::try_from(layers) {
            Ok([layer]) => self.join(layer),
            Err(layers) => self.with("layers", layers),
        }
    }

    /// Adds a line of comment. It is written only where each field has a line of its own.
    pub fn with_comment(mut self, comment: &'static str) -> Self {
        self.0.push(Field::Comment(comment));
        self
    }

    /// Adds all the fields of another entry.
    pub fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Removes the fields that `shared` has with the same values.
    pub fn without(mut self, shared: &Self) -> Self {
        self.0.retain(|field| !shared.0.contains(field));
        self
    }

    /// Returns the fields that have the same value in all the entries.
    pub fn shared(entries: &[Self]) -> Self {
        let mut shared = entries.first().cloned().unwrap_or_default();
        shared.0.retain(|field| entries.iter().all(|entry| entry.0.contains(field)));
        shared
    }

    /// Removes each of `fields` that has the same value in all the entries. Returns the removed
    /// fields, so that they can be written once above the entries.
    pub(crate) fn hoist(entries: &mut [Self], fields: &[&str]) -> Self {
        let mut shared = Self::shared(entries);
        shared.0.retain(|field| matches!(field, Field::Named(name, _) if fields.contains(name)));
        entries.iter_mut().for_each(|entry| *entry = std::mem::take(entry).without(&shared));
        shared
    }

    /// Like [`hoist`](Self::hoist), for fields whose innermost value wins. If every entry has such
    /// a field, a value that most of them have is hoisted, and the others keep theirs.
    pub(crate) fn hoist_commonest(entries: &mut [Self], fields: &[&str]) -> Self {
        let mut shared = Self::default();
        for field in entries.first().map_or(&[][..], |first| &first.0) {
            let &Field::Named(name, _) = field else { continue };
            let values: Option<Vec<_>> = entries.iter().map(|entry| entry.get(name)).collect();
            let Some(values) = values.filter(|_| fields.contains(&name)) else { continue };
            let mut counts = BTreeMap::new();
            values.into_iter().for_each(|it| counts.entry(it.one_line()).or_insert((0, it)).0 += 1);
            let commonest = counts.into_values().max_by_key(|(count, _)| *count);
            let commonest = commonest.filter(|(count, _)| 2 * count > entries.len());
            shared = shared.with_some(name, commonest.map(|(_, value)| value.clone()));
        }
        entries.iter_mut().for_each(|entry| *entry = std::mem::take(entry).without(&shared));
        shared
    }

    fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find_map(|field| match field {
            Field::Named(own, value) if *own == name => Some(value),
            _ => None,
        })
    }

    /// Returns the text of a whole file that holds these fields.
    pub fn to_document(self) -> String {
        let mut text = String::new();
        Value::Block(self).write(&mut text, Some(0));
        text + "\n"
    }
}

impl Value {
    /// Writes any value on one line, as [`RonFile`](crate::RonFile) reads it.
    ///
    /// # Panics
    ///
    /// Panics if the value's `Serialize` fails.
    pub fn of(value: &impl Serialize) -> Self {
        let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_NEWTYPES;
        let options = Options::default().with_default_extension(extensions);
        let text = options.to_string_pretty(value, PrettyConfig::new().depth_limit(0));
        Self::Plain(text.expect("the value serialises"))
    }

    /// Writes a number in its shortest form.
    pub fn number(number: impl Display) -> Self {
        Self::Plain(number.to_string())
    }

    /// Writes a float with a decimal point, and with every digit that it needs to read back
    /// exactly.
    pub fn float(number: impl Debug) -> Self {
        Self::Plain(format!("{number:?}"))
    }

    /// Writes two values in brackets.
    pub fn pair(first: impl Into<Self>, second: impl Into<Self>) -> Self {
        Self::tuple([first.into(), second.into()])
    }

    /// Writes values in brackets, on one line.
    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        Self::on_one_line(items, ["(", ")"])
    }

    /// Joins several items of a list, so that they share one of its [`Lines`](Self::Lines).
    pub fn row(items: impl IntoIterator<Item = Self>) -> Self {
        Self::on_one_line(items, ["", ""])
    }

    fn on_one_line(items: impl IntoIterator<Item = Self>, brackets: [&str; 2]) -> Self {
        let mut text = String::new();
        write_items(&mut text, brackets, items, None, |text, item, _| item.write(text, None));
        Self::Plain(text)
    }

    fn one_line(&self) -> String {
        let mut text = String::new();
        self.write(&mut text, None);
        text
    }

    pub(crate) fn one_line_length(&self) -> usize {
        self.one_line().len()
    }

    /// Appends the value to a line that is indented `depth` times. With no depth, the value stays
    /// on that line.
    fn write(&self, text: &mut String, depth: Option<usize>) {
        match self {
            Self::Plain(plain) => *text += plain,
            Self::List(items) => {
                let depth = depth.filter(|_| self.one_line_length() >= WIDTH / 4);
                write_items(text, ["[", "]"], items, depth, |text, item, depth| {
                    let is_long =
                        |depth: &usize| depth * INDENT.len() + item.one_line_length() >= WIDTH;
                    item.write(text, depth.filter(is_long));
                });
            }
            Self::Lines(items) => {
                write_items(text, ["[", "]"], items, depth, |text, item, depth| {
                    item.write(text, depth)
                });
            }
            Self::Map(pairs) => write_items(text, ["{", "}"], pairs, depth, |text, pair, depth| {
                pair.0.write(text, None);
                *text += ": ";
                pair.1.write(text, depth);
            }),
            Self::Entry(entry) => write_fields(text, entry, None, depth),
            Self::Block(entry) => write_fields(text, entry, depth, depth),
            Self::Variant(name, fields) => {
                *text += name;
                write_items(text, ["(", ")"], fields, None, |text, field, _| {
                    field.write(text, depth)
                });
            }
        }
    }
}

/// Appends a struct. With `break_at`, each field gets its own line. Otherwise the fields share a
/// line, and only the values inside them may break, at `depth`.
fn write_fields(text: &mut String, entry: &Entry, break_at: Option<usize>, depth: Option<usize>) {
    let mut comment = None;
    let fields = entry.0.iter().filter_map(|field| match *field {
        Field::Named(name, ref value) => Some((comment.take(), name, value)),
        Field::Comment(line) => comment.replace(line).and(None),
    });
    write_items(text, ["(", ")"], fields, break_at, |text, (comment, name, value), own_depth| {
        if let Some((comment, depth)) = comment.zip(own_depth) {
            *text += &format!("// {comment}");
            start_line(text, depth);
        }
        text.extend([name, ": "]);
        value.write(text, own_depth.or(depth));
    });
}

/// Appends items between brackets. If the brackets' line has a `depth`, each item goes on a line of
/// its own, and `write` is given that line's depth.
fn write_items<T>(
    text: &mut String,
    [open, close]: [&str; 2],
    items: impl IntoIterator<Item = T>,
    depth: Option<usize>,
    mut write: impl FnMut(&mut String, T, Option<usize>),
) {
    *text += open;
    for (index, item) in items.into_iter().enumerate() {
        match depth {
            Some(depth) => start_line(text, depth + 1),
            None if index > 0 => *text += ", ",
            None => {}
        }
        write(text, item, depth.map(|depth| depth + 1));
        text.extend(depth.map(|_| ','));
    }
    depth.into_iter().for_each(|depth| start_line(text, depth));
    *text += close;
}

fn start_line(text: &mut String, depth: usize) {
    text.push('\n');
    text.extend(std::iter::repeat_n(INDENT, depth));
}

/// Quotes text. Accents and apostrophes stay as they are, and quotes and control characters are
/// escaped.
impl From<&str> for Value {
    fn from(text: &str) -> Self {
        // Rust's escapes are also RON's.
        let written = text.chars().map(|c| match c == '\'' || is_combining_mark(c) {
            true => c.to_string(),
            false => c.escape_debug().to_string(),
        });
        Self::Plain(format!("\"{}\"", written.collect::<String>()))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

/// Writes a key as the name of its pitch.
impl From<Key> for Value {
    fn from(key: Key) -> Self {
        pitch_name(key).into()
    }
}

impl From<u8> for Value {
    fn from(number: u8) -> Self {
        Self::number(number)
    }
}

/// Rounds to four decimal places, which suits a measured value. For an exact one, use
/// [`Value::float`].
impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::number((number * 1e4).round() / 1e4)
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::Plain(truth.to_string())
    }
}

impl From<Entry> for Value {
    fn from(entry: Entry) -> Self {
        Self::Entry(entry)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
