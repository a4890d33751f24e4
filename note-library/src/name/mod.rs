//! Converts between keys and their pitch or drum names, compares names, and suggests corrections
//! for misspelt names.

mod drum;
mod note_name;
mod pitch;

pub use drum::drum_name;
pub(crate) use drum::{drum_key, gm1_drum_key, gm1_drum_name};
use loop_core::Key;
pub use note_name::{NoteName, UnknownNote};
pub use pitch::pitch_name;
pub(crate) use pitch::{key_at, key_numbered, octave, parse_pitch, semitone, sharp_name};

/// Reads a pitch name, a General MIDI drum name or a MIDI number, in any letter case.
///
/// ```
/// # use note_library::parse_key;
/// for text in ["D2", "snare", "38"] {
///     assert_eq!(parse_key(text).map(|key| key.get()), Some(38));
/// }
/// ```
pub fn parse_key(text: &str) -> Option<Key> {
    parse_pitch(text).or_else(|| drum_key(text))
}

/// Compares two names, ignoring letter case and treating spaces and underscores as hyphens.
pub(crate) fn same_name(a: &str, b: &str) -> bool {
    folded(a).eq(folded(b))
}

/// Returns up to three of the `names` that are most like `wanted`, quoted and separated by commas.
pub(crate) fn nearest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> String {
    let short = |name: &str| folded(name).take(64).collect::<String>();
    let wanted = short(wanted);
    let mut scored: Vec<_> =
        names.map(|name| (strsim::jaro_winkler(&wanted, &short(name)), name)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.iter().take(3).map(|(_, name)| format!("\"{name}\"")).collect::<Vec<_>>().join(", ")
}

/// Returns the name that `wanted` is probably a misspelling of, or `None` if no name is similar.
pub(crate) fn closest<'a>(wanted: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let short = |name: &str| folded(name).take(128).collect::<String>();
    let wanted = short(wanted);
    let scored = names.map(|name| {
        let known = short(name);
        let edits = strsim::normalized_damerau_levenshtein(&wanted, &known);
        (edits, strsim::jaro_winkler(&wanted, &known), name)
    });
    let alike = scored.filter(|(edits, start, _)| *edits >= 0.6 || *start >= 0.85);
    alike.min_by(|a, b| (b.0 + b.1).total_cmp(&(a.0 + a.1))).map(|(.., name)| name)
}

pub(crate) fn folded(name: &str) -> impl Iterator<Item = char> {
    name.trim()
        .chars()
        .map(|c| if c == ' ' || c == '_' { '-' } else { c })
        .flat_map(char::to_lowercase)
}
