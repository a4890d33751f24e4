//! A preset file as it is written. `docs/presets.md` explains each field.
//!
//! Lists hold raw values so that every entry keeps its place in the file.

use std::{collections::BTreeMap, fmt};

use loop_core::Key;
use ron::value::RawValue;
use serde::{
    Deserialize, Deserializer,
    de::{Error, IgnoredAny, Unexpected, Visitor},
};

use super::settings::{Settings, with_settings};
use crate::parse_key;

/// The newest version of the format.
pub(super) const VERSION: u32 = 1;

with_settings! {
    #[serde(rename = "Preset")]
    struct PresetEntry<'a> {
        #[serde(rename = "version")]
        _version: IgnoredAny,
        pub name: Option<String>,
        pub author: Option<String>,
        pub licence: Option<String>,
        pub description: Option<String>,
        #[serde(borrow)]
        pub range: Option<&'a RawValue>,
        #[serde(default, borrow)]
        pub notes: Vec<&'a RawValue>,
        #[serde(default, borrow)]
        pub sounds: Vec<&'a RawValue>,
        #[serde(default, borrow)]
        pub recipes: BTreeMap<String, &'a RawValue>,
    }
}

/// The fields that say what an entry plays.
pub(super) struct Plays<'a> {
    pub file: Option<&'a str>,
    pub files: &'a [String],
    pub recipe: Option<&'a str>,
}

/// Declares an entry that has settings and plays something.
macro_rules! playing {
    ($(#[$meta:meta])* struct $name:ident $(<$life:lifetime>)? { $($fields:tt)* }) => {
        with_settings! {
            $(#[$meta])*
            struct $name $(<$life>)? {
                $($fields)*
                file: Option<String>,
                #[serde(default)]
                files: Vec<String>,
                recipe: Option<String>,
            }
        }

        impl $(<$life>)? $name $(<$life>)? {
            pub fn plays(&self) -> Plays<'_> {
                Plays {
                    file: self.file.as_deref(),
                    files: &self.files,
                    recipe: self.recipe.as_deref(),
                }
            }
        }
    };
}

playing! {
    #[serde(rename = "Note")]
    struct NoteEntry<'a> {
        pub note: Option<WrittenKey>,
        pub octave: Option<i32>,
        pub index: Option<i32>,
        pub name: Option<String>,
        #[serde(default, borrow)]
        pub layers: Vec<&'a RawValue>,
    }
}

playing! {
    #[serde(rename = "Sound")]
    struct SoundEntry<'a> {
        pub name: String,
        pub key: Option<WrittenKey>,
        #[serde(default)]
        pub keys: Vec<WrittenKey>,
        pub choke_group: Option<String>,
        pub chokes: Option<String>,
        #[serde(default, borrow)]
        pub layers: Vec<&'a RawValue>,
    }
}

playing! {
    #[serde(rename = "Layer")]
    struct LayerEntry {
        pub up_to: Option<u8>,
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
        let key = number.try_into().ok().and_then(|number| Key::new(number).ok());
        key.ok_or_else(|| E::invalid_value(Unexpected::Unsigned(number), &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Key, E> {
        parse_key(text).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}
