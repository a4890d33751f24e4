//! Spreads a keyboard's notes over its range.

use std::{collections::BTreeMap, ops::RangeInclusive};

use loop_core::Key;
use ron::value::RawValue;

use super::{
    all_keys,
    format::{NoteEntry, WrittenKey},
    layer::Layer,
    read::Reader,
    settings::Settings,
};
use crate::{
    Problem, Zone,
    name::{key_at, semitone},
    pitch_name,
    range::within,
};

/// Semitones that the outermost samples are pitched by, when the preset gives no range.
const REACH: u8 = 12;

pub(super) fn read(
    reader: &Reader<'_>,
    entries: &[&RawValue],
    range: Option<&RawValue>,
    settings: &Settings,
) -> Result<Vec<Zone>, Problem> {
    let file = reader.file;
    let range = range.map(|raw| read_range(reader, raw)).transpose()?;

    // An entry that names no note, held under `None`, plays every key that has no entry.
    let mut notes: BTreeMap<Option<Key>, Vec<Layer>> = BTreeMap::new();
    for raw in entries {
        let entry: NoteEntry = file.parse_part(raw)?;
        let key = key_of(&entry).map_err(|cause| file.problem_at(raw, cause))?;
        let layers = reader.layers(raw, &entry.plays(), &entry.layers, entry.settings(settings))?;
        if key.is_none() && layers.iter().any(|layer| layer.wave().is_none()) {
            return Err(file.problem_at(raw, NO_NOTE));
        }
        if notes.insert(key, layers).is_some() {
            let note = key.map_or("an entry for every key".into(), pitch_name);
            return Err(file.problem_at(raw, format!("{note} is listed twice")));
        }
    }

    let playable = |key: &Key| match &range {
        Some(range) => range.contains(key),
        None => notes.contains_key(&None) || reaches(&notes, *key),
    };
    let keys: Vec<Key> = all_keys().filter(playable).collect();
    let mut zones = Vec::new();
    for run in keys.chunk_by(|a, b| entry_for(&notes, *a) == entry_for(&notes, *b)) {
        let note = entry_for(&notes, run[0]);
        for layer in &notes[&note] {
            match (layer.wave(), note) {
                (None, Some(root)) => zones.push(layer.zone(span(run), root)?),
                // A wave is made afresh every few keys and only pitched down, so it cannot alias.
                (wave, _) => {
                    for keys in run.chunks(wave.map_or(1, |wave| wave.keys_per_sample())) {
                        zones.push(layer.zone(span(keys), *span(keys).end())?);
                    }
                }
            }
        }
    }
    Ok(zones)
}

const NO_NOTE: &str = "say which note this is: `note`, or `octave` with `index` or `name`";

fn read_range(reader: &Reader<'_>, raw: &RawValue) -> Result<RangeInclusive<Key>, Problem> {
    let (WrittenKey(lowest), WrittenKey(highest)) = reader.file.parse_part(raw)?;
    if lowest > highest {
        return Err(reader
            .file
            .problem_at(raw, "a range goes from its lowest note to its highest"));
    }
    Ok(lowest..=highest)
}

/// The key that an entry's fields agree on, or `None` if it has none of them.
fn key_of(entry: &NoteEntry<'_>) -> Result<Option<Key>, String> {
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
        (Some(WrittenKey(key)), octave, semitone) => {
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

fn reaches(notes: &BTreeMap<Option<Key>, Vec<Layer>>, key: Key) -> bool {
    let mut roots = notes.keys().flatten().map(|root| root.get());
    roots.clone().any(|root| root <= key.get() + REACH)
        && roots.any(|root| key.get() <= root + REACH)
}

/// The entry that plays a key: its own, else the one for every key, else the nearest.
fn entry_for(notes: &BTreeMap<Option<Key>, Vec<Layer>>, key: Key) -> Option<Key> {
    if notes.contains_key(&None) {
        return Some(key).filter(|_| notes.contains_key(&Some(key)));
    }
    // From the top, so that a tie pitches down, which cannot alias.
    notes.keys().flatten().rev().copied().min_by_key(|root| root.get().abs_diff(key.get()))
}

fn span(keys: &[Key]) -> RangeInclusive<Key> {
    keys[0]..=keys[keys.len() - 1]
}
