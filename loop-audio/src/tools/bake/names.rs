//! The names of baked files.

use std::collections::HashSet;

use note_library::{PresetKind, file_name};

use super::BakedNote;

/// The number of characters of a name that are kept. Even at four bytes each, a file's name stays
/// under 255 bytes.
const MAX_NAME_CHARS: usize = 48;

impl BakedNote {
    /// Returns the part of the file name that follows the prefix, for each round-robin sample of a
    /// zone.
    pub(super) fn endings(&self, zone: usize) -> impl Iterator<Item = String> {
        let tags = file_name::tags(zone, self.zones.len(), self.zones[zone].samples.len());
        tags.map(|tags| tags + ".wav")
    }

    pub(super) fn file_names(&self) -> impl Iterator<Item = String> {
        let endings = (0..self.zones.len()).flat_map(|zone| self.endings(zone));
        endings.map(|ending| format!("{}{ending}", self.prefix))
    }
}

/// Names the notes so that no two files differ only in letter case.
pub(super) fn assign_prefixes(notes: &mut [BakedNote], kind: PresetKind, preset: &str) {
    let mut taken = HashSet::new();
    for note in notes {
        let key = note.keys[0];
        note.prefix = if kind == PresetKind::Kit {
            safe(&note.name)
        } else {
            format!("{preset}{}", file_name::note(key))
        };
        while note.file_names().any(|name| taken.contains(&name.to_uppercase())) {
            note.prefix += &format!("-{}", key.get());
        }
        taken.extend(note.file_names().map(|name| name.to_uppercase()));
    }
}

/// Reduces a name to letters, digits, `_` and inner hyphens, and avoids the device names that
/// Windows reserves.
pub(super) fn safe(name: &str) -> String {
    let name: String = name.chars().take(MAX_NAME_CHARS).collect();
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    match name.to_lowercase().trim_end_matches(char::is_numeric) {
        "con" | "prn" | "aux" | "nul" | "com" | "lpt" => name + "_",
        _ if name.is_empty() => "unnamed".into(),
        _ => name,
    }
}
