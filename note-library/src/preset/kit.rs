//! Puts a kit's sounds on their keys and in their choke groups.

use loop_core::Key;
use ron::value::RawValue;

use super::{all_keys, format::SoundEntry, read::Reader, settings::Settings};
use crate::{
    Problem, Zone, drum_name,
    name::{drum_key, nearest, same_name},
};

/// A kit's zones, and its name for each key.
type Kit = (Vec<Zone>, Vec<(Key, String)>);

/// The hi-hat's edge keys, each with the key that stands in for it.
const EDGES: [(u8, u8); 2] = [(22, 42), (26, 46)];

/// The group that sounds named as hi-hats use when they name none.
const HAT_GROUP: &str = "hat";

pub(super) fn read(
    reader: &Reader<'_>,
    raws: &[&RawValue],
    settings: &Settings,
) -> Result<Kit, Problem> {
    let file = reader.file;
    if let Some(surplus) = raws.get(all_keys().count()) {
        return Err(file.problem_at(surplus, "a kit has at most 128 sounds, one for each key"));
    }
    let entries = raws.iter().map(|raw| file.parse_part(raw));
    let entries: Vec<SoundEntry> = entries.collect::<Result<_, _>>()?;
    let groups: Vec<_> = entries.iter().map(choke_group).collect();
    // A group's number is that of its first sound.
    let number = |group: Option<&str>| {
        let position =
            groups.iter().position(|own| own.zip(group).is_some_and(|(a, b)| same_name(a, b)));
        position.map(|position| position as u32)
    };

    let (mut zones, mut sounds): Kit = Default::default();
    for (raw, entry) in raws.iter().zip(&entries) {
        let keys = keys_of(entry, &sounds).map_err(|cause| file.problem_at(raw, cause))?;
        let (chokes, choked_by) = (number(chokes(entry)), number(choke_group(entry)));
        if let (Some(group), None) = (&entry.chokes, chokes) {
            return Err(file.problem_at(raw, format!("no sound has `choke_group: \"{group}\"`")));
        }
        let layers = reader.layers(raw, &entry.plays(), &entry.layers, entry.settings(settings))?;
        if layers.iter().any(|layer| layer.wave().is_some()) {
            return Err(
                file.problem_at(raw, "a kit plays `Hit` recipes; a `Wave` is for keyboards")
            );
        }
        for &key in &keys {
            for layer in &layers {
                zones.push(Zone { root: None, chokes, choked_by, ..layer.zone(key..=key, key)? });
            }
            sounds.push((key, entry.name.clone()));
        }
    }
    Ok(with_hat_edges((zones, sounds)))
}

pub(super) fn from_zones(zones: Vec<Zone>) -> Kit {
    let keys = all_keys().filter(|key| zones.iter().any(|zone| zone.keys.contains(key)));
    let sounds = keys.filter_map(|key| Some((key, drum_name(key)?.into()))).collect();
    with_hat_edges((zones, sounds))
}

/// A sound's keys, none of them `taken`. Never empty.
fn keys_of(entry: &SoundEntry<'_>, taken: &[(Key, String)]) -> Result<Vec<Key>, String> {
    let name = &entry.name;
    let mut keys = Vec::new();
    for key in entry.key.iter().chain(&entry.keys) {
        if !keys.contains(&key.0) {
            keys.push(key.0);
        }
    }
    if keys.is_empty() {
        keys.push(drum_key(name).ok_or_else(|| {
            let names = nearest(name, all_keys().filter_map(drum_name));
            format!("\"{name}\" needs a `key`, or a General MIDI name such as {names}")
        })?);
    }
    for (key, other) in taken {
        if same_name(name, other) {
            return Err(format!("\"{name}\" is listed twice"));
        }
        if keys.contains(key) {
            return Err(format!("key {} already plays \"{other}\"", key.get()));
        }
    }
    Ok(keys)
}

fn choke_group<'a>(entry: &'a SoundEntry<'_>) -> Option<&'a str> {
    let is_open_hat = matches!(drum_key(&entry.name).map(Key::get), Some(26 | 46));
    entry.choke_group.as_deref().or(is_open_hat.then_some(HAT_GROUP))
}

fn chokes<'a>(entry: &'a SoundEntry<'_>) -> Option<&'a str> {
    let is_shut_hat = matches!(drum_key(&entry.name).map(Key::get), Some(22 | 42 | 44));
    entry.chokes.as_deref().or(is_shut_hat.then_some(HAT_GROUP))
}

/// Electronic kits send many hi-hat hits on the edge keys, which would otherwise be lost.
fn with_hat_edges((mut zones, mut sounds): Kit) -> Kit {
    for (edge, plain) in EDGES {
        let (Ok(edge), Ok(plain)) = (Key::new(edge), Key::new(plain)) else { continue };
        if zones.iter().any(|zone| zone.keys.contains(&edge)) {
            continue;
        }
        let copies = zones.iter().filter(|zone| zone.keys.contains(&plain)).map(|zone| {
            let semitones =
                zone.root.map_or(0.0, |root| f32::from(plain.get()) - f32::from(root.get()));
            Zone {
                keys: edge..=edge,
                root: None,
                tune: zone.tune + semitones * 100.0,
                ..zone.clone()
            }
        });
        zones.extend(copies.collect::<Vec<_>>());
        if let Some((_, name)) = sounds.iter().find(|(key, _)| *key == plain) {
            sounds.push((edge, name.clone()));
        }
    }
    (zones, sounds)
}
