//! Reads the instrument, the velocity layer and the round-robin from the words around the note in a
//! file's name.

use unicode_normalization::UnicodeNormalization;

/// The ways to say how hard a note is played, from the softest.
const DYNAMICS: [&[&str]; 10] = [
    &["pppp"],
    &["ppp"],
    &["pp", "softest", "ghost"],
    &["p", "soft", "quiet", "light", "vl"],
    &["mp"],
    &["medium", "med", "normal", "vm"],
    &["mf"],
    &["f", "forte", "hard", "loud", "vh"],
    &["ff", "hardest", "loudest"],
    &["fff", "ffff"],
];
/// The layer of a name that gives none: medium.
const PLAIN: u32 = 5;
/// A bare number of at least this value is a velocity, since nobody records so many round-robins.
pub(super) const LEAST_VELOCITY: u32 = 20;

#[derive(Clone, Debug, Default)]
pub(super) struct Words {
    /// The words that distinguish instruments or microphones, in lower case.
    pub label: Vec<String>,
    /// The velocity layer. A higher number means a harder note.
    layer: Option<u32>,
    /// The numbers that only distinguish one take from another.
    pub takes: Vec<u32>,
}

impl Words {
    /// Reads the text on each side of the note. A bare number before the note is part of the label,
    /// and one after the note is a take number.
    pub fn around(before: &str, after: &str) -> Self {
        let mut words = Self::default();
        words.read(before, false);
        words.read(after, true);
        words
    }

    pub fn layer(&self) -> u32 {
        self.layer.unwrap_or(PLAIN)
    }

    pub fn has_layer(&self) -> bool {
        self.layer.is_some()
    }

    fn read(&mut self, text: &str, numbers_are_takes: bool) {
        let mut words = split(text).into_iter().peekable();
        while let Some(word) = words.next() {
            let next = words.peek().and_then(|next| next.parse::<u32>().ok());
            let dynamic = DYNAMICS.iter().position(|names| names.contains(&word.as_str()));
            match (word.as_str(), next, dynamic, word.parse::<u32>()) {
                ("v" | "vl" | "vel" | "velocity" | "layer" | "dyn" | "l", Some(layer), ..) => {
                    self.layer = words.next().and(Some(layer));
                }
                ("rr" | "r" | "take" | "seq" | "var" | "alt", Some(take), ..) => {
                    self.takes.extend(words.next().and(Some(take)));
                }
                (_, _, Some(layer), _) => self.layer = Some(layer as u32),
                (.., Ok(number)) if numbers_are_takes => self.takes.push(number),
                ("a" | "b" | "c" | "d", ..) if numbers_are_takes => {
                    self.takes.extend(word.bytes().map(|letter| u32::from(letter - b'a')));
                }
                _ => self.label.push(word),
            }
        }
    }
}

/// Splits text into lower-case words: at punctuation, between letters and digits, and before an
/// inner capital as in `HiHat`.
pub(super) fn split(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.nfc().collect();
    let belong_together = |a: &char, b: &char| {
        // `vH` is one word.
        let is_inner_capital =
            a.is_lowercase() && b.is_uppercase() && (*a != 'v' || !"LMH".contains(*b));
        a.is_alphabetic() && b.is_alphabetic() && !is_inner_capital
            || a.is_ascii_digit() && b.is_ascii_digit()
    };
    let parts = letters.chunk_by(belong_together);
    let mut parts: Vec<_> = parts.map(|part| String::from_iter(part).to_lowercase()).collect();
    // Rejoin `2ch`, which is a channel count and not a closed hi-hat, and a folder called `mp3`,
    // which is not mezzo piano.
    for at in 1..parts.len() {
        let is_channels =
            parts[at] == "ch" && parts[at - 1].len() == 1 && parts[at - 1].parse::<u8>().is_ok();
        if is_channels || parts[at - 1..].iter().take(3).eq(["mp", "3", "/"]) {
            let end = std::mem::take(&mut parts[at]);
            parts[at - 1] += &end;
        }
    }
    parts.retain(|part| part.starts_with(char::is_alphanumeric));
    parts
}
