//! Works out which note a keyboard's entry describes.

use loop_core::Key;

use super::fields::Fields;
use crate::{
    name::{key_at, semitone},
    pitch_name,
    range::within,
};

pub(super) const NAMING: &[&str] = &["note", "octave", "index", "name"];

pub(super) const NO_NOTE: &str =
    "say which note this is: `note`, `octave` with `index` or `name`, or `from` and `to`";

struct Naming {
    note: Option<Key>,
    octave: Option<i32>,
    index: Option<i32>,
    name: Option<String>,
}

/// Returns the key that an entry's [`NAMING`] fields give. If the fields contradict each other,
/// this reports the problem and returns a best guess.
pub(super) fn read(entry: &Fields<'_>) -> Option<Key> {
    let naming = Naming {
        note: entry.key("note"),
        octave: entry.get("octave"),
        index: entry.get("index"),
        name: entry.get("name"),
    };
    key_of(&naming).unwrap_or_else(|cause| {
        entry.report(cause);
        naming.note.or_else(|| key_at(naming.octave?, semitone(naming.name.as_deref()?)?))
    })
}

/// Returns the key that an entry's naming fields agree on, or `None` if it has none of them.
fn key_of(entry: &Naming) -> Result<Option<Key>, String> {
    entry.index.map_or(Ok(()), |index| within("index", index, 0, 11))?;
    let named = entry.name.as_deref().map(|name| {
        semitone(name)
            .ok_or_else(|| format!("\"{name}\" is not a note name such as \"C#\" or \"Db\""))
    });
    let named = named.transpose()?;
    if let (Some(index), Some(named), Some(name)) = (entry.index, named, &entry.name)
        && index != named.rem_euclid(12)
    {
        let right = named.rem_euclid(12);
        return Err(format!("index {index} contradicts name \"{name}\", whose index is {right}"));
    }
    match (entry.note, entry.octave, named.or(entry.index)) {
        (None, None, None) => Ok(None),
        (None, Some(octave), Some(semitone)) => key_at(octave, semitone)
            .map(Some)
            .ok_or_else(|| "the note is outside MIDI's range, C-1 to G9".into()),
        (None, ..) => Err(NO_NOTE.into()),
        (Some(key), octave, semitone) => {
            let own_index = i32::from(key.get() % 12);
            let semitone = semitone.unwrap_or(own_index);
            let agrees = match octave {
                Some(octave) => key_at(octave, semitone) == Some(key),
                None => semitone.rem_euclid(12) == own_index,
            };
            let contradiction =
                format!("note {} contradicts its octave, index or name", pitch_name(key));
            if agrees { Ok(Some(key)) } else { Err(contradiction) }
        }
    }
}
