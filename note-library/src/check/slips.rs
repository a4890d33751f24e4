//! Finds settings that are valid, but that are hardly ever what was meant.

use std::collections::HashSet;

use crate::{
    Curve, ModTarget, Problem, Trigger, Zone,
    preset::{PartialPreset, Placed},
};

/// Reports each slip once, because zones inherit their settings.
pub(super) fn faults(preset: &PartialPreset) -> Vec<Problem> {
    let mut seen = HashSet::new();
    let slips = preset.zones.iter().flat_map(|it| slips(&it.zone).map(move |cause| (it, cause)));
    let new = slips.filter(|(_, cause)| seen.insert(cause.clone()));
    new.map(|(placed, cause)| placed.problem(cause)).chain(only_releases(preset)).collect()
}

fn slips(zone: &Zone) -> impl Iterator<Item = String> {
    let tiny = zone.controllers.iter().filter(|(_, value)| is_tiny(**value));
    let controllers = tiny.map(|(number, value)| {
        format!("scale: controller {number} is set to {value}, but its values run from 0 to 127")
    });
    let curves = zone.modulations.iter().flat_map(|it| [&it.curve, &it.via_curve]);
    let places = curves.chain([&zone.velocity_curve]).filter_map(last_place);
    let curves = places
        .filter(|place| is_tiny(*place))
        .map(|place| format!("scale: a curve ends at {place}, but its places run from 0 to 127"));
    let silence = "silent: `sustain` is 0 and there is no `decay`, so a note ends as it starts";
    controllers.chain(curves).chain(ends_at_once(zone).then(|| silence.into()))
}

/// Returns whether a value on MIDI's scale looks as if it was written on a scale of 0 to 1.
fn is_tiny(value: f32) -> bool {
    value > 0.0 && value <= 1.0
}

/// Returns the highest place that a curve names, if it names any.
fn last_place(curve: &Curve) -> Option<f32> {
    match curve {
        Curve::FadeIn(_, end) | Curve::FadeOut(_, end) => Some(*end),
        Curve::Points(points) => points.last().map(|point| point.0),
        Curve::Reversed(curve) | Curve::Bipolar(curve) => last_place(curve),
        _ => None,
    }
}

fn ends_at_once(zone: &Zone) -> bool {
    let may_lengthen = |to| matches!(to, ModTarget::Time(_) | ModTarget::Sustain);
    [zone.attack, zone.hold, zone.decay, zone.sustain] == [0.0; 4]
        && !zone.modulations.iter().any(|it| may_lengthen(it.to))
}

fn only_releases(preset: &PartialPreset) -> Option<Problem> {
    let is_release = |placed: &Placed| placed.zone.trigger == Trigger::Release;
    let first = preset.zones.first()?;
    let cause = "silent until a key is released: every zone has `trigger: Release`";
    (!preset.misplaced && preset.zones.iter().all(is_release)).then(|| first.problem(cause))
}
