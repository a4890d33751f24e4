use std::{fmt, str::FromStr};

use super::{
    musical_key::{MAJOR, MINOR, MusicalKey},
    note::Key,
};
use crate::{Error, param::stored_as_text};

const TONICS: [&str; 12] = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"];

/// Each mode's name, and its notes in semitones above the tonic.
const MODES: [(&str, &[u8]); 13] = [
    ("major", &MAJOR),
    ("minor", &MINOR),
    ("major pentatonic", &[0, 2, 4, 7, 9]),
    ("minor pentatonic", &[0, 3, 5, 7, 10]),
    ("blues", &[0, 3, 5, 6, 7, 10]),
    ("harmonic minor", &[0, 2, 3, 5, 7, 8, 11]),
    ("melodic minor", &[0, 2, 3, 5, 7, 9, 11]),
    ("dorian", &[0, 2, 3, 5, 7, 9, 10]),
    ("phrygian", &[0, 1, 3, 5, 7, 8, 10]),
    ("lydian", &[0, 2, 4, 6, 7, 9, 11]),
    ("mixolydian", &[0, 2, 4, 5, 7, 9, 10]),
    ("locrian", &[0, 1, 3, 5, 6, 8, 10]),
    ("whole tone", &[0, 2, 4, 6, 8, 10]),
];

/// A tonic and a mode, written `"A minor pentatonic"`, `"D dorian"` or `"F#m"`.
///
/// ```
/// use loop_core::{Key, Scale};
///
/// let scale: Scale = "C major".parse()?;
/// assert_eq!(scale.keys_near(Key::new(61)?).next(), Some(Key::new(60)?));
/// # Ok::<(), loop_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    tonic: u8,
    /// An index into [`MODES`].
    mode: u8,
}

impl Scale {
    /// Returns whether a key is one of the scale's notes, in any octave.
    pub fn contains(self, key: Key) -> bool {
        MODES[usize::from(self.mode)].1.contains(&((key.get() + 12 - self.tonic) % 12))
    }

    /// Returns the scale's keys within six semitones of `key`, nearest first. Of two that are
    /// equally near, the lower comes first.
    pub fn keys_near(self, key: Key) -> impl Iterator<Item = Key> {
        let distances = [0].into_iter().chain((1..=6).flat_map(|it| [-it, it]));
        let keys = distances.filter_map(move |it| Key::new(key.get().checked_add_signed(it)?).ok());
        keys.filter(move |&key| self.contains(key))
    }
}

impl FromStr for Scale {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Ok(MusicalKey { tonic, minor }) = text.parse() {
            return Ok(Self { tonic, mode: minor.into() });
        }
        let lower = text.to_lowercase();
        let mut words = lower.split([' ', '-', '_']).filter(|word| !word.is_empty());
        let key = words.next().and_then(|word| word.parse::<MusicalKey>().ok());
        let name = words.collect::<Vec<_>>().join(" ");
        let mode = MODES.iter().position(|(known, _)| *known == name);
        let scale = key.zip(mode).map(|(key, mode)| Self { tonic: key.tonic, mode: mode as u8 });
        scale.ok_or_else(|| Error::Scale(text.into(), MODES.map(|(name, _)| name).join(", ")))
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", TONICS[usize::from(self.tonic)], MODES[usize::from(self.mode)].0)
    }
}

stored_as_text!(Scale);
