//! Writes the zones as RON, with the settings that they share written once above them.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    controllers::Controllers,
    convert::{Converted, tidy},
    report::Report,
    samples::Audio,
};
use crate::{
    EnvelopeCurve, Looping, ModTarget, Zone,
    draft::check_size,
    name::key_numbered,
    preset::{MAX_CHOKE_GROUPS, SETTINGS},
    ron_writer::{Entry, Value},
    shared_modulations::take_shared_modulations,
};

/// The settings whose values combine with those of the preset, and do not replace them.
const COMBINED: [&str; 3] = ["gain", "tune", "modulations"];

pub fn preset(
    mut zones: Vec<Converted>,
    controllers: &Controllers,
    default_switch: Option<i32>,
    report: &mut Report,
) -> Result<Entry, String> {
    // If no zone decays or releases, the curve is never heard. Use `Smooth`, which plays on the
    // cheaper plain voice.
    if zones.iter().all(|it| never_falls(&it.zone)) {
        zones.iter_mut().for_each(|it| it.zone.curve = EnvelopeCurve::Smooth);
    }
    number_polyphony_groups(&mut zones);
    let defaults: BTreeMap<_, _> =
        controllers.midi_defaults().map(|(n, it)| (n, tidy(it))).collect();
    let modulations = take_shared_modulations(zones.iter_mut().map(|it| &mut it.zone));
    let mut entries = entries(&zones)?;
    let replaced: Vec<_> = SETTINGS.iter().copied().filter(|it| !COMBINED.contains(it)).collect();
    let recipes = recipes(&zones);
    Ok(Entry::hoist(&mut entries, &["gain", "tune"])
        .join(Entry::hoist_commonest(&mut entries, &replaced))
        .with_some("default_switch", starting_switch(&zones, default_switch, report))
        .with_some("controllers", (!defaults.is_empty()).then(|| Value::of(&defaults)))
        .with_some("modulations", (!modulations.is_empty()).then_some(modulations))
        .with_some("recipes", (!recipes.is_empty()).then_some(Value::Map(recipes)))
        .with("zones", entries))
}

/// Returns whether a zone's level has no decay and no release, so that their curve is never heard.
fn never_falls(zone: &Zone) -> bool {
    let decays =
        zone.sustain < 1.0 || zone.modulations.iter().any(|it| it.to == ModTarget::Sustain);
    zone.plays_to_end() && zone.choke_time.is_none() && !decays
}

fn entries(zones: &[Converted]) -> Result<Vec<Entry>, String> {
    let is_kit = zones.iter().all(Converted::is_hit);
    let choke_groups = choke_groups(zones)?;
    let group = |number: i64| choke_groups.contains(&number).then(|| number.to_string());
    // Each key has a bit for each velocity that an earlier zone plays.
    let (mut covered, mut bytes) = ([0_u128; 128], 0);
    let mut entries = Vec::new();
    for converted in zones {
        let Zone { keys, velocities, .. } = &converted.zone;
        let bits = velocities.clone().fold(0, |bits, velocity| bits | 1 << velocity);
        let on_keys = &mut covered[keys.start().get().into()..=keys.end().get().into()];
        let is_stacked = on_keys.iter().any(|earlier| earlier & bits != 0);
        on_keys.iter_mut().for_each(|earlier| *earlier |= bits);
        let entry = converted
            .placing(is_kit)
            .with_some("stacked", is_stacked.then_some(true))
            .with_some("choke_group", group(converted.off_by))
            .with_some("chokes", group(converted.group))
            .join(converted.settings());
        // A few inherited opcodes can stand for a great deal of text.
        bytes += Value::Entry(entry.clone()).one_line_length();
        check_size(bytes)?;
        entries.push(entry);
    }
    Ok(entries)
}

/// Returns the groups that have a region, and that stop some region.
fn choke_groups(zones: &[Converted]) -> Result<BTreeSet<i64>, String> {
    let choking: BTreeSet<_> = zones.iter().map(|it| it.group).filter(|it| *it != 0).collect();
    let groups: BTreeSet<_> =
        zones.iter().map(|it| it.off_by).filter(|it| choking.contains(it)).collect();
    if groups.len() > MAX_CHOKE_GROUPS {
        return Err(format!("over the limit of {MAX_CHOKE_GROUPS} groups in `off_by`"));
    }
    Ok(groups)
}

fn number_polyphony_groups(zones: &mut [Converted]) {
    let mut numbers = BTreeMap::new();
    for Converted { zone, polyphony_scope, .. } in zones {
        if let Some(scope) = *polyphony_scope {
            // Group 0 is left to the zones that have no limit.
            let next = numbers.len() as u32 + 1;
            zone.polyphony_group = *numbers.entry(scope).or_insert(next);
        }
    }
}

/// Returns the key switch that counts as pressed at first. With no `sw_default` a player would be
/// silent until one is pressed, and so the first region's is taken.
fn starting_switch(
    zones: &[Converted],
    written: Option<i32>,
    report: &mut Report,
) -> Option<Value> {
    let first = *zones.iter().find_map(|it| it.zone.switches.as_ref())?.start();
    let key = written.and_then(key_numbered).unwrap_or_else(|| {
        report.draft.decide(format!("with no sw_default, key switch {} is on", first.get()));
        first
    });
    Some(key.into())
}

fn recipes(zones: &[Converted]) -> Vec<(Value, Value)> {
    let used = zones.iter().filter_map(|it| match it.audio {
        Audio::Generated(generator) => Some((generator.name, generator.recipe)),
        Audio::File(_) => None,
    });
    let used: BTreeMap<_, _> = used.collect();
    used.into_iter().map(|(name, recipe)| (name.into(), Value::Plain(recipe.into()))).collect()
}

impl Converted {
    /// Returns whether the zone plays to its end at its own pitch, as a drum does.
    fn is_hit(&self) -> bool {
        let Zone { one_shot, root, keys, .. } = &self.zone;
        *one_shot && root.is_none_or(|root| *keys == (root..=root))
    }

    /// Returns the fields that say what the zone plays, and on which notes.
    fn placing(&self, is_kit: bool) -> Entry {
        let Zone { keys, velocities, root, .. } = &self.zone;
        let [lowest, highest] = [keys.start(), keys.end()]
            .map(|key| if is_kit { Value::from(key.get()) } else { Value::from(*key) });
        let entry = match lowest == highest {
            true => Entry::default().with("key", lowest),
            false => Entry::default().with("keys", Value::pair(lowest, highest)),
        };
        let layer = Value::pair(*velocities.start(), *velocities.end());
        let entry = entry
            .with_some("root", root.filter(|_| !is_kit))
            .with_some("velocities", (*velocities != (1..=127)).then_some(layer));
        match &self.audio {
            Audio::File(file) => entry.with("file", file.path.as_str()),
            Audio::Generated(generator) => entry.with("recipe", generator.name),
        }
    }

    fn settings(&self) -> Entry {
        let Self { zone, trim, .. } = self;
        let looping = match &zone.looping {
            Looping::FromSample => None,
            Looping::Off => Some("Off".into()),
            Looping::Whole => Some("Whole".into()),
            Looping::Frames(frames) => Some(format!("Frames({}, {})", frames.start, frames.end)),
        };
        Entry::default()
            .with_unless_default("offset", &trim.offset, &0)
            .with_some("end", trim.end.map(Value::number))
            .with_some("looping", looping.map(Value::Plain))
            .with_unless_default("gain", &zone.gain, &1.0)
            .with_unless_default("tune", &zone.tune, &0.0)
            .join(Entry::of_playback(zone))
    }
}
