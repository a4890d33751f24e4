//! Reads zones that are written out in full, for layouts that `notes` and `sounds` cannot describe.

use ron::value::RawValue;

use super::{
    Layout, Placed, all_keys,
    choke::{CHOKE, Groups},
    fields::{Fields, Schema},
    kit::SoundNames,
    layer::{AUDIO_FIELDS, TOP_VELOCITY},
    reader::Reader,
    settings::{SETTINGS, Settings},
};
use crate::Zone;

/// A wave becomes a zone for every few keys, so a short file could otherwise make millions.
const MAX_ZONES_BEFORE_WAVE: usize = 100_000;

const ZONE: Schema = Schema {
    name: "Zone",
    fields: &[
        &["key", "keys", "root", "velocities", "name", "stacked"],
        &["sample", "right_sample"],
        CHOKE,
        AUDIO_FIELDS,
        SETTINGS,
    ],
};

/// Reads the zones, and adds the names that they give their keys to `names`.
pub(super) fn read<'a>(
    reader: &'a Reader<'a>,
    raws: &[&'a RawValue],
    settings: &Settings,
    groups: &mut Groups,
    names: &mut SoundNames,
) -> Vec<Placed> {
    let mut zones = Vec::new();
    for raw in reader.until_problem_limit(raws) {
        let Some(entry) = Fields::read(reader, Some(raw), &ZONE) else { continue };
        if entry.has("key") == entry.has("keys") {
            entry.report("a zone has `key`, or `keys: (lowest, highest)`");
        }
        let keys = entry.key_range("keys").or(entry.key("key").map(|key| key..=key));
        let root = entry.key("root");
        let (softest, hardest) = entry.get("velocities").unwrap_or((1, TOP_VELOCITY));
        let velocities = softest.max(1)..=hardest;
        let in_order = !velocities.is_empty() && hardest <= TOP_VELOCITY;
        if !in_order {
            entry.report_at("velocities", "velocities go from soft to hard, within 1 to 127");
        }
        let (chokes, choked_by) = groups.read(&entry, None);
        let stacked = entry.get("stacked").unwrap_or(false);
        let layout = if stacked { Layout::Stacked } else { Layout::Written };
        let name: Option<String> = entry.get("name");
        let layer = reader.layer(&entry, None, velocities, settings.with(&entry));
        if layer.wave().is_some() && root.is_some() {
            entry
                .report_at("root", "a `Wave` plays each key at its own pitch, so it has no `root`");
        }

        let Some(keys) = keys.filter(|_| in_order) else { continue };
        let lowest = *keys.start();
        if names.iter().all(|(key, _)| *key != lowest) {
            names.extend(name.map(|name| (lowest, name)));
        }
        let placed = match layer.wave() {
            Some(_) if zones.len() > MAX_ZONES_BEFORE_WAVE => {
                entry.report(format!("waves make over the limit of {MAX_ZONES_BEFORE_WAVE} zones"));
                break;
            }
            Some(_) => {
                let keys: Vec<_> = all_keys().filter(|key| keys.contains(key)).collect();
                layer.wave_zones(reader, &keys)
            }
            None => vec![layer.zone(reader, keys, lowest)],
        };
        for Placed { zone, place, .. } in placed {
            let root = if layer.wave().is_some() { zone.root } else { root };
            zones.push(Placed { zone: Zone { root, chokes, choked_by, ..zone }, place, layout });
        }
    }
    zones
}
