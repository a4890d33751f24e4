use crate::{Key, Note, unit::unit};

/// How a recording is played back.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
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
    Volume(f32), "volume", 0, 4
}

impl Volume {
    /// No sound.
    pub const SILENT: Self = Self(0.0);
}

impl Default for Volume {
    fn default() -> Self {
        Self(1.0)
    }
}

unit! {
    /// A place between the speakers, from -1 (left) to 1 (right).
    #[derive(Default)]
    Pan(f32), "pan", -1, 1
}

unit! {
    /// An interval of up to four octaves either way.
    #[derive(Default)]
    Semitones(i8), "transpose", -48, 48
}
