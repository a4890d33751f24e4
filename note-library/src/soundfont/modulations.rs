//! Turns a region's modulators, and the depths of its LFOs and its envelope, into modulations.

use super::{
    Omissions,
    generator::*,
    modulator::{Input, Route, SQUARE_LAW},
    playback,
    region::Region,
    tabulate::{rounded, tabulate},
};
use crate::{Curve, ModSource, ModTarget, Modulation, Stage, Zone};

pub(super) const VIBRATO: ModSource = ModSource::Lfo(1);
pub(super) const MOD_LFO: ModSource = ModSource::Lfo(2);
pub(super) const MOD_ENVELOPE: ModSource = ModSource::Envelope(1);

/// The doublings in a timecent.
const DOUBLINGS: f32 = 1.0 / 1200.0;
/// The greatest depth. A greater one would take any target far past its range.
const MAX_DEPTH: f32 = 1e8;

/// The way in which a generator changes a zone.
#[derive(Clone, Copy)]
enum Effect {
    /// The generator, times a factor, is added to a target.
    Scaled(ModTarget, f32),
    /// A target is a function of the generator.
    Converted(ModTarget, fn(f32) -> f32),
    /// The generator, times a factor, is the depth with which a source moves a target.
    Depth(ModSource, ModTarget, f32),
}

fn effects(generator: Generator) -> Vec<Effect> {
    use {Effect::*, ModTarget::*};
    let stretch = |stage| Scaled(Stretch(stage), DOUBLINGS);
    let mod_stretch = |stage| Scaled(EnvelopeStretch(1, stage), DOUBLINGS);
    let key_scaling = |target| Depth(ModSource::KeysAbove(UNSCALED_KEY), target, -DOUBLINGS);
    vec![match generator {
        START => Scaled(Offset, 1.0),
        COARSE_START => Scaled(Offset, COARSE_FRAMES),
        COARSE_TUNE => Scaled(Pitch, 100.0),
        FINE_TUNE => Scaled(Pitch, 1.0),
        ATTENUATION => Scaled(Volume, -0.1),
        PAN => Converted(Pan, playback::pan),
        CUTOFF => Scaled(Cutoff(1), 1.0),
        RESONANCE => {
            let loss = Converted(Volume, playback::resonance_loss);
            return vec![Converted(Resonance(1), playback::resonance), loss];
        }
        DELAY => stretch(Stage::Delay),
        ATTACK => stretch(Stage::Attack),
        HOLD => stretch(Stage::Hold),
        DECAY => stretch(Stage::Decay),
        SUSTAIN => Converted(Sustain, playback::sustain),
        RELEASE => stretch(Stage::Release),
        KEY_TO_HOLD => key_scaling(Stretch(Stage::Hold)),
        KEY_TO_DECAY => key_scaling(Stretch(Stage::Decay)),
        MOD_DELAY => mod_stretch(Stage::Delay),
        MOD_ATTACK => mod_stretch(Stage::Attack),
        MOD_HOLD => mod_stretch(Stage::Hold),
        MOD_DECAY => mod_stretch(Stage::Decay),
        MOD_SUSTAIN => Scaled(EnvelopeSustain(1), -0.001),
        MOD_RELEASE => mod_stretch(Stage::Release),
        KEY_TO_MOD_HOLD => key_scaling(EnvelopeStretch(1, Stage::Hold)),
        KEY_TO_MOD_DECAY => key_scaling(EnvelopeStretch(1, Stage::Decay)),
        MOD_ENVELOPE_TO_PITCH => Depth(MOD_ENVELOPE, Pitch, 1.0),
        MOD_ENVELOPE_TO_CUTOFF => Depth(MOD_ENVELOPE, Cutoff(1), 1.0),
        VIBRATO_RATE => Converted(LfoRate(1), playback::lfo_rate),
        VIBRATO_TO_PITCH => Depth(VIBRATO, Pitch, 1.0),
        MOD_LFO_RATE => Converted(LfoRate(2), playback::lfo_rate),
        MOD_LFO_TO_PITCH => Depth(MOD_LFO, Pitch, 1.0),
        MOD_LFO_TO_CUTOFF => Depth(MOD_LFO, Cutoff(1), 1.0),
        MOD_LFO_TO_VOLUME => Depth(MOD_LFO, Volume, 0.1),
        _ => return Vec::new(),
    }]
}

/// Returns a region's modulations. The usual response to velocity needs none, and becomes the
/// zone's velocity tracking.
pub(super) fn of(region: &Region, zone: &mut Zone, omissions: &mut Omissions) -> Vec<Modulation> {
    let curve = Curve::Reversed(Curve::Concave.into());
    let inputs = vec![Input { source: ModSource::Velocity, curve }];
    let square_law = Route { inputs, to: ATTENUATION, amount: SQUARE_LAW };
    let mut routes: Vec<_> = region.routes.iter().collect();
    let tracking =
        routes.iter().position(|route| **route == square_law).map(|at| routes.remove(at));
    zone.velocity_tracking = f32::from(tracking.is_some());

    let mut modulations = Vec::from_iter(ceiling(region, zone));
    for (generator, value) in (0..).zip(region.values).filter(|(_, value)| *value != 0.0) {
        for effect in effects(generator) {
            if let Effect::Depth(from, to, factor) = effect {
                modulations.push(Modulation::new(from, to, value * factor));
            }
        }
    }
    let sends = [REVERB_SEND, CHORUS_SEND];
    if sends.iter().any(|send| region.get(*send) > 0.0) {
        omissions.insert("reverb and chorus sends");
    }
    for route in routes.into_iter().filter(|route| !sends.contains(&route.to)) {
        let effects = effects(route.to);
        if effects.is_empty() {
            omissions.insert("modulators of generators that a preset cannot vary");
        }
        for effect in effects {
            modulations.extend(modulation(route, effect, region, zone, omissions));
        }
    }
    modulations.retain(|modulation| modulation.depth != 0.0);
    modulations
}

fn modulation(
    route: &Route,
    effect: Effect,
    region: &Region,
    zone: &Zone,
    omissions: &mut Omissions,
) -> Option<Modulation> {
    let (first, second) = (route.inputs.first()?, route.inputs.get(1));
    let (modulation, via) = match effect {
        Effect::Scaled(to, factor) => {
            let modulation = Modulation::new(first.source, to, route.amount * factor);
            (modulation.with_curve(first.curve.clone()), second)
        }
        Effect::Converted(to, convert) => {
            // The pan of a stereo region is that of its left side, and the voice itself is centred.
            let is_centred = route.to == PAN && region.sample.right.is_some();
            let base = if is_centred { 0.0 } else { region.get(route.to) };
            let change = |at| convert(base + route.amount * first.curve.at(at)) - convert(base);
            let (curve, depth) = tabulate(first.source, change);
            (Modulation::new(first.source, to, depth).with_curve(curve), second)
        }
        Effect::Depth(from, to, factor) => {
            // A modulation has two sources at most, so a third stays at a typical value.
            let third = second.map_or(1.0, |input| {
                omissions.insert("the second source of a modulator of a depth");
                typical(input, zone, f32::from(*zone.velocities.end()) / 127.0)
            });
            (Modulation::new(from, to, route.amount * factor * third), Some(first))
        }
    };
    let via_curve = via.map(|input| input.curve.clone()).unwrap_or_default();
    Some(Modulation { via: via.map(|input| input.source), via_curve, ..modulation })
}

/// Negative attenuation may cancel other attenuation, but the total stops at 0 dB. Returns the
/// modulation that removes the excess.
fn ceiling(region: &Region, zone: &Zone) -> Option<Modulation> {
    let attenuation = |velocity: f32| {
        let added = region.routes_to(ATTENUATION).map(|route| {
            let inputs = route.inputs.iter().map(|input| typical(input, zone, velocity));
            route.amount * inputs.product::<f32>()
        });
        playback::attenuation(region) + added.sum::<f32>()
    };
    let excess_decibels = |velocity| attenuation(velocity).min(0.0) / 10.0;
    let mut velocities = zone.velocities.clone().map(|velocity| f32::from(velocity) / 127.0);
    velocities.any(|velocity| excess_decibels(velocity) < 0.0).then(|| {
        let (curve, depth) = tabulate(ModSource::Velocity, excess_decibels);
        Modulation::new(ModSource::Velocity, ModTarget::Volume, depth).with_curve(curve)
    })
}

/// Returns an input's value for a note in the middle of the zone, before any controller has moved.
fn typical(input: &Input, zone: &Zone, velocity: f32) -> f32 {
    let [low, high] = [zone.keys.start(), zone.keys.end()].map(|key| f32::from(key.get()));
    input.curve.at(match input.source {
        ModSource::Controller(number) => zone.default_controller(number) / 127.0,
        ModSource::Key => (low + high) / 2.0 / 127.0,
        _ => velocity,
    })
}

/// Keeps the modulations whose targets the zone has, as far as a zone's limits allow.
pub(super) fn playable(
    mut modulations: Vec<Modulation>,
    zone: &Zone,
    omissions: &mut Omissions,
) -> Vec<Modulation> {
    modulations.retain(|modulation| match modulation.to {
        ModTarget::LfoRate(number) => usize::from(number) <= zone.lfos.len(),
        ModTarget::EnvelopeStretch(..) | ModTarget::EnvelopeSustain(_) => {
            !zone.mod_envelopes.is_empty()
        }
        _ => true,
    });
    let (count, mut moving) = (modulations.len(), 0);
    modulations.retain(|modulation| {
        moving += usize::from(modulation.from.moves());
        !modulation.from.moves() || moving <= Zone::MAX_MOVING_MODULATIONS
    });
    modulations.truncate(Zone::MAX_MODULATIONS);
    if modulations.len() < count {
        omissions.insert("the modulators that are past a zone's limit");
    }
    for Modulation { depth, to, .. } in &mut modulations {
        // Frames and cents are whole numbers already, and may need more than four digits.
        let is_whole = matches!(to, ModTarget::Offset | ModTarget::Pitch | ModTarget::Cutoff(_));
        *depth = if is_whole { *depth } else { rounded(*depth) }.clamp(-MAX_DEPTH, MAX_DEPTH);
    }
    modulations
}
