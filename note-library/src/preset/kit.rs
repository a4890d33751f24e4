//! Puts a kit's sounds on their keys and in their choke groups.

use loop_core::Key;
use ron::value::RawValue;

use super::{
    Placed, all_keys,
    choke::{CHOKE, Groups},
    fields::{Fields, Schema},
    layer::AUDIO_FIELDS,
    reader::Reader,
    settings::{SETTINGS, Settings},
    written_key::WrittenKey,
};
use crate::{
    Zone, drum_name,
    name::{drum_key, nearest, same_name},
};

const SOUND: Schema = Schema {
    name: "Sound",
    fields: &[&["name", "key", "keys"], CHOKE, AUDIO_FIELDS, &["layers"], SETTINGS],
};

/// A kit's names for its keys. A sound with several keys is listed once for each, with its main key
/// first.
pub(super) type SoundNames = Vec<(Key, String)>;

/// The hi-hat's edge keys, each with the key whose sound it plays if it has none of its own.
const EDGES: [(u8, u8); 2] = [(22, 42), (26, 46)];

pub(super) fn read<'a>(
    reader: &'a Reader<'a>,
    raws: &[&'a RawValue],
    settings: &Settings,
    groups: &mut Groups,
) -> (Vec<Placed>, SoundNames) {
    let most = all_keys().count();
    if let Some(surplus) = raws.get(most) {
        let place = reader.file.place_of(surplus);
        reader.report(place, "a kit has at most 128 sounds, one for each key");
    }
    let (mut zones, mut names) = (Vec::new(), SoundNames::new());
    for raw in reader.until_problem_limit(raws).take(most) {
        let Some(entry) = Fields::read(reader, Some(raw), &SOUND) else { continue };
        if !entry.has("name") {
            entry.report("a sound needs a `name`");
        }
        let name: Option<String> = entry.get("name");
        let keys = name.as_ref().map_or(Ok(Vec::new()), |name| keys_of(&entry, name, &names));
        let keys = keys.inspect_err(|cause| entry.report(cause)).unwrap_or_default();
        let name = name.unwrap_or_default();
        let (chokes, choked_by) = groups.read(&entry, drum_key(&name));

        let layers = reader.layers(&entry, None, &settings.with(&entry));
        if layers.iter().any(|layer| layer.wave().is_some()) {
            entry.report("a kit plays `Hit` recipes; a `Wave` is for keyboards");
        }
        for key in keys {
            for layer in &layers {
                let placed = layer.zone(reader, key..=key, key);
                let zone = Zone { root: None, chokes, choked_by, ..placed.zone };
                zones.push(Placed { zone, ..placed });
            }
            names.push((key, name.clone()));
        }
    }
    (zones, names)
}

/// Gives General MIDI's names to the keys that have none, and fills the hi-hat's edge keys.
pub(super) fn complete(zones: &mut Vec<Zone>, names: &mut SoundNames) {
    for key in all_keys().filter(|key| zones.iter().any(|zone| zone.keys.contains(key))) {
        if names.iter().all(|(named, _)| *named != key) {
            names.extend(drum_name(key).map(|name| (key, name.into())));
        }
    }
    fill_hat_edges(zones, names);
}

/// Returns a sound's keys. It fails if the sound's name or one of its keys is already `taken`.
fn keys_of(entry: &Fields<'_>, name: &str, taken: &SoundNames) -> Result<Vec<Key>, String> {
    let listed: Vec<WrittenKey> = entry.get("keys").unwrap_or_default();
    let mut keys = Vec::new();
    for key in entry.key("key").into_iter().chain(listed.iter().map(|key| key.0)) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    if !entry.has("key") && keys.is_empty() {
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

/// Gives the hi-hat's edge keys the ordinary hi-hat sounds, unless they have their own. Electronic
/// kits send many hits on those keys, which would otherwise be silent.
fn fill_hat_edges(zones: &mut Vec<Zone>, names: &mut SoundNames) {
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
        if let Some((_, name)) = names.iter().find(|(key, _)| *key == plain) {
            names.push((edge, name.clone()));
        }
    }
}
