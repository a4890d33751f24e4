use std::mem::replace;

use super::note::{Key, Note};
use crate::param::{Param, Value, unit};

/// How a recording is played back.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mix {
    /// A muted recording is silent, even if it is solo.
    pub muted: bool,
    /// While any recording of a section is solo, the others are silent.
    pub solo: bool,
    /// Its level.
    pub volume: Volume,
    /// Its place between the speakers.
    pub pan: Pan,
    /// How far its pitched notes are moved. Kits stay as they are.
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

    /// Whether it sounds in a section that has, or has not, a solo recording.
    pub fn is_audible(&self, any_solo: bool) -> bool {
        !self.muted && (self.solo || !any_solo)
    }

    /// The key that a note sounds on, unless transposing takes it out of MIDI's range.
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
    /// A place between the speakers, from -1 (left) to 1 (right).
    Pan(f32), Param::Pan
}

unit! {
    /// An interval of up to four octaves either way.
    Semitones(i8), Param::Transpose
}
