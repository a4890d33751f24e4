//! What the deltas of sections and of recordings have in common.

use serde::{Deserialize, Serialize};

use crate::{Error, limits};

/// Whether a delta adds, keeps or removes a section or a recording.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Presence {
    Added,
    Kept,
    Removed,
}

impl Presence {
    pub fn between<T>(from: Option<T>, to: Option<T>) -> Self {
        match (from, to) {
            (None, _) => Self::Added,
            (_, Some(_)) => Self::Kept,
            (_, None) => Self::Removed,
        }
    }
}

/// One property of a section or a recording. The value is there even if it has not changed, in case
/// its owner has been deleted and must be made again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Field<T> {
    pub value: T,
    pub is_changed: bool,
}

impl<T: Clone + PartialEq> Field<T> {
    pub fn between<Owner>(from: Option<&Owner>, to: &Owner, read: impl Fn(&Owner) -> T) -> Self {
        let value = read(to);
        Self { is_changed: from.is_some_and(|from| read(from) != value), value }
    }

    /// Overwrites `target` if the value has changed, or if its owner has only just been made.
    pub fn apply(&self, target: &mut T, is_new: bool) {
        if self.is_changed || is_new {
            target.clone_from(&self.value);
        }
    }
}

pub(super) fn check_name(name: &str) -> Result<(), Error> {
    Error::check_range(
        "the bytes of a name",
        name.len() as f64,
        0.0,
        limits::SHARED_NAME_BYTES as f64,
    )
}
