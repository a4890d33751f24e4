use std::str::FromStr;

pub(super) const MAJOR: [u8; 7] = [0, 2, 4, 5, 7, 9, 11];
pub(super) const MINOR: [u8; 7] = [0, 2, 3, 5, 7, 8, 10];

/// The key of a piece of music. The default is E minor. Parse text such as `"Em"`, `"Bb"` or
/// `"F# minor"` to get another key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MusicalKey {
    /// The tonic, in semitones above C.
    pub(crate) tonic: u8,
    pub(crate) minor: bool,
}

/// Text that names no [`MusicalKey`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is not a key such as Em, C, F#m or Bb")]
pub struct UnknownKey(String);

impl MusicalKey {
    /// Returns the number of semitones from the tonic up to a degree of the scale. Degree 7 is the
    /// octave.
    pub(crate) fn semitones(self, degree: u8) -> u8 {
        let scale = if self.minor { MINOR } else { MAJOR };
        degree / 7 * 12 + scale[usize::from(degree % 7)]
    }
}

impl Default for MusicalKey {
    fn default() -> Self {
        Self { tonic: 4, minor: true }
    }
}

impl FromStr for MusicalKey {
    type Err = UnknownKey;

    fn from_str(text: &str) -> Result<Self, UnknownKey> {
        let unknown = || UnknownKey(text.into());
        let lower = text.trim().to_lowercase();
        let mut letters = lower.chars();
        let natural = letters.next().and_then(|letter| "cdefgab".find(letter));
        let natural = MAJOR[natural.ok_or_else(unknown)?];
        let rest = letters.as_str();
        let (shift, mode) = match letters.next() {
            Some('#' | '♯' | 's') => (1, letters.as_str()),
            Some('b' | '♭') => (11, letters.as_str()),
            _ => (0, rest),
        };
        let minor = match mode.trim_start_matches([' ', '-', '_']) {
            "" | "maj" | "major" => false,
            "m" | "min" | "minor" => true,
            _ => return Err(unknown()),
        };
        Ok(Self { tonic: (natural + shift) % 12, minor })
    }
}
