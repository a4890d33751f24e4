use std::mem::replace;

use super::note::{Key, Note};
use crate::param::{Param, Value, unit};

/// The playback settings of a recording.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mix {
    /// A muted recording is silent, even if it is solo.
    pub muted: bool,
    /// While any recording of a section is solo, the others are silent.
    pub solo: bool,
    /// The recording's level.
    pub volume: Volume,
    /// The recording's stereo position.
    pub pan: Pan,
    /// The interval by which pitched notes are transposed. Kits are not transposed.
    pub transpose: Semitones,
}

impl Mix {
    /// Sets one parameter, and returns its previous value. Returns `None` for a parameter that a
    /// recording does not have.
    pub(crate) fn set(&mut self, param: Param, value: Value) -> Option<f64> {
        Some(match param {
            Param::Mute => replace(&mut self.muted, value.is_on()).into(),
            Param::Solo => replace(&mut self.solo, value.is_on()).into(),
            Param::Volume => replace(&mut self.volume, Volume::of_value(value)).into(),
            Param::Pan => replace(&mut self.pan, Pan::of_value(value)).into(),
            Param::Transpose => replace(&mut self.transpose, Semitones::of_value(value)).into(),
            _ => return None,
        })
    }

    /// Returns whether the recording is audible. `any_solo` says whether any recording in its
    /// section is solo.
    pub fn is_audible(&self, any_solo: bool) -> bool {
        !self.muted && (self.solo || !any_solo)
    }

    /// Returns the key that a note sounds on, or `None` if transposing takes it out of MIDI's
    /// range.
    pub fn key_of(&self, note: &Note, pitched: bool) -> Option<Key> {
        if pitched { note.key.transposed(self.transpose) } else { Some(note.key) }
    }
}

unit! {
    /// A linear gain, 0 to 4. At 1 the level is unchanged.
    Volume(f32), Param::Volume
}

impl Volume {
    /// No sound.
    pub const SILENT: Self = Self(0.0);
}

unit! {
    /// A stereo position, from -1 (left) to 1 (right).
    Pan(f32), Param::Pan
}

unit! {
    /// An interval of up to four octaves either way.
    Semitones(i8), Param::Transpose
}
