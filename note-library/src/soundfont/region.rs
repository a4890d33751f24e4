//! Combines a program's zones with those of its instruments.
//!
//! An instrument's settings replace the defaults, and a program's settings are added to those.

use std::{collections::BTreeMap, ops::RangeInclusive};

use super::{
    Omissions,
    generator::{self, *},
    modulator::{DEFAULTS, Fixed, Modulator, Route, VELOCITY_TO_CUTOFF},
    tables::FontZone,
};
use crate::decode::FontSample;

/// The most pairs of a program's zone and an instrument's zone that are tested for an overlap.
const MAX_PAIRS: usize = 1_000_000;
const MAX_REGIONS: usize = 10_000;

/// The share of the attenuation generator that takes effect. The sound cards that fonts were first
/// made for had this fault, and fonts and players have kept to it since.
const ATTENUATION_SHARE: f32 = 0.4;

/// A sample, with everything that the font says about playing it on some keys and velocities.
#[derive(Clone, PartialEq)]
pub(super) struct Region {
    pub keys: RangeInclusive<u8>,
    pub velocities: RangeInclusive<u8>,
    pub sample: FontSample,
    /// Each generator's value, including the modulators whose sources cannot vary.
    pub values: [f32; generator::COUNT],
    /// The other modulators.
    pub routes: Vec<Route>,
}

/// Returns a region for each place where a program's zone overlaps a zone of its instrument.
pub(super) fn combine(
    program: &[FontZone],
    instruments: &[Vec<FontZone>],
    omissions: &mut Omissions,
) -> Result<Vec<Region>, String> {
    let (mut regions, mut pairs) = (Vec::new(), 0);
    for outer in program {
        let Some(instrument) = instruments.get(usize::from(outer.plays)) else {
            return Err(format!("damaged: it plays instrument {}, which is missing", outer.plays));
        };
        pairs += instrument.len();
        if pairs > MAX_PAIRS {
            return Err(format!("over the limit of {MAX_PAIRS} pairs of zones"));
        }
        for inner in instrument {
            regions.extend(Region::new(outer, inner, omissions));
            if regions.len() > MAX_REGIONS {
                return Err(format!("over the limit of {MAX_REGIONS} zones"));
            }
        }
    }
    Ok(regions)
}

impl Region {
    /// Combines a program's zone with an instrument's, unless no note would play both.
    fn new(outer: &FontZone, inner: &FontZone, omissions: &mut Omissions) -> Option<Self> {
        let keys = overlap(outer, inner, KEY_RANGE, 0)?;
        let velocities = overlap(outer, inner, VELOCITY_RANGE, 1)?;
        let values = std::array::from_fn(|index| value(outer, inner, index as Generator));
        let sample = FontSample { number: inner.plays, right: None };
        let mut region = Self { keys, velocities, sample, values, routes: Vec::new() };
        region.values[usize::from(ATTENUATION)] *= ATTENUATION_SHARE;

        let mut amounts = BTreeMap::from(DEFAULTS);
        amounts.extend(inner.modulators());
        for (modulator, amount) in outer.modulators() {
            *amounts.entry(modulator).or_default() += amount;
        }
        amounts.retain(|modulator, amount| *amount != 0.0 && *modulator != VELOCITY_TO_CUTOFF);
        amounts.into_iter().for_each(|(it, amount)| region.add(it, amount, omissions));
        region.apply_fixed_key();
        Some(region)
    }

    fn add(&mut self, modulator: Modulator, amount: f32, omissions: &mut Omissions) {
        if modulator.follows_pressure_or_bend() {
            omissions.insert("the response to pressure and the pitch wheel");
        }
        let fixed = Fixed { key: self.choice(FIXED_KEY), velocity: self.choice(FIXED_VELOCITY) };
        let Some(route) = modulator.route(amount, fixed) else {
            omissions.insert("modulators that are linked or not valid");
            return;
        };
        match self.values.get_mut(usize::from(route.to)) {
            _ if route.amount == 0.0 || is_choice(route.to) => {}
            Some(value) if route.inputs.is_empty() => *value += route.amount,
            _ => self.routes.push(route),
        }
    }

    /// Scales the envelopes' times once and for all, if every note counts as the same key.
    fn apply_fixed_key(&mut self) {
        let Some(key) = self.choice(FIXED_KEY) else { return };
        for (scaling, time) in [
            (KEY_TO_HOLD, HOLD),
            (KEY_TO_DECAY, DECAY),
            (KEY_TO_MOD_HOLD, MOD_HOLD),
            (KEY_TO_MOD_DECAY, MOD_DECAY),
        ] {
            let per_key = std::mem::take(&mut self.values[usize::from(scaling)]);
            self.values[usize::from(time)] += per_key * (f32::from(UNSCALED_KEY) - f32::from(key));
        }
    }

    pub fn get(&self, generator: Generator) -> f32 {
        self.values[usize::from(generator)]
    }

    /// Returns the value of a generator that picks a number from 0 to 127, if it picks one.
    pub fn choice(&self, generator: Generator) -> Option<u8> {
        Some(self.get(generator)).filter(|it| (0.0..=127.0).contains(it)).map(|it| it as u8)
    }

    pub fn routes_to(&self, generator: Generator) -> impl Iterator<Item = &Route> {
        self.routes.iter().filter(move |route| route.to == generator)
    }
}

fn value(outer: &FontZone, inner: &FontZone, generator: Generator) -> f32 {
    if matches!(generator, KEY_RANGE | VELOCITY_RANGE) {
        return 0.0;
    }
    let added = outer.generator(generator).filter(|_| is_additive(generator));
    inner.generator(generator).map_or(default(generator), f32::from) + added.map_or(0.0, f32::from)
}

/// Returns the keys or the velocities, from `least` up, that both zones have.
fn overlap(
    outer: &FontZone,
    inner: &FontZone,
    range: Generator,
    least: u8,
) -> Option<RangeInclusive<u8>> {
    let [[low, high], [inner_low, inner_high]] =
        [outer, inner].map(|zone| zone.generator(range).map_or([0, 127], i16::to_le_bytes));
    Some(low.max(inner_low).max(least)..=high.min(inner_high).min(127)).filter(|it| !it.is_empty())
}
