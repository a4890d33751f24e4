use loop_core::Key;

const NAMES: [&str; 12] = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];

/// Returns a key's pitch name, such as `"C#3"`. C4 is key 60.
pub fn pitch_name(key: Key) -> String {
    format!("{}{}", sharp_name(key), octave(key))
}

/// Returns a key's name without its octave, such as `"C#"`.
pub(crate) fn sharp_name(key: Key) -> &'static str {
    NAMES[usize::from(key.get() % 12)]
}

pub(crate) fn octave(key: Key) -> i32 {
    i32::from(key.get() / 12) - 1
}

/// Reads a pitch name with its octave, or a MIDI number.
pub(crate) fn parse_pitch(text: &str) -> Option<Key> {
    let text = text.trim();
    if let Ok(number) = text.parse() {
        return Key::new(number).ok();
    }
    let (name, octave) = text.split_at(text.find(|c: char| c == '-' || c.is_ascii_digit())?);
    key_at(octave.parse().ok()?, semitone(name)?)
}

/// Parses a note name without an octave, and returns its semitones above C. The result is from -1
/// for `"Cb"` to 12 for `"B#"`.
pub(crate) fn semitone(name: &str) -> Option<i32> {
    let mut letters = name.trim().chars();
    let letter = letters.next()?.to_ascii_uppercase();
    let natural = NAMES.iter().position(|name| name.starts_with(letter))? as i32;
    match letters.as_str() {
        "" => Some(natural),
        "#" | "s" | "S" | "♯" => Some(natural + 1),
        "b" | "B" | "♭" => Some(natural - 1),
        _ => None,
    }
}

/// Returns the key that is `semitone` semitones above the C of `octave`.
pub(crate) fn key_at(octave: i32, semitone: i32) -> Option<Key> {
    key_numbered((i64::from(octave) + 1) * 12 + i64::from(semitone))
}

/// Returns the key with a MIDI number, or `None` if the number is out of range.
pub(crate) fn key_numbered(number: impl TryInto<u8>) -> Option<Key> {
    Key::new(number.try_into().ok()?).ok()
}
