//! Converts the opcodes that let a controller, the note, an LFO or an envelope move a setting.

use std::collections::BTreeSet;

use super::{Builder, filters::FilterName, tidy};
use crate::{
    Curve, ModSource, ModTarget, Modulation,
    sfz::{
        controllers::source_of,
        opcode::{AMPEG, Opcode, Source},
    },
};

/// The greatest size of a converted depth.
const MAX_DEPTH: f64 = 1e7;
/// The places at which a law is sampled to make a curve.
const PLACES: [f64; 9] = [0.0, 16.0, 32.0, 48.0, 64.0, 80.0, 96.0, 112.0, 127.0];

/// A setting and its modulations, in a unit in which SFZ adds them up but a zone does not.
pub struct Sum {
    /// The setting, with each modulation at rest.
    pub at_rest: f64,
    modulations: Vec<Modulation>,
}

impl Builder<'_> {
    /// Returns the numbers of the LFOs or the envelopes that modulate something.
    pub(super) fn sources_in_use(&self, number_of: impl Fn(Source) -> Option<u16>) -> Vec<u16> {
        let used = self.region.depths().filter(|&(opcode, depth)| {
            self.has_effect(opcode, depth) && !self.targets(opcode).is_empty()
        });
        let numbers: BTreeSet<_> = used.filter_map(|(opcode, _)| number_of(opcode.from?)).collect();
        numbers.into_iter().collect()
    }

    pub(super) fn add_modulations(&mut self) {
        let region = self.region;
        for (opcode, depth) in region.depths() {
            if self.has_effect(opcode, depth) {
                let targets = self.targets(opcode).into_iter();
                let made: Vec<_> =
                    targets.filter_map(|to| self.modulation(opcode, to, depth)).collect();
                self.modulations.extend(made);
            }
        }
    }

    fn has_effect(&self, opcode: Opcode, depth: f64) -> bool {
        // The amplitude is multiplied by its modulations, so a depth of 0 silences it.
        let multiplies = opcode.name == "amplitude" && !matches!(opcode.from, Some(Source::Lfo(_)));
        let needs_stereo = ["position", "width"].contains(&opcode.name);
        (depth != 0.0 || multiplies) && (self.is_stereo() || !needs_stereo)
    }

    /// Returns the parts of the zone that an opcode modulates. A steep filter is several of the
    /// zone's, and a filter with no cutoff is none.
    fn targets(&self, opcode: Opcode) -> Vec<ModTarget> {
        use ModTarget as T;
        let (Some((target, _)), [part, _]) = (opcode.spec().target, opcode.numbers) else {
            return vec![];
        };
        let is_band = opcode.name.starts_with("eq_");
        let filter = if is_band { FilterName::Band(part) } else { FilterName::Filter(part) };
        let is_own_envelope = part == AMPEG || opcode.name == "delay";
        let (filters, envelopes) =
            (|| numbers_of(&self.filters, filter), || numbers_of(&self.envelopes, part));
        match target {
            T::Cutoff(_) => filters().map(T::Cutoff).collect(),
            T::Resonance(_) => filters().map(T::Resonance).collect(),
            T::FilterGain(_) => filters().map(T::FilterGain).collect(),
            T::LfoRate(_) => {
                self.lfo(part).map(|(number, _)| T::LfoRate(number)).into_iter().collect()
            }
            T::Time(stage) if !is_own_envelope => {
                envelopes().map(|n| T::EnvelopeTime(n, stage)).collect()
            }
            T::Sustain if !is_own_envelope => envelopes().map(T::EnvelopeSustain).collect(),
            _ => vec![target],
        }
    }

    /// Returns the zone's number for one of SFZ's LFOs, and the sign of its wave.
    fn lfo(&self, number: u16) -> Option<(u8, f64)> {
        self.lfos.iter().zip(1..).find(|(it, _)| it.0 == number).map(|(it, own)| (own, it.1))
    }

    fn modulation(&self, opcode: Opcode, to: ModTarget, depth: f64) -> Option<Modulation> {
        let (mut to, mut depth) = (to, depth * opcode.spec().target?.1);
        if let Source::Lfo(number) = opcode.from? {
            // A tremolo swings around the level. As a factor it would swing around silence.
            if to == ModTarget::Gain {
                let share = depth.clamp(-0.9, 0.9);
                (to, depth) = (ModTarget::Volume, 10.0 * ((1.0 + share) / (1.0 - share)).log10());
            }
            depth *= self.lfo(number)?.1;
        }
        let from = self.source(opcode.from?, opcode)?;
        let mut modulation = Modulation::new(from, to, tidy(depth.clamp(-MAX_DEPTH, MAX_DEPTH)));
        match opcode.via {
            Some(via) => {
                modulation.via = Some(self.source(via, opcode)?);
                modulation.via_curve = self.region.curve(opcode);
            }
            None => modulation.curve = self.region.curve(opcode),
        }
        Some(modulation)
    }

    fn source(&self, source: Source, opcode: Opcode) -> Option<ModSource> {
        Some(match source {
            Source::Velocity => ModSource::Velocity,
            Source::Chance => ModSource::Chance,
            Source::Controller(number) => source_of(number)?,
            Source::Lfo(number) => ModSource::Lfo(self.lfo(number)?.0),
            Source::Envelope(number) => {
                ModSource::Envelope(numbers_of(&self.envelopes, number).next()?)
            }
            Source::Key => {
                let center = match opcode.name {
                    "cutoff" => "fil_keycenter",
                    "pan" => "pan_keycenter",
                    _ => "amp_keycenter",
                };
                keys_above(self.region.center(opcode.numbers[0], center))
            }
        })
    }

    /// Removes the modulations of a target, so that [`follow`](Self::follow) can convert them.
    pub(super) fn take_sum(&mut self, target: ModTarget, setting: f64) -> Sum {
        let modulations: Vec<_> = self.modulations.extract_if(.., |it| it.to == target).collect();
        let amounts = modulations.iter().filter_map(|it| Some(amount(it, self.resting_place(it)?)));
        Sum { at_rest: setting + amounts.sum::<f64>(), modulations }
    }

    /// Makes `target` follow `law` of a sum, and returns the value of that law at rest.
    ///
    /// Each modulation gets a curve that is right while the others rest. A source that cannot have
    /// a curve gets the depth that gives the same swing.
    pub(super) fn follow(&mut self, sum: &Sum, target: ModTarget, law: impl Fn(f64) -> f64) -> f64 {
        let change = |by: f64| law(sum.at_rest + by) - law(sum.at_rest);
        for modulation in &sum.modulations {
            let (curve, depth) = match self.resting_place(modulation) {
                Some(rest) => {
                    sampled(rest, |at| change(amount(modulation, at) - amount(modulation, rest)))
                }
                None => {
                    let depth = f64::from(modulation.depth);
                    let is_one_sided =
                        !matches!(modulation.from, ModSource::Lfo(_) | ModSource::KeysAbove(_));
                    let swing = if is_one_sided {
                        change(depth)
                    } else {
                        (change(depth) - change(-depth)) / 2.0
                    };
                    (modulation.curve.clone(), swing)
                }
            };
            if tidy(depth) != 0.0 {
                self.modulations.push(Modulation {
                    curve,
                    to: target,
                    depth: tidy(depth),
                    ..modulation.clone()
                });
            }
        }
        law(sum.at_rest)
    }

    /// Returns the usual place of a modulation's source, from 0 to 127, if it is one source that
    /// can have a curve.
    fn resting_place(&self, modulation: &Modulation) -> Option<f64> {
        match modulation.from {
            _ if modulation.via.is_some() => None,
            ModSource::Controller(number) => {
                Some(self.region.controllers.default_of(number.into()))
            }
            ModSource::Velocity | ModSource::Key | ModSource::Chance => Some(64.0),
            _ => None,
        }
    }
}

pub fn keys_above(center: i32) -> ModSource {
    ModSource::KeysAbove(center.clamp(0, 127) as u8)
}

/// Returns a modulation's amount when its source is at a place from 0 to 127.
pub fn amount(modulation: &Modulation, place: f64) -> f64 {
    f64::from(modulation.depth) * f64::from(modulation.curve.at((place / 127.0) as f32))
}

/// Returns the curve and the depth that follow a function of a place, and are exact at `rest`.
fn sampled(rest: f64, function: impl Fn(f64) -> f64) -> (Curve, f64) {
    let mut places: Vec<_> = PLACES.into_iter().chain([rest]).map(tidy).collect();
    places.sort_by(f32::total_cmp);
    places.dedup();
    let depth = places.iter().map(|&place| function(place.into()).abs()).fold(1e-12, f64::max);
    let value = |place: f32| tidy((1e3 * function(place.into()) / depth).round() / 1e3);
    (Curve::Points(places.iter().map(|&place| (place, value(place))).collect()), depth)
}

/// Returns the positions of `wanted` in a list, counted from 1.
fn numbers_of<T: PartialEq>(list: &[T], wanted: T) -> impl Iterator<Item = u8> {
    list.iter().zip(1..).filter(move |(it, _)| **it == wanted).map(|(_, number)| number)
}
