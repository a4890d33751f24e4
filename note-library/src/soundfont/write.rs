//! Writes regions as the zones of a preset.

use loop_core::Key;

use super::{
    Omissions,
    frames::{Frames, SampleFacts},
    playback,
    region::Region,
};
use crate::{
    Looping, Zone, drum_name,
    preset::SETTINGS,
    ron_writer::{Entry, Value},
    shared_modulations::take_shared_modulations,
};

/// Returns the preset's `zones`, after the settings that they all share. `file` is the font's path.
pub(super) fn zones(
    regions: &[(Region, SampleFacts)],
    file: &str,
    is_kit: bool,
    omissions: &mut Omissions,
) -> Entry {
    let frames: Vec<_> =
        regions.iter().map(|(region, sample)| Frames::of(region, sample)).collect();
    let zones = regions.iter().zip(&frames);
    let mut zones: Vec<_> =
        zones.map(|(region, frames)| playback::zone(region, frames, is_kit, omissions)).collect();
    let shared = take_shared_modulations(&mut zones);

    let mut sounding = [0; 128];
    let mut entries = Vec::new();
    for ((zone, Frames { trim, .. }), (region, _)) in zones.iter().zip(frames).zip(regions) {
        let entry = notes(zone, is_kit)
            .with_some("stacked", is_stacked(region, &mut sounding).then_some(true))
            .with("file", file)
            .with("sample", Value::number(region.sample.number))
            .with_some("right_sample", region.sample.right.map(Value::number))
            .with_unless_default("offset", &trim.offset, &0)
            .with_some("end", trim.end.map(Value::number))
            .with_some("choke_group", zone.choked_by.map(|class| class.to_string()))
            .with_some("chokes", zone.chokes.map(|class| class.to_string()))
            .with_some("looping", looping(&zone.looping))
            .with("gain", Value::number(zone.gain))
            .with_some("tune", (zone.tune != 0.0).then_some(f64::from(zone.tune)));
        entries.push(entry.join(Entry::of_playback(zone)));
    }
    Entry::hoist(&mut entries, SETTINGS)
        .with_some("modulations", (!shared.is_empty()).then_some(shared))
        .with("zones", entries)
}

/// Returns the fields that say which notes play a zone. A name makes the preset a kit.
fn notes(zone: &Zone, is_kit: bool) -> Entry {
    let key = |key: Key| if is_kit { Value::from(key.get()) } else { Value::from(key) };
    let (lowest, highest) = zone.keys.clone().into_inner();
    let name = || drum_name(lowest).map_or_else(|| format!("key-{}", lowest.get()), String::from);
    let velocities = Value::pair(*zone.velocities.start(), *zone.velocities.end());
    Entry::default()
        .with_some("name", is_kit.then(name))
        .with_some("key", (lowest == highest).then(|| key(lowest)))
        .with_some("keys", (lowest != highest).then(|| Value::pair(key(lowest), key(highest))))
        .with_some("root", zone.root.map(key))
        .with_some("velocities", (zone.velocities != (1..=127)).then_some(velocities))
}

/// Returns whether an earlier region plays any of this region's notes. `sounding` has a bit for
/// each velocity of each key, and the region's own are set.
fn is_stacked(region: &Region, sounding: &mut [u128; 128]) -> bool {
    let velocities = region.velocities.clone().fold(0, |bits, velocity| bits | 1 << velocity);
    let mut earlier = 0;
    for key in region.keys.clone().map(usize::from) {
        earlier |= sounding[key];
        sounding[key] |= velocities;
    }
    earlier & velocities != 0
}

fn looping(looping: &Looping) -> Option<Value> {
    match looping {
        Looping::FromSample => None,
        Looping::Frames(frames) => {
            Some(Value::Variant("Frames", [frames.start, frames.end].map(Value::number).into()))
        }
        _ => Some(Value::Plain(format!("{looping:?}"))),
    }
}
