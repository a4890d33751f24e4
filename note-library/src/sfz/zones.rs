//! Converts regions to zones. Regions that play in sequence or at random become the round-robins of
//! one zone.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::RangeInclusive,
    path::Path,
};

use super::{region::LoopMode, samples::Playable};
use crate::{
    Draft, Looping, Problem,
    draft::path_from,
    name::key_numbered,
    ron_writer::{Entry, Value},
    zone::GAIN,
};

const SETTINGS: [&str; 8] =
    ["gain", "tune", "pan", "attack", "release", "velocity_tracking", "one_shot", "looping"];
/// Cents by which round-robins may differ and still share one tuning.
const SAME_TUNE: f64 = 10.0;

pub(super) fn write(regions: Vec<Playable>, preset: &Path, draft: &mut Draft) -> Entry {
    let zones = round_robins(regions, draft);
    let firsts = || zones.iter().map(|takes| &takes[0]);
    let choking: BTreeSet<i64> = firsts().map(|first| first.region.group).collect();
    let mut groups: BTreeSet<i64> = firsts().map(|first| first.region.off_by).collect();
    groups.retain(|group| *group != 0 && choking.contains(group));
    let group = |number: i64| groups.contains(&number).then(|| number.to_string());
    let is_kit = firsts().all(Playable::is_hit);

    let mut entries = Vec::new();
    for (index, takes) in zones.iter().enumerate() {
        let (first, keys, velocities) = (&takes[0], takes[0].keys(), takes[0].velocities());
        let key = |number: &u8| match key_numbered(*number) {
            Some(key) if !is_kit => Value::from(key),
            _ => Value::from(*number),
        };
        let entry = match keys.len() {
            1 => Entry::default().with("key", key(keys.start())),
            _ => Entry::default().with("keys", Value::pair(key(keys.start()), key(keys.end()))),
        };
        let is_stacked = firsts().take(index).any(|earlier| {
            overlap(&keys, &earlier.keys()) && overlap(&velocities, &earlier.velocities())
        });
        let layer = Value::pair(*velocities.start(), *velocities.end());
        let files = takes.iter().map(|take| path_from(preset, &take.path)).collect();
        let entry = entry
            .with_some("root", first.root.filter(|_| !is_kit))
            .with_some("velocities", (velocities != (1..=127)).then_some(layer))
            .with_all(["file", "files"], files)
            .with_some("stacked", is_stacked.then_some(true))
            .with_some("choke_group", group(first.region.off_by))
            .with_some("chokes", group(first.region.group));
        if first.gain() > (*GAIN.end()).into() {
            let cause = format!("its gain of {:.1} is lowered to {}", first.gain(), GAIN.end());
            draft.warnings.push(Problem::at(first.region.place.clone(), cause));
        }
        entries.push(entry.join(trim(takes)).join(first.settings()));
    }
    let regions: usize = zones.iter().map(Vec::len).sum();
    draft.decide(format!("regions carried over: {regions}; zones: {}", zones.len()));
    Entry::hoist(&mut entries, &SETTINGS).with("zones", entries)
}

/// Groups the regions into zones. Each zone's regions are sorted in round-robin order.
fn round_robins(regions: Vec<Playable>, draft: &mut Draft) -> Vec<Vec<Playable>> {
    let mut zones: Vec<Vec<Playable>> = Vec::new();
    let (mut seen, mut indices) = (BTreeMap::new(), BTreeMap::new());
    for playable in regions {
        let region = &playable.region;
        let mut index = zones.len();
        if region.seq_length > 1 || region.random != [0.0, 1.0] {
            // A second region at the same round-robin position is another microphone, so it goes in
            // a separate zone.
            let area = (playable.keys().into_inner(), playable.velocities().into_inner());
            let repeats = seen.entry((area, playable.turn())).and_modify(|n| *n += 1).or_insert(0);
            index = *indices.entry((area, *repeats)).or_insert(index);
        }
        match zones.get_mut(index) {
            None => zones.push(vec![playable]),
            Some(takes) if takes[0].plays_like(&playable) => takes.push(playable),
            Some(_) => region.leave_out("a round-robin with another pitch or loop", draft),
        }
    }
    zones.iter_mut().for_each(|takes| takes.sort_by_key(Playable::turn));
    let differ = |takes: &&Vec<Playable>| takes.iter().any(|t| t.settings() != takes[0].settings());
    let untrimmed =
        zones.iter().filter(|takes| takes.iter().any(|t| t.trim != takes[0].trim)).count();
    if untrimmed > 0 {
        draft.decide(format!(
            "zones whose round-robins all take the least offset and the last end: {untrimmed}"
        ));
    }
    let uneven = zones.iter().filter(differ).count();
    if uneven > 0 {
        draft.decide(format!("zones whose round-robins all take the first's settings: {uneven}"));
    }
    zones
}

/// Returns a zone's `offset` and `end`, chosen so that none of its round-robins is cut short.
fn trim(takes: &[Playable]) -> Entry {
    let offset = takes.iter().map(|take| take.trim.offset).min().filter(|offset| *offset > 0);
    let end = takes.iter().try_fold(0, |last, take| Some(take.trim.end?.max(last)));
    Entry::default()
        .with_some("offset", offset.map(Value::number))
        .with_some("end", end.map(Value::number))
}

impl Playable {
    fn keys(&self) -> RangeInclusive<u8> {
        self.region.keys[0].max(0) as u8..=self.region.keys[1].min(127) as u8
    }

    fn velocities(&self) -> RangeInclusive<u8> {
        self.region.velocities[0].max(1) as u8..=self.region.velocities[1].min(127) as u8
    }

    fn turn(&self) -> (i64, i64) {
        (self.region.seq_position, (self.region.random[0] * 1e6) as i64)
    }

    fn is_one_shot(&self) -> bool {
        self.region.loop_mode == Some(LoopMode::OneShot)
    }

    /// Returns whether the region plays to its end at its own pitch, as a drum does.
    fn is_hit(&self) -> bool {
        self.is_one_shot() && self.root.is_none_or(|root| self.keys() == (root.get()..=root.get()))
    }

    fn plays_like(&self, other: &Self) -> bool {
        (self.root, &self.looping) == (other.root, &other.looping)
            && (self.tune - other.tune).abs() <= SAME_TUNE
    }

    fn gain(&self) -> f64 {
        let region = &self.region;
        10_f64.powf(region.volumes.iter().sum::<f64>() / 20.0) * region.amplitude / 100.0
    }

    fn settings(&self) -> Entry {
        let region = &self.region;
        let unless = |default: f64, value: f64| (value != default).then_some(value);
        let looping = match &self.looping {
            Looping::FromSample => None,
            Looping::Off => Some("Off".into()),
            Looping::Whole => Some("Whole".into()),
            Looping::Frames(frames) => Some(format!("Frames({}, {})", frames.start, frames.end)),
        };
        Entry::default()
            .with_some("gain", unless(1.0, self.gain().min((*GAIN.end()).into())))
            .with_some("tune", unless(0.0, self.tune))
            .with_some("pan", unless(0.0, region.pan / 100.0))
            .with_some("attack", unless(0.0, region.attack))
            .with("release", region.release)
            .with("velocity_tracking", region.veltrack / 100.0)
            .with_some("one_shot", self.is_one_shot().then_some(true))
            .with_some("looping", looping.map(Value::Plain))
    }
}

fn overlap(a: &RangeInclusive<u8>, b: &RangeInclusive<u8>) -> bool {
    a.start() <= b.end() && b.start() <= a.end()
}
