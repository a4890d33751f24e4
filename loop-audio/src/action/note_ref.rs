use std::{fmt, sync::Arc};

use loop_core::Key;
use note_library::NoteName;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A note in an action or a file: a MIDI number, or a name such as `"C#3"` or `"snare"`.
#[derive(Clone, Debug, PartialEq)]
pub enum NoteRef {
    /// A MIDI key number.
    Key(Key),
    /// The name of a pitch or a drum.
    Name(Arc<str>),
}

impl From<Key> for NoteRef {
    fn from(key: Key) -> Self {
        Self::Key(key)
    }
}

/// A number above 127 is refused when the note is used, as a name that no preset has.
impl From<u8> for NoteRef {
    fn from(number: u8) -> Self {
        Key::new(number).map_or_else(|_| Self::Name(number.to_string().into()), Self::Key)
    }
}

impl From<&str> for NoteRef {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl<'a> From<&'a NoteRef> for NoteName<'a> {
    fn from(note: &'a NoteRef) -> Self {
        match note {
            NoteRef::Key(key) => (*key).into(),
            NoteRef::Name(name) => Self::Text(name),
        }
    }
}

impl Serialize for NoteRef {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Key(key) => key.serialize(out),
            Self::Name(name) => name.serialize(out),
        }
    }
}

impl<'de> Deserialize<'de> for NoteRef {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl de::Visitor<'_> for Visitor {
            type Value = NoteRef;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a note's name in quotes, or a MIDI number from 0 to 127")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<NoteRef, E> {
                Ok(name.into())
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<NoteRef, E> {
                let key = u8::try_from(number).ok().and_then(|number| Key::new(number).ok());
                let refusal = || E::invalid_value(de::Unexpected::Unsigned(number), &self);
                key.map(NoteRef::Key).ok_or_else(refusal)
            }
        }

        input.deserialize_any(Visitor)
    }
}
