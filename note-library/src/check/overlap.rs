//! Finds zones that sound together on one note.

use std::collections::HashSet;

use super::coverage::span;
use crate::{
    ModSource, ModTarget, Modulation, Problem, Zone,
    preset::{Layout, PartialPreset, Placed, all_keys},
};

/// The number of earlier zones on its key that a zone is compared with. The limit keeps the time
/// linear in the number of zones.
const MAX_COMPARED: usize = 256;

/// Reports each zone that sounds together with an earlier zone. A zone is reported only once.
pub(super) fn faults(preset: &PartialPreset) -> Vec<Problem> {
    let (mut faults, mut reported) = (Vec::new(), HashSet::new());
    for key in all_keys() {
        let mut zones = preset.on(key);
        zones.retain(|placed| placed.layout != Layout::Stacked);
        let new = pairs(&zones).filter(|(placed, _)| reported.insert(placed.place.position));
        faults.extend(new.map(|(placed, other)| describe(placed, other)));
    }
    faults
}

/// Pairs each of one key's zones with an earlier zone that sounds together with it, if any.
pub(super) fn pairs<'a>(zones: &[&'a Placed]) -> impl Iterator<Item = (&'a Placed, &'a Placed)> {
    zones.iter().enumerate().filter_map(|(index, placed)| {
        let mut earlier = zones[..index].iter().rev().take(MAX_COMPARED);
        Some((*placed, *earlier.find(|other| sound_together(&placed.zone, &other.zone))?))
    })
}

fn sound_together(a: &Zone, b: &Zone) -> bool {
    let ranges_meet = |(number, own): (&u8, &(f32, f32))| {
        b.when.get(number).is_none_or(|other| own.0 <= other.1 && other.0 <= own.1)
    };
    let switches = a.switches.as_ref().zip(b.switches.as_ref());
    a.velocities.start() <= b.velocities.end()
        && b.velocities.start() <= a.velocities.end()
        && a.trigger == b.trigger
        && turns_meet(a.sequence, b.sequence)
        && a.chance.0.max(b.chance.0) < a.chance.1.min(b.chance.1)
        && switches.is_none_or(|(a, b)| a.start() <= b.end() && b.start() <= a.end())
        && a.when.iter().all(ranges_meet)
        && fades(a).eq(fades(b))
}

/// Returns whether two sequences ever have their turn on the same note. They do if their turns
/// differ by a multiple of the greatest common divisor of their lengths.
fn turns_meet((a, mut divisor): (u16, u16), (b, mut rest): (u16, u16)) -> bool {
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    a.abs_diff(b).is_multiple_of(divisor)
}

/// Returns the modulations that fade a zone in or out. Zones that differ in these are a crossfade.
fn fades(zone: &Zone) -> impl Iterator<Item = &Modulation> {
    zone.modulations.iter().filter(|it| {
        it.to == ModTarget::Gain
            && matches!(it.from, ModSource::Velocity | ModSource::Key | ModSource::Controller(_))
    })
}

fn describe(placed: &Placed, other: &Placed) -> Problem {
    let (a, b) = (&placed.zone, &other.zone);
    let keys = span(*a.keys.start().max(b.keys.start()), *a.keys.end().min(b.keys.end()));
    let soft = a.velocities.start().max(b.velocities.start());
    let hard = a.velocities.end().min(b.velocities.end());
    let (line, _) = other.place.position.unwrap_or_default();
    placed.problem(format!(
        "overlap: this and line {line} both sound on {keys} at velocities {soft} to {hard}; \
         if that is meant, add `stacked: true`"
    ))
}
