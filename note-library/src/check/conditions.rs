//! Finds the notes that a preset's sequences, chances and key switches leave silent.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::{
    Problem, Trigger, Zone, pitch_name,
    preset::{PartialPreset, Placed, all_keys},
};

pub(super) fn faults(preset: &PartialPreset) -> Vec<Problem> {
    let mut faults = Vec::from_iter(no_default_switch(preset));
    // An entry whose keys could not be read may have been meant to fill any gap.
    if !preset.misplaced {
        let length = |zone: &Zone| Some(zone.sequence.1).filter(|turns| *turns > 1);
        let is_random = |zone: &Zone| (zone.chance != (0.0, 1.0)).then_some(());
        faults.extend(gaps(preset, length, missing_turn));
        faults.extend(gaps(preset, is_random, missing_chance));
    }
    faults
}

fn no_default_switch(preset: &PartialPreset) -> Option<Problem> {
    let switched = || preset.zones.iter().filter(|placed| placed.zone.switches.is_some());
    let is_selected = |Placed { zone, .. }: &Placed| {
        zone.switches.as_ref().zip(zone.default_switch).is_some_and(|(keys, it)| keys.contains(&it))
    };
    let first = switched().next().filter(|_| !switched().any(is_selected))?;
    let why = match first.zone.default_switch {
        None => "there is no `default_switch`".into(),
        Some(key) => format!("no zone has the `default_switch`, {}", pitch_name(key)),
    };
    Some(first.problem(format!("silent until a key switch is pressed: {why}")))
}

/// Looks for a gap in each set of zones that share out the notes of one key and velocity. `set_of`
/// names a zone's set, if it is in one. A gap is reported once, at the set's first zone.
fn gaps<Set: Ord>(
    preset: &PartialPreset,
    set_of: impl Fn(&Zone) -> Option<Set>,
    gap_in: impl Fn(&[&Placed]) -> Option<String>,
) -> Vec<Problem> {
    let (mut faults, mut reported) = (Vec::new(), HashSet::new());
    for key in all_keys() {
        let mut sets: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for placed in preset.on(key) {
            let Some(set) = set_of(&placed.zone) else { continue };
            let switches = placed.zone.switches.as_ref().map(|keys| (keys.start(), keys.end()));
            let is_release = placed.zone.trigger == Trigger::Release;
            sets.entry((set, switches, is_release)).or_default().push(placed);
        }
        for zones in sets.values() {
            // The zones that sound change only where a range of velocities starts or ends.
            let ranges = zones.iter().map(|placed| &placed.zone.velocities);
            let edges: BTreeSet<u8> = ranges.flat_map(|it| [*it.start(), it.end() + 1]).collect();
            for velocity in edges {
                let mut zones = zones.clone();
                zones.retain(|placed| placed.zone.velocities.contains(&velocity));
                if let Some(first) = zones.first()
                    && let Some(gap) = gap_in(&zones)
                    && reported.insert(first.place.position)
                {
                    let note = format!("{} at velocity {velocity}", pitch_name(key));
                    faults.push(first.problem(format!("gap: no zone has {gap}, on {note}")));
                }
            }
        }
    }
    faults
}

fn missing_turn(zones: &[&Placed]) -> Option<String> {
    let taken: HashSet<u16> = zones.iter().map(|placed| placed.zone.sequence.0).collect();
    let turns = zones.first()?.zone.sequence.1;
    let turn = (1..=turns).find(|turn| !taken.contains(turn))?;
    Some(format!("turn {turn} of this `sequence` of {turns}"))
}

fn missing_chance(zones: &[&Placed]) -> Option<String> {
    let mut ranges: Vec<_> = zones.iter().map(|placed| placed.zone.chance).collect();
    ranges.push((1.0, 1.0));
    ranges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut covered = 0.0_f32;
    for (start, end) in ranges {
        if start > covered {
            return Some(format!("the `chance` from {covered} to {start}"));
        }
        covered = covered.max(end);
    }
    None
}
