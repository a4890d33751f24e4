//! Finds LFOs and envelopes that change nothing, because no modulation comes from them.

use std::collections::HashSet;

use crate::{
    ModSource, Problem, Zone,
    preset::{PartialPreset, Placed},
};

/// Reports each unused source once. Zones inherit LFOs and envelopes, so a source counts as used if
/// any of the zones that have it uses it.
pub(super) fn faults(preset: &PartialPreset) -> Vec<Problem> {
    let all =
        || preset.zones.iter().flat_map(|placed| sources(&placed.zone).map(move |it| (placed, it)));
    let uses =
        |Placed { zone, .. }: &Placed, source| zone.modulations.iter().any(|it| it.from == source);
    let used = all().filter(|(placed, (source, _))| uses(placed, *source));
    let mut settled: HashSet<_> = used.map(|(_, (_, identity))| identity).collect();
    let unused = all().filter_map(|(placed, (source, identity))| {
        let cause = || format!("unused: no modulation has `from: {source:?}`, so it does nothing");
        settled.insert(identity).then(|| placed.problem(cause()))
    });
    unused.collect()
}

/// Returns a zone's LFOs and envelopes, each with a text that is the same for its inherited copies.
fn sources(zone: &Zone) -> impl Iterator<Item = (ModSource, String)> {
    let lfos = zone.lfos.iter().zip(1..).map(|(it, n)| (ModSource::Lfo(n), format!("{n} {it:?}")));
    let envelopes = zone.mod_envelopes.iter().zip(1..);
    lfos.chain(envelopes.map(|(it, n)| (ModSource::Envelope(n), format!("{n} {it:?}"))))
}
