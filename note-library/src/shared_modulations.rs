//! Finds the modulations that an imported preset can write once, above its zones.

use crate::{Modulation, Zone, ron_writer::Value};

/// Removes the modulations that every zone has, and returns them as RON. A repeated modulation is
/// taken as many times as every zone has it.
pub(crate) fn take_shared_modulations<'a>(
    zones: impl IntoIterator<Item = &'a mut Zone>,
) -> Vec<Value> {
    let zones = Vec::from_iter(zones);
    let mut shared = zones.first().map(|zone| zone.modulations.to_vec()).unwrap_or_default();
    for zone in &zones {
        shared = split_off(&shared, &zone.modulations).0;
    }
    for zone in zones {
        zone.modulations = split_off(&zone.modulations, &shared).1.into();
    }
    shared.iter().map(Value::of).collect()
}

/// Splits modulations into those that `others` also has and the rest. Each of `others` is matched
/// only once.
fn split_off(own: &[Modulation], others: &[Modulation]) -> (Vec<Modulation>, Vec<Modulation>) {
    let mut others = Vec::from_iter(others);
    own.iter().cloned().partition(|modulation| {
        others.iter().position(|other| *other == modulation).map(|at| others.remove(at)).is_some()
    })
}
