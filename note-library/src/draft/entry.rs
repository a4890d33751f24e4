//! RON laid out as a person would: an entry to a line, unless it is too long.

use std::fmt::Display;

use loop_core::Key;

use crate::{RonFile, pitch_name};

const WIDTH: usize = 100;
const INDENT: &str = "    ";

/// The fields of a preset, a note, a sound, a zone or a layer.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Entry(Vec<(&'static str, Value)>);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// RON that is never broken over lines.
    Plain(String),
    List(Vec<Value>),
    Entry(Entry),
}

impl Entry {
    pub fn with(mut self, field: &'static str, value: impl Into<Value>) -> Self {
        self.0.push((field, value.into()));
        self
    }

    pub fn with_some(self, field: &'static str, value: Option<impl Into<Value>>) -> Self {
        value.into_iter().fold(self, |entry, value| entry.with(field, value))
    }

    /// Adds a lone value under the first name, or a list under the second.
    pub fn with_all(self, [one, many]: [&'static str; 2], values: Vec<impl Into<Value>>) -> Self {
        match <[_; 1]>::try_from(values) {
            Ok([value]) => self.with(one, value),
            Err(values) => self.with(many, values),
        }
    }

    /// Adds a lone layer's own fields, or a list of `layers`.
    pub fn with_layers(self, layers: Vec<Self>) -> Self {
        match <[_; 1]>::try_from(layers) {
            Ok([layer]) => self.join(layer),
            Err(layers) => self.with("layers", layers),
        }
    }

    pub fn join(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Takes out those of `fields` on which all the entries agree, to be said once above them.
    pub fn hoist(entries: &mut [Self], fields: &[&str]) -> Self {
        let mut shared = entries.first().cloned().unwrap_or_default().0;
        shared.retain(|field| {
            fields.contains(&field.0) && entries.iter().all(|entry| entry.0.contains(field))
        });
        entries.iter_mut().for_each(|entry| entry.0.retain(|field| !shared.contains(field)));
        Self(shared)
    }

    pub(super) fn to_document(&self) -> String {
        format!("(\n{})\n", lines(self.0.iter().map(|(name, value)| value.field(name, 1)), 1))
    }

    fn write(&self, depth: Option<usize>) -> String {
        let fields = self.0.iter().map(|(name, value)| format!("{name}: {}", value.write(depth)));
        format!("({})", fields.collect::<Vec<_>>().join(", "))
    }
}

impl Value {
    pub fn number(number: impl Display) -> Self {
        Self::Plain(number.to_string())
    }

    pub fn pair(first: impl Into<Self>, second: impl Into<Self>) -> Self {
        Self::Plain(format!("({}, {})", first.into().write(None), second.into().write(None)))
    }

    fn field(&self, name: &str, depth: usize) -> String {
        format!("{name}: {}", self.write(Some(depth)))
    }

    /// Lists are broken over lines if there is a depth to indent them from.
    fn write(&self, depth: Option<usize>) -> String {
        match (self, depth) {
            (Self::Plain(text), _) => text.clone(),
            (Self::Entry(entry), _) => entry.write(depth),
            (Self::List(items), None) => {
                let items: Vec<_> = items.iter().map(|item| item.write(None)).collect();
                format!("[{}]", items.join(", "))
            }
            (Self::List(_), Some(_)) if self.write(None).len() < WIDTH / 4 => self.write(None),
            (Self::List(items), Some(depth)) => {
                let items = items.iter().map(|item| {
                    let line = item.write(None);
                    let fits = (depth + 1) * INDENT.len() + line.len() < WIDTH;
                    if fits { line } else { item.write(Some(depth + 1)) }
                });
                format!("[\n{}{}]", lines(items, depth + 1), INDENT.repeat(depth))
            }
        }
    }
}

fn lines(items: impl Iterator<Item = String>, depth: usize) -> String {
    items.map(|item| format!("{}{item},\n", INDENT.repeat(depth))).collect()
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Plain(RonFile::quote(text))
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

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
