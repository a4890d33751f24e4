//! Finds gaps in the keys and velocities that a preset covers.

use std::collections::BTreeMap;

use loop_core::Key;

use crate::{
    PresetKind, Problem, Trigger, pitch_name,
    preset::{Layout, PartialPreset, Placed, all_keys},
};

/// The most semitones allowed between two samples. In a wider gap, the keys in the middle sound
/// like neither sample.
const WIDEST_STEP: u8 = 12;

pub(super) fn faults(preset: &PartialPreset) -> Vec<Problem> {
    let by_key: Vec<_> = all_keys().map(|key| (key, covering(preset, key))).collect();
    let mut faults = Vec::new();
    // If an entry's keys could not be read, it may have been meant to fill any gap, so no gaps are
    // reported.
    if preset.misplaced {
        return faults;
    }
    for run in by_key.chunk_by(|a, b| {
        a.1.is_empty() == b.1.is_empty() && velocity_gaps(&a.1) == velocity_gaps(&b.1)
    }) {
        let ((first, zones), (last, _)) = (&run[0], &run[run.len() - 1]);
        let keys = span(*first, *last);
        if let Some(zone) = zones.first() {
            faults.extend(velocity_gaps(zones).into_iter().map(|(soft, hard)| {
                zone.problem(format!(
                    "gap: nothing sounds on {keys} at velocities {soft} to {hard}"
                ))
            }));
        } else if preset.kind == PresetKind::Keyboard
            && first.get() > 0
            && let Some((_, above)) = by_key.get(usize::from(last.get()) + 1)
        {
            faults.push(above[0].problem(format!("gap: nothing sounds on {keys}")));
        }
    }
    faults.extend(missing_notes(preset));
    faults
}

/// Returns the ranges of velocities at which none of a key's zones sounds.
pub(super) fn velocity_gaps(zones: &[&Placed]) -> Vec<(u8, u8)> {
    let sounds = |velocity: &u8| zones.iter().any(|it| it.zone.velocities.contains(velocity));
    let silent: Vec<u8> = (1..=127).filter(|velocity| !sounds(velocity)).collect();
    silent.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run[run.len() - 1])).collect()
}

/// Returns the zones that pressing a key may start. A release sample alone leaves its key silent.
pub(super) fn covering(preset: &PartialPreset, key: Key) -> Vec<&Placed> {
    let mut zones = preset.on(key);
    zones.retain(|placed| placed.zone.trigger != Trigger::Release);
    zones
}

/// Reports two neighbouring `notes` that are much further apart than the others, since a note
/// between them was probably left out.
fn missing_notes(preset: &PartialPreset) -> Vec<Problem> {
    let notes = preset.zones.iter().filter(|placed| placed.layout == Layout::Nearest);
    if notes.clone().any(Placed::is_synthesised) {
        return Vec::new();
    }
    let roots: BTreeMap<_, _> = notes.rev().filter_map(|it| Some((it.zone.root?, it))).collect();
    let pairs = || roots.keys().zip(roots.iter().skip(1));
    let mut steps: Vec<u8> = pairs().map(|(low, (high, _))| high.get() - low.get()).collect();
    steps.sort_unstable();
    let usual = steps.get(steps.len() / 2).filter(|_| steps.len() > 2).unwrap_or(&WIDEST_STEP);
    let gaps = pairs().filter_map(|(low, (high, placed))| {
        let step = high.get() - low.get();
        let keys = span(Key::new(low.get() + 1).ok()?, Key::new(high.get() - 1).ok()?);
        let (low, high) = (pitch_name(*low), pitch_name(*high));
        let cause =
            format!("gap: no sample for {keys}, so {low} and {high} are pitched to fill it");
        (step >= 2 * usual || step > WIDEST_STEP).then(|| placed.problem(cause))
    });
    gaps.collect()
}

pub(super) fn span(first: Key, last: Key) -> String {
    if first == last {
        pitch_name(first)
    } else {
        format!("{} to {}", pitch_name(first), pitch_name(last))
    }
}
