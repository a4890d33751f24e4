//! Turns a region's generators into a zone's settings.

use std::f32::consts::FRAC_PI_2;

use loop_core::{Key, Pan};

use super::{
    Omissions,
    frames::{Frames, SampleFacts},
    generator::*,
    modulations,
    region::Region,
    stereo::FULL_PAN,
    tabulate::rounded,
};
use crate::{
    Curve, Envelope, EnvelopeCurve, Filter, FilterKind, Lfo, LfoShape, ModSource, ModTarget,
    Modulation, Zone, name::key_numbered, zone::TUNE,
};

/// The gain of a region with no attenuation. The volume controller starts 4 dB down, so a sample at
/// full scale peaks at 0.3, which leaves headroom for a chord.
const MASTER_GAIN: f32 = 0.5;
/// The least attenuation, at which the gain is still within a zone's limit.
const LEAST_ATTENUATION: f32 = -300.0;
/// The decibels by which the volume envelope falls in its decay time or its release time. The
/// format says 100, but fonts are voiced on players that use the range of 16-bit audio.
const ENVELOPE_RANGE: f32 = 96.0;
/// Converts those times to a zone's, which measure a fall by 60 dB.
const TO_60_DB: f32 = 60.0 / ENVELOPE_RANGE;
/// The longest delay or hold, and the longest of the other stages.
const LONGEST_WAIT: f32 = 5000.0;
const LONGEST_RAMP: f32 = 8000.0;
/// The shortest release that FluidSynth allows, which keeps a note from ending in a click.
const SHORTEST_RELEASE: f32 = -7200.0;
/// The release that FluidSynth gives a voice that another of its exclusive class stops.
const EXCLUSIVE_RELEASE: f32 = -200.0;
const LOWEST_CUTOFF: f32 = 1500.0;

/// Returns a zone that has the region's settings, and no samples.
pub(super) fn zone(
    (region, sample): &(Region, SampleFacts),
    frames: &Frames,
    is_kit: bool,
    omissions: &mut Omissions,
) -> Zone {
    let key = |number: &u8| key_numbered(*number).unwrap_or(Key::LOWEST);
    let mut zone = Zone::new(key(region.keys.start())..=key(region.keys.end()), Vec::new());
    zone.velocities = region.velocities.clone();
    (zone.looping, zone.loop_until_release) = (frames.looping.clone(), frames.loop_until_release);
    zone.chokes = region.choice(EXCLUSIVE_CLASS).filter(|class| *class > 0).map(u32::from);
    zone.choked_by = zone.chokes;
    zone.choke_time = zone.chokes.map(|_| rounded(seconds(EXCLUSIVE_RELEASE) * TO_60_DB));
    set_level(&mut zone, region);
    set_envelope(&mut zone, region);

    let mut modulations = Vec::from_iter(set_pitch(&mut zone, region, sample, is_kit));
    if frames.skipped > 0 {
        let constant = Curve::Points([(0.0, 1.0)].into());
        let skip = Modulation::new(ModSource::Key, ModTarget::Offset, frames.skipped as f32);
        modulations.push(skip.with_curve(constant));
    }
    modulations.extend(modulations::of(region, &mut zone, omissions));
    set_modulated_parts(&mut zone, region, &modulations);
    zone.modulations = modulations::playable(modulations, &zone, omissions).into();
    zone
}

/// Sets the root and the tuning. Returns a modulation if the keys are not a semitone apart.
fn set_pitch(
    zone: &mut Zone,
    region: &Region,
    sample: &SampleFacts,
    is_kit: bool,
) -> Option<Modulation> {
    let root = region.choice(ROOT_KEY).unwrap_or(sample.root);
    let mut per_key = region.get(SCALE_TUNING);
    // FluidSynth takes the sample's correction as part of its root, so the scale applies to both.
    let mut cents = 100.0 * region.get(COARSE_TUNE)
        + region.get(FINE_TUNE)
        + f32::from(sample.correction) * per_key / 100.0;
    let only_key = Some(*region.keys.start()).filter(|_| is_kit && region.keys.len() == 1);
    if let Some(key) = region.choice(FIXED_KEY).or(only_key) {
        cents += std::mem::take(&mut per_key) * (f32::from(key) - f32::from(root));
    }
    if is_kit && per_key == 0.0 && TUNE.contains(&cents) {
        zone.tune = cents;
        return None;
    }
    // A transposition that is too wide for `tune` moves the root instead.
    let excess = cents - cents.clamp(*TUNE.start(), *TUNE.end());
    let semitones = (excess.abs() / 100.0).ceil().copysign(excess);
    let moved_root = (f32::from(root) - semitones).clamp(0.0, 127.0);
    zone.root = key_numbered(moved_root as u8);
    zone.tune = (cents - 100.0 * (f32::from(root) - moved_root)).clamp(*TUNE.start(), *TUNE.end());
    let scale = Modulation::new(ModSource::KeysAbove(root), ModTarget::Pitch, per_key - 100.0);
    (per_key != 100.0).then_some(scale)
}

fn set_level(zone: &mut Zone, region: &Region) {
    let decibels = -attenuation(region) / 10.0 + resonance_loss(region.get(RESONANCE));
    let mut gain = MASTER_GAIN * 10_f32.powf(decibels / 20.0);
    let pan = pan(region.get(PAN));
    if region.sample.right.is_some() {
        // Each side of the sample goes to its own channel, and in part to the other channel.
        let [own, other] = [1.0 - pan, 1.0 + pan].map(|power| (power / 2.0).sqrt());
        (zone.width, gain) = (rounded((own - other) / (own + other)), gain * (own + other));
    } else {
        zone.pan = Pan::new((pan * 1e5).round() / 1e5 + 0.0).unwrap_or_default();
    }
    zone.gain = rounded(gain).min(*crate::zone::GAIN.end());
}

fn set_envelope(zone: &mut Zone, region: &Region) {
    zone.curve = EnvelopeCurve::Exponential;
    zone.delay = delay(region, DELAY);
    zone.attack = rounded(time(region, ATTACK, SHORTEST_TIME, LONGEST_RAMP));
    zone.hold = rounded(time(region, HOLD, SHORTEST_TIME, LONGEST_WAIT));
    zone.decay = rounded(time(region, DECAY, SHORTEST_TIME, LONGEST_RAMP) * TO_60_DB);
    zone.sustain = rounded(sustain(region.get(SUSTAIN)));
    zone.release = rounded(time(region, RELEASE, SHORTEST_RELEASE, LONGEST_RAMP) * TO_60_DB);
}

/// Gives the zone its filter, its LFOs and its second envelope, but only those that can be heard.
fn set_modulated_parts(zone: &mut Zone, region: &Region, modulations: &[Modulation]) {
    let uses = |source| modulations.iter().any(|it| it.from == source);
    let moves = |target| modulations.iter().any(|it| it.to == target);
    let (is_swept, mut cutoff) = (moves(ModTarget::Cutoff(1)), region.get(CUTOFF));
    if !is_swept {
        cutoff = cutoff.clamp(LOWEST_CUTOFF, OPEN_CUTOFF);
    }
    let resonance = resonance(region.get(RESONANCE));
    if is_swept || cutoff < OPEN_CUTOFF || resonance > 0.0 || moves(ModTarget::Resonance(1)) {
        let cutoff = rounded(hertz(cutoff).clamp(*Filter::CUTOFF.start(), *Filter::CUTOFF.end()));
        zone.filters.push(Filter { resonance, ..Filter::new(FilterKind::LowPass, cutoff) });
    }

    let lfo = |rate, wait| Lfo {
        shape: LfoShape::Triangle,
        delay: delay(region, wait),
        ..Lfo::new(rounded(lfo_rate(region.get(rate))))
    };
    if uses(modulations::VIBRATO) || uses(modulations::MOD_LFO) {
        zone.lfos.push(lfo(VIBRATO_RATE, VIBRATO_DELAY));
    }
    if uses(modulations::MOD_LFO) {
        zone.lfos.push(lfo(MOD_LFO_RATE, MOD_LFO_DELAY));
    }

    if uses(modulations::MOD_ENVELOPE) {
        let time = |generator, longest| rounded(time(region, generator, SHORTEST_TIME, longest));
        zone.mod_envelopes.push(Envelope {
            delay: delay(region, MOD_DELAY),
            attack: time(MOD_ATTACK, LONGEST_RAMP),
            hold: time(MOD_HOLD, LONGEST_WAIT),
            decay: time(MOD_DECAY, LONGEST_RAMP),
            sustain: rounded((1.0 - region.get(MOD_SUSTAIN) / 1000.0).clamp(0.0, 1.0)),
            release: time(MOD_RELEASE, LONGEST_RAMP),
            curve: EnvelopeCurve::Linear,
            convex_attack: true,
            ..Envelope::default()
        });
    }
}

/// Returns a time in seconds. A modulated time may start out shorter than `shortest`, since the
/// limit applies to the sum.
fn time(region: &Region, generator: Generator, shortest: f32, longest: f32) -> f32 {
    let is_modulated = region.routes_to(generator).next().is_some();
    seconds(region.get(generator).clamp(if is_modulated { f32::MIN } else { shortest }, longest))
}

/// Returns a delay in seconds. The format's default delay, about 1 ms, is treated as 0.
fn delay(region: &Region, generator: Generator) -> f32 {
    let seconds_waited = time(region, generator, SHORTEST_TIME, LONGEST_WAIT);
    let is_none =
        region.get(generator) <= SHORTEST_TIME && region.routes_to(generator).count() == 0;
    if is_none { 0.0 } else { rounded(seconds_waited) }
}

/// Returns the attenuation before any modulator, in centibels.
pub(super) fn attenuation(region: &Region) -> f32 {
    region.get(ATTENUATION).max(LEAST_ATTENUATION)
}

/// Converts a pan. A font's pan is an angle, and a zone's is the difference of two powers.
pub(super) fn pan(value: f32) -> f32 {
    ((value / FULL_PAN).clamp(-1.0, 1.0) * FRAC_PI_2).sin()
}

/// Converts the volume envelope's sustain, which is a share of the envelope's range, to a level.
pub(super) fn sustain(value: f32) -> f32 {
    let share = value.max(0.0) / 1000.0;
    if share < 1.0 { 10_f32.powf(-share * ENVELOPE_RANGE / 20.0) } else { 0.0 }
}

/// Converts a resonance to decibels.
pub(super) fn resonance(value: f32) -> f32 {
    value.clamp(0.0, 960.0) / 10.0
}

/// Returns the change in level that goes with a resonance: a fall by half the height of its peak.
pub(super) fn resonance_loss(value: f32) -> f32 {
    -resonance(value) / 2.0
}

/// Converts an LFO's frequency to hertz.
pub(super) fn lfo_rate(value: f32) -> f32 {
    hertz(value.clamp(-16_000.0, 4500.0))
}
