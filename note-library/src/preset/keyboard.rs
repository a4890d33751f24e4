//! Reads a keyboard's notes, and spreads them over its range.

use std::{collections::BTreeMap, ops::RangeInclusive};

use loop_core::Key;
use ron::value::RawValue;

use super::{
    Placed, all_keys,
    fields::{Fields, Schema},
    layer::{AUDIO_FIELDS, Layer, PATTERNS},
    note::{self, NAMING, NO_NOTE},
    pattern::{RUN, Run, Slot},
    reader::Reader,
    settings::{SETTINGS, Settings},
};
use crate::pitch_name;

const NOTE: Schema =
    Schema { name: "Note", fields: &[NAMING, RUN, AUDIO_FIELDS, PATTERNS, &["layers"], SETTINGS] };

/// The number of semitones by which the range extends past the lowest and the highest note, if the
/// preset gives no range.
const REACH: u8 = 12;

/// The layers of each listed note. An entry that names no note is stored under `None`, and plays
/// every key that has no entry of its own.
type Notes = BTreeMap<Option<Key>, Vec<Layer>>;

pub(super) fn read<'a>(
    reader: &'a Reader<'a>,
    entries: &[&'a RawValue],
    range: Option<RangeInclusive<Key>>,
    settings: &Settings,
) -> Vec<Placed> {
    let notes = read_notes(reader, entries, settings);
    let playable = |key: &Key| match &range {
        Some(range) => range.contains(key),
        None => notes.contains_key(&None) || is_within_reach(&notes, *key),
    };
    let keys: Vec<Key> = all_keys().filter(playable).collect();
    let mut zones = Vec::new();
    for run in keys.chunk_by(|a, b| entry_for(&notes, *a) == entry_for(&notes, *b)) {
        let note = entry_for(&notes, run[0]);
        for layer in notes.get(&note).into_iter().flatten() {
            match (layer.wave(), note) {
                (None, Some(root)) => zones.push(layer.zone(reader, span(run), root)),
                _ => zones.extend(layer.zones_in_tune(reader, run)),
            }
        }
    }
    zones
}

fn read_notes<'a>(reader: &'a Reader<'a>, raws: &[&'a RawValue], outer: &Settings) -> Notes {
    let entries =
        reader.until_problem_limit(raws).filter_map(|raw| Fields::read(reader, Some(raw), &NOTE));
    let (runs, singles): (Vec<_>, Vec<_>) =
        entries.partition(|entry| entry.has_any(RUN) || entry.has_any(PATTERNS));

    let mut patterned = patterned_notes(reader, &runs, outer);
    let mut notes = Notes::new();
    for entry in reader.until_problem_limit(&singles) {
        let key = note::read(entry);
        let plays = entry.has_any(AUDIO_FIELDS) || entry.has("layers");
        let layers = match key.and_then(|key| patterned.remove(&key)) {
            Some((run, slot, settings)) if !plays => {
                reader.layers(run, Some(slot), &settings.with(entry))
            }
            _ => reader.layers(entry, None, &outer.with(entry)),
        };
        if key.is_none() && entry.has_any(NAMING) {
            reader.mark_misplaced();
            continue;
        }
        if key.is_none() && layers.iter().any(|layer| layer.wave().is_none()) {
            if layers.iter().any(Layer::has_audio) {
                reader.mark_misplaced();
                entry.report(NO_NOTE);
            }
        } else if notes.insert(key, layers).is_some() {
            reader.mark_misplaced();
            let note = key.map_or("an entry for every key".into(), pitch_name);
            entry.report(format!("{note} is listed twice"));
        }
    }
    for (key, (entry, slot, settings)) in reader.until_problem_limit(patterned) {
        notes.insert(Some(key), reader.layers(entry, Some(slot), &settings));
    }
    notes
}

/// Returns each note that a pattern covers, with the pattern's entry and settings.
fn patterned_notes<'e, 'a>(
    reader: &Reader<'_>,
    runs: &'e [Fields<'a>],
    outer: &Settings,
) -> BTreeMap<Key, (&'e Fields<'a>, Slot, Settings)> {
    let mut patterned = BTreeMap::new();
    for entry in reader.until_problem_limit(runs) {
        let settings = outer.with(entry);
        let mut twice = None;
        let run = Run::read(entry);
        if run.is_none() {
            reader.mark_misplaced();
        }
        for slot in run.iter().flat_map(Run::slots) {
            twice = twice.or(patterned.insert(slot.key, (entry, slot, settings.clone())));
        }
        if let Some((_, slot, _)) = twice {
            entry.report(format!("{} is in two patterns", pitch_name(slot.key)));
        }
    }
    patterned
}

fn is_within_reach(notes: &Notes, key: Key) -> bool {
    let mut roots = notes.keys().flatten().map(|root| root.get());
    roots.clone().any(|root| root <= key.get() + REACH)
        && roots.any(|root| key.get() <= root + REACH)
}

/// Returns the entry that plays a key. That is the key's own entry, or else the entry for every
/// key, or else the entry of the nearest note.
fn entry_for(notes: &Notes, key: Key) -> Option<Key> {
    if notes.contains_key(&None) {
        return Some(key).filter(|_| notes.contains_key(&Some(key)));
    }
    // Search from the top, so that a tie chooses the higher note. Pitching down cannot alias.
    notes.keys().flatten().rev().copied().min_by_key(|root| root.get().abs_diff(key.get()))
}

fn span(keys: &[Key]) -> RangeInclusive<Key> {
    keys[0]..=keys[keys.len() - 1]
}
