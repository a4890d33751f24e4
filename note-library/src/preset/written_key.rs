//! Reads keys, which a preset may write as names or as numbers.

use std::{fmt, ops::RangeInclusive};

use loop_core::Key;
use serde::{
    Deserialize, Deserializer,
    de::{Error, Unexpected, Visitor},
};

use super::fields::Fields;
use crate::{name::key_numbered, parse_key};

impl Fields<'_> {
    pub fn key(&self, name: &str) -> Option<Key> {
        self.get(name).map(|WrittenKey(key)| key)
    }

    /// Reads a range that is written as its lowest and its highest key.
    pub fn key_range(&self, name: &str) -> Option<RangeInclusive<Key>> {
        let (WrittenKey(lowest), WrittenKey(highest)) = self.get(name)?;
        if lowest > highest {
            self.report_at(name, "a range goes from its lowest note to its highest");
            return None;
        }
        Some(lowest..=highest)
    }
}

/// A key written as a name or a number.
#[derive(Clone, Copy)]
pub(super) struct WrittenKey(pub Key);

impl<'de> Deserialize<'de> for WrittenKey {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(KeyVisitor).map(Self)
    }
}

struct KeyVisitor;

impl Visitor<'_> for KeyVisitor {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name such as \"C#3\" or a MIDI number from 0 to 127")
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Key, E> {
        key_numbered(number).ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Key, E> {
        parse_key(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
