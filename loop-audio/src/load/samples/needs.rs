//! Works out what a preset's zones need from each of their samples.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::{Range, RangeInclusive},
};

use note_library::{Looping, ModSource, ModTarget, Modulation, Problem, SampleSource, Zone};

use super::residency::MAX_STREAMED_OFFSET;
use crate::prepared::{SampleFormat, VIBRATO_ROOM_CENTS, pitch};

/// A sample and the way in which it loops, which together give the frames that play.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct SoundKey {
    pub source: SampleSource,
    looping: Looping,
}

/// What the zones that share a sound need from it.
pub(super) struct Needs {
    /// The pitches at which notes start, as ratios.
    pub pitches: RangeInclusive<f64>,
    /// Whether a voice may jump to any part of the sample, which a stream cannot do.
    pub seeks: bool,
}

impl SoundKey {
    /// Returns the keys of a zone's round-robins. The second list has the same samples without their
    /// loops, if the release ends a loop.
    pub fn all_of(zone: &Zone) -> [Vec<Self>; 2] {
        let keys = |looping: &Looping| {
            zone.samples
                .iter()
                .map(|it| Self { source: it.clone(), looping: looping.clone() })
                .collect()
        };
        let played = keys(if zone.plays_to_end() { &Looping::Off } else { &zone.looping });
        [played, if leaves_loop(zone) { keys(&Looping::Off) } else { vec![] }]
    }

    /// Returns the frames that play, up to the end of the loop if there is one, and the loop.
    pub fn extent(&self, format: &SampleFormat) -> Result<(usize, Option<Range<usize>>), Problem> {
        let frames = format.frames;
        match self.looping.frames_of(frames, format.sustain_loop.clone()) {
            Some(Range { start, end }) if start >= end || end > frames => Err(self.source.problem(
                format!("the loop from {start} to {end} does not fit the sample's {frames} frames"),
            )),
            repeat => Ok((repeat.as_ref().map_or(frames, |it| it.end), repeat)),
        }
    }
}

/// Returns each sound that the zones play, in the order of their first use.
pub(super) fn of_all(zones: &[Zone]) -> Vec<(SoundKey, Needs)> {
    let (mut all, mut indexes) = (Vec::new(), HashMap::new());
    for zone in zones {
        let (lowest, highest) = pitches(zone).into_inner();
        let offsets = zone.modulations.iter().filter(|it| it.to == ModTarget::Offset);
        let offset: f32 = offsets.map(Modulation::greatest_amount).sum();
        let seeks = leaves_loop(zone) || offset > MAX_STREAMED_OFFSET;
        for key in SoundKey::all_of(zone).into_iter().flatten() {
            match indexes.entry(key) {
                Entry::Vacant(entry) => {
                    all.push((entry.key().clone(), Needs { pitches: lowest..=highest, seeks }));
                    entry.insert(all.len() - 1);
                }
                Entry::Occupied(entry) => {
                    let needs = &mut all[*entry.get()].1;
                    needs.pitches =
                        needs.pitches.start().min(lowest)..=needs.pitches.end().max(highest);
                    needs.seeks |= seeks;
                }
            }
        }
    }
    all
}

fn leaves_loop(zone: &Zone) -> bool {
    zone.loop_until_release && !zone.plays_to_end() && zone.looping != Looping::Off
}

/// Returns bounds on the pitches for which a zone's voices choose their copy of a sample.
fn pitches(zone: &Zone) -> RangeInclusive<f64> {
    // These are in cents. A modulation by the key is known exactly, and the others by their size.
    let (mut by_key, mut fixed, mut moving) = ([0.0; 2], 0.0, 0.0);
    let keys = [zone.keys.start().get(), zone.keys.end().get()];
    for modulation in zone.modulations.iter().filter(|it| it.to == ModTarget::Pitch) {
        match modulation.from {
            ModSource::KeysAbove(base) if modulation.via.is_none() => {
                for (cents, key) in by_key.iter_mut().zip(keys) {
                    *cents +=
                        modulation.depth * modulation.curve.at(f32::from(key) - f32::from(base));
                }
            }
            ModSource::Lfo(_) | ModSource::Envelope(_) => moving += modulation.greatest_amount(),
            _ => fixed += modulation.greatest_amount(),
        }
    }
    let ratio = |cents: f32| (f64::from(cents) / 1200.0).exp2();
    let [first, last] = [0, 1].map(|end| pitch(zone, keys[end]) * ratio(by_key[end]));
    let above = fixed + f32::min(moving, VIBRATO_ROOM_CENTS);
    first.min(last) / ratio(fixed + moving)..=first.max(last) * ratio(above)
}
