//! Converts instruments to zones.

use std::{
    collections::{BTreeMap, HashSet},
    ops::RangeInclusive,
    path::Path,
};

use loop_core::{Key, Pan};

use super::{
    filter,
    instrument::{Component, Instrument, Layer, Selection},
    keys,
    samples::{SampleFile, Samples},
};
use crate::{
    Curve, Draft, Envelope, ModSource, ModTarget, Modulation, Problem, Zone,
    draft::path_from,
    name::folded,
    ron_writer::{Entry, Value},
    zone::{GAIN, TUNE},
};

const MAX_ZONES: usize = 20_000;
/// The cents to each side of a fully random pitch. An even spread of this width has the standard
/// deviation of Hydrogen's normal distribution, which is 40 cents.
const RANDOM_CENTS: f32 = 69.0;
/// Hydrogen's attack is steep at first, and is nearly over after this share of its time.
const RISE: f32 = 0.5;
/// The share of Hydrogen's decay or release that a smooth fall of the same steepness takes.
const FALL: f32 = 0.9;

type Placed<'a> = BTreeMap<Key, &'a Instrument>;

/// Returns the preset's `zones`, and before them the settings that all the zones share.
pub(super) fn write(
    placed: &Placed<'_>,
    samples: &Samples,
    preset: &Path,
    draft: &mut Draft,
) -> Result<Entry, Problem> {
    let (mut entries, mut settings, mut names) = (Vec::new(), Vec::new(), HashSet::new());
    for (&key, instrument) in placed {
        let mut name = instrument.name.clone();
        while name.is_empty() || !names.insert(String::from_iter(folded(&name))) {
            name = format!("{name} {}", key.get()).trim().into();
        }
        let own = zones_of(key, placed, samples, preset)?;
        for number in keys::all_of(key, placed) {
            for (index, (entry, playback)) in own.iter().enumerate() {
                let name = (index == 0).then_some(name.as_str());
                let head = Entry::default().with("key", number).with_some("name", name);
                entries.push(head.join(entry.clone()));
                settings.push(playback.clone());
            }
            check_count(entries.len(), instrument)?;
        }
    }
    draft.decide(format!("a kit; sounds: {}; zones: {}", placed.len(), entries.len()));
    let shared = Entry::shared(&settings);
    let zones = entries.into_iter().zip(settings).map(|(it, own)| it.join(own.without(&shared)));
    let zones = Vec::from_iter(zones);
    Ok(shared.with("zones", zones))
}

/// Returns the fields of each zone of the instrument on `key`: those that are its own, and those
/// that it may share with the other zones.
fn zones_of(
    key: Key,
    placed: &Placed<'_>,
    samples: &Samples,
    preset: &Path,
) -> Result<Vec<(Entry, Entry)>, Problem> {
    let (instrument, groups) = (placed[&key], choke_groups(key, placed));
    let mut zones = Vec::new();
    for (index, component) in instrument.components.iter().enumerate() {
        for (velocities, layers) in choices(component) {
            for (layer, turn) in layers.iter().zip(1..) {
                let Some(Ok(sample)) = samples.get(&layer.file) else { continue };
                let mut zone = zone(key, instrument, layer, sample);
                take_turn(&mut zone, component.selection, (turn, layers.len() as u16));
                zone.choke_time = zone.choke_time.filter(|_| groups.is_some());
                let range = Value::pair(*velocities.start(), *velocities.end());
                let entry = Entry::default()
                    .with_some("velocities", (velocities != (1..=127)).then_some(range))
                    .with("file", path_from(preset, &sample.path))
                    .with_some("stacked", (index > 0).then_some(true))
                    .with_some("choke_group", groups.as_ref().map(|(own, _)| own.as_str()))
                    .with_some("chokes", groups.as_ref().map(|(_, other)| other.as_str()))
                    .with_unless_default("gain", &zone.gain, &1.0)
                    .with_unless_default("tune", &zone.tune, &0.0);
                zones.push((entry, Entry::of_playback(&zone)));
            }
            check_count(zones.len(), instrument)?;
        }
    }
    Ok(zones)
}

fn check_count(zones: usize, instrument: &Instrument) -> Result<(), Problem> {
    if zones > MAX_ZONES {
        let cause = format!("over the limit of {MAX_ZONES} zones");
        return Err(Problem::at(instrument.place.clone(), cause));
    }
    Ok(())
}

/// Returns each range of velocities, with the layers that a note in that range chooses among.
fn choices(component: &Component) -> Vec<(RangeInclusive<u8>, Vec<&Layer>)> {
    let at = |velocity: u8| {
        let velocity = f32::from(velocity) / 127.0;
        let distance = |index: &usize| {
            let (low, high) = component.layers[*index].velocities;
            (low - velocity).max(velocity - high).max(0.0)
        };
        let all = 0..component.layers.len();
        let mut layers: Vec<_> = all.clone().filter(|index| distance(index) == 0.0).collect();
        if layers.is_empty() || component.selection == Selection::First {
            // A velocity that falls between the layers plays the nearest.
            layers = Vec::from_iter(all.min_by(|a, b| distance(a).total_cmp(&distance(b))));
        }
        layers
    };
    let velocities: Vec<_> = (1..=127).map(|velocity| (velocity, at(velocity))).collect();
    let runs = velocities.chunk_by(|a, b| a.1 == b.1).map(|run| {
        let layers = run[0].1.iter().map(|index| &component.layers[*index]);
        (run[0].0..=run[run.len() - 1].0, layers.collect())
    });
    runs.collect()
}

fn take_turn(zone: &mut Zone, selection: Selection, (turn, turns): (u16, u16)) {
    let share = |turn: u16| rounded(f32::from(turn) / f32::from(turns));
    match selection {
        Selection::Random => zone.chance = (share(turn - 1), share(turn)),
        _ => zone.sequence = (turn, turns),
    }
}

/// Returns a layer's settings. The zone has no samples and no velocities of its own.
fn zone(key: Key, instrument: &Instrument, layer: &Layer, sample: &SampleFile) -> Zone {
    let mut zone = Zone::new(key..=key, Vec::new());
    let (gain, pan) = level(instrument.pan, sample.is_mono);
    zone.gain = rounded(gain * layer.gain).min(*GAIN.end());
    zone.pan = Pan::new(rounded(pan)).unwrap_or_default();
    zone.tune = (layer.semitones * 100.0).round().clamp(*TUNE.start(), *TUNE.end());
    zone.one_shot = true;
    zone.velocity_curve = Curve::Linear;
    zone.velocity_tracking = instrument.follows_velocity.into();

    // Hydrogen's envelope runs on the sample's frames, so it is quicker at a higher pitch.
    let frames_a_second = sample.rate * (zone.tune / 1200.0).exp2();
    let seconds = |frames: f32| rounded(frames / frames_a_second).min(Envelope::MAX_SECONDS);
    let [attack, decay, release] = instrument.times;
    zone.attack = seconds(RISE * attack);
    if instrument.sustain < 1.0 {
        (zone.hold, zone.decay) = (seconds((1.0 - RISE) * attack), seconds(FALL * decay));
        zone.sustain = instrument.sustain;
    }
    // A drum plays to its end, so the release is heard only when another note stops it.
    zone.choke_time = Some(seconds(FALL * release));

    zone.filters = instrument.filter.map(|(c, r)| filter::matching(c, r)).unwrap_or_default();
    if instrument.random_pitch > 0.0 {
        let cents = rounded(RANDOM_CENTS * instrument.random_pitch);
        let random = Modulation::new(ModSource::Chance, ModTarget::Pitch, cents);
        zone.modulations = [random.with_curve(Curve::Bipolar(Curve::Linear.into()))].into();
    }
    zone
}

/// Returns the gain and the pan that give Hydrogen's level on each side. Hydrogen balances a mono
/// sample as it does a stereo one, but the sampler pans it at constant power.
fn level(balance: f32, is_mono: bool) -> (f32, f32) {
    let [left, right] = [1.0 - balance, 1.0 + balance].map(|side| side.min(1.0).powi(2));
    if is_mono { ((left + right).sqrt(), (right - left) / (left + right)) } else { (1.0, balance) }
}

/// Returns the choke group of the instrument on `key`, and the group that it chokes.
///
/// In a mute group each instrument stops the others, but not itself. A zone can choke only one
/// group, which is enough for a pair. A larger set shares a group, so its members stop themselves
/// too.
fn choke_groups(key: Key, placed: &Placed<'_>) -> Option<(String, String)> {
    let own = placed[&key];
    let is_member = |other: &&Key| {
        **other == key || own.mute_group.is_some() && placed[*other].mute_group == own.mute_group
    };
    let members: Vec<&Key> = placed.keys().filter(is_member).collect();
    let any_stops_itself = members.iter().any(|member| placed[*member].stops_itself);
    let name = |key: &Key| format!("key-{}", key.get());
    match members[..] {
        [_] if !any_stops_itself => None,
        [a, b] if !any_stops_itself => Some((name(&key), name(if *a == key { b } else { a }))),
        _ => Some((name(members[0]), name(members[0]))),
    }
}

/// Rounds to four decimal places, which are easy to read.
fn rounded(value: f32) -> f32 {
    (value * 1e4).round() / 1e4
}
