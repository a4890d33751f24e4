//! The two forms of a cue's or a scheme's name: borrowed in a call, and owned in an action.

use std::{fmt, sync::Arc};

use serde::{Deserialize, Serialize};

/// The name or id of a cue or a scheme in a call, such as `"door"` (in any letter case) or `3`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SoundName<'a> {
    /// The name that the bank gives the cue or scheme.
    Name(&'a str),
    /// The id that the bank gives the cue or scheme.
    Id(u32),
}

/// The name or id of a cue or a scheme in an action or a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a name in quotes, or an id")]
pub enum SoundRef {
    /// The id that the bank gives the cue or scheme.
    Id(u32),
    /// The name that the bank gives the cue or scheme.
    Name(Arc<str>),
}

impl fmt::Display for SoundName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => write!(f, "{name:?}"),
            Self::Id(id) => write!(f, "with the id {id}"),
        }
    }
}

impl<'a> From<&'a str> for SoundName<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl From<u32> for SoundName<'_> {
    fn from(id: u32) -> Self {
        Self::Id(id)
    }
}

impl<'a> From<&'a SoundRef> for SoundName<'a> {
    fn from(sound: &'a SoundRef) -> Self {
        match sound {
            SoundRef::Name(name) => Self::Name(name),
            SoundRef::Id(id) => Self::Id(*id),
        }
    }
}

impl From<SoundName<'_>> for SoundRef {
    fn from(sound: SoundName<'_>) -> Self {
        match sound {
            SoundName::Name(name) => Self::Name(name.into()),
            SoundName::Id(id) => Self::Id(id),
        }
    }
}
