//! The part of a voice that only a modulated zone needs: its envelopes, its LFOs and its filters.
//!
//! Modulations that come from the note or from a controller are summed when the note starts, and
//! again when a controller moves. Those from an LFO or an envelope are added to that sum once in
//! each block.

mod amounts;
mod contour;
mod oscillator;
mod store;

use std::{ops::Range, sync::Arc};

use arrayvec::ArrayVec;
use loop_core::Key;
use note_library::{ModSource, ModTarget, Zone};

pub(super) use self::store::ModulatorStore;
use self::{
    amounts::{Amounts, Slot},
    contour::{Adjustment, Contour},
    oscillator::Oscillator,
};
use super::{
    context::SHORTEST_FADE_SECONDS,
    note::{NoteFacts, PolyphonyGroup},
};
use crate::{
    dsp::{Layout, VoiceFilter, exp2, gain_of_decibels},
    prepared::{Controllers, Sound, VIBRATO_ROOM_CENTS},
};

/// The most that modulations can raise a level, in decibels.
const MAX_DECIBELS: f32 = 48.0;
/// The furthest frame at which a sample can start. It keeps positions far from overflow.
const MAX_OFFSET: f32 = Layout::MAX_FRAMES as f32;

/// The furthest that modulations can move the pitch, in cents, so that every sample comes to its
/// end.
const MAX_CENTS: f32 = 12_800.0;

/// The way in which a voice is panned.
#[derive(Clone, Copy)]
pub(super) enum PanLaw {
    /// A mono sound is panned at constant power.
    Mono,
    /// A stereo sound is balanced.
    Stereo,
    /// A voice on an emitter stays centred.
    Centred,
}

/// The fields that every block reads come first, so that they share cache lines.
#[repr(C)]
pub(super) struct Modulator {
    /// The left and right factor that the LFOs and the modulation envelopes give the level.
    gains: [f32; 2],
    /// The ratio by which the modulations change the pitch.
    pub pitch: f32,
    pub width: f32,
    /// Whether the voice goes through the filter bank, for its filters or for its width.
    pub is_filtered: bool,
    /// The [bits](Slot::bit) of the slots that an LFO or an envelope moves.
    moving: u32,
    is_choked: bool,
    pan_law: PanLaw,
    /// The parts of this block that the voice has played, but that have yet to be filtered.
    pub spans: ArrayVec<Span, 6>,
    amplitude: Contour,
    /// The amounts of everything but the LFOs and the modulation envelopes.
    fixed: Amounts,
    routes: ArrayVec<Route, { Zone::MAX_MOVING_MODULATIONS }>,
    lfos: ArrayVec<Oscillator, { Zone::MAX_LFOS }>,
    pub filters: ArrayVec<VoiceFilter, { Zone::MAX_FILTERS }>,
    envelopes: ArrayVec<Contour, { Zone::MAX_MOD_ENVELOPES }>,
    /// The voice's own gain and pan, as the note and the controllers set them.
    pub base: (f32, f32),
    /// The sound without its loop, if the release is to end the loop.
    pub unlooped: Option<Sound>,
    pub note: NoteFacts,
    zone: Arc<Zone>,
}

/// Some frames of a block, and the gains at their start and their end.
#[derive(Clone)]
pub(super) struct Span {
    pub frames: Range<usize>,
    pub gains: Range<[f32; 2]>,
}

/// A modulation from an LFO or an envelope.
#[derive(Clone, Copy)]
struct Route {
    /// The source's index, among the LFOs and then the envelopes.
    signal: u8,
    slot: Slot,
    depth: f32,
}

impl Modulator {
    /// Starts the modulation of a note. Also returns the frame at which the sample starts.
    pub fn new(
        zone: &Arc<Zone>,
        note: &NoteFacts,
        controllers: &Controllers,
        pan_law: PanLaw,
        rate: f32,
    ) -> (Self, usize) {
        // Index 0 is the zone's own envelope, and index n is modulation envelope n.
        let (mut changes, mut offset) = ([Adjustment::default(); 1 + Zone::MAX_MOD_ENVELOPES], 0.0);
        for (modulation, amount) in note.amounts(zone, controllers) {
            let at = usize::from;
            *match modulation.to {
                ModTarget::Offset => &mut offset,
                ModTarget::Time(stage) => &mut changes[0].seconds[stage as usize],
                ModTarget::Stretch(stage) => &mut changes[0].doublings[stage as usize],
                ModTarget::Sustain => &mut changes[0].sustain,
                ModTarget::EnvelopeTime(n, stage) => &mut changes[at(n)].seconds[stage as usize],
                ModTarget::EnvelopeStretch(n, stage) => {
                    &mut changes[at(n)].doublings[stage as usize]
                }
                ModTarget::EnvelopeSustain(n) => &mut changes[at(n)].sustain,
                _ => continue,
            } += amount;
        }
        let envelopes = zone.mod_envelopes.iter().zip(&changes[1..]);
        let mut modulator = Self {
            gains: [1.0; 2],
            pitch: 1.0,
            width: 1.0,
            is_filtered: false,
            moving: 0,
            is_choked: false,
            pan_law,
            spans: ArrayVec::new(),
            amplitude: Contour::new(&zone.envelope(), &changes[0], SHORTEST_FADE_SECONDS, rate),
            fixed: Amounts::of(zone),
            routes: ArrayVec::new(),
            lfos: zone.lfos.iter().map(|lfo| Oscillator::new(lfo, rate)).collect(),
            filters: zone.filters.iter().map(VoiceFilter::new).collect(),
            envelopes: envelopes.map(|(it, change)| Contour::new(it, change, 0.0, rate)).collect(),
            base: (0.0, 0.0),
            unlooped: None,
            note: *note,
            zone: Arc::clone(zone),
        };
        modulator.follow(controllers, rate);
        (modulator, offset.clamp(0.0, MAX_OFFSET) as usize)
    }

    /// Works out everything that depends on the controllers.
    pub fn follow(&mut self, controllers: &Controllers, rate: f32) {
        let (zone, mut fixed) = (&*self.zone, Amounts::of(&self.zone));
        let (mut tracking, mut added_hertz) = (zone.velocity_tracking, [0.0; Zone::MAX_LFOS]);
        self.routes.clear();
        for (modulation, amount) in self.note.amounts(zone, controllers) {
            let mut route =
                |signal, slot| _ = self.routes.try_push(Route { signal, slot, depth: amount });
            match (modulation.from, Slot::of(modulation.to), modulation.to) {
                (ModSource::Lfo(n), Some(slot), _) => route(n - 1, slot),
                (ModSource::Envelope(n), Some(slot), _) => {
                    route(Zone::MAX_LFOS as u8 + n - 1, slot)
                }
                (_, Some(slot), _) => fixed.modulate(slot, amount),
                (.., ModTarget::VelocityTracking) => tracking += amount,
                (.., ModTarget::LfoRate(n)) => added_hertz[usize::from(n - 1)] += amount,
                _ => {}
            }
        }
        // A route with no depth costs time and changes nothing, as with a wheel that is down.
        self.routes.retain(|route| route.depth != 0.0 || route.slot == Slot::GAIN);
        for ((oscillator, lfo), added) in self.lfos.iter_mut().zip(&zone.lfos).zip(added_hertz) {
            oscillator.set_hertz(lfo.rate + added, rate);
        }

        let tracking = tracking.clamp(-1.0, 1.0);
        let lost = tracking.abs() * (1.0 - zone.velocity_curve.at(self.note.velocity));
        let velocity_gain = if tracking < 0.0 { lost } else { 1.0 - lost };
        let gain = fixed.take(Slot::GAIN) * gain_of(fixed.take(Slot::VOLUME)) * velocity_gain;
        // A pan that moves is added to the fixed pan in `evaluate`, so the voice's own stays
        // centred.
        let moves_pan = self.routes.iter().any(|route| route.slot == Slot::PAN);
        let pan = if moves_pan { 0.0 } else { fixed.take(Slot::PAN).clamp(-1.0, 1.0) };
        self.base = (gain, pan);
        self.fixed = fixed;
        self.moving = u32::MAX;
        self.evaluate(0);
        self.moving = self.routes.iter().fold(0, |moving, route| moving | route.slot.bit());
    }

    /// Advances the LFOs and the modulation envelopes, and works out their targets.
    #[inline(always)]
    pub fn evaluate(&mut self, frames: u32) {
        let mut signals = [0.0; Zone::MAX_LFOS + Zone::MAX_MOD_ENVELOPES];
        let (of_lfos, of_envelopes) = signals.split_at_mut(Zone::MAX_LFOS);
        for (signal, lfo) in of_lfos.iter_mut().zip(&mut self.lfos) {
            *signal = lfo.advance(frames);
        }
        for (signal, envelope) in of_envelopes.iter_mut().zip(&mut self.envelopes) {
            envelope.advance(frames);
            *signal = envelope.level();
        }
        if self.moving == 0 {
            return;
        }
        let mut amounts = self.fixed;
        for route in &self.routes {
            amounts.modulate(route.slot, route.depth * signals[usize::from(route.signal)]);
        }
        if self.moving & (Slot::GAIN.bit() | Slot::VOLUME.bit() | Slot::PAN.bit()) != 0 {
            let gain = amounts.get(Slot::GAIN) * gain_of(amounts.get(Slot::VOLUME));
            let pan = amounts.get(Slot::PAN).clamp(-1.0, 1.0);
            self.gains = [1.0 - pan, 1.0 + pan].map(|share| match self.pan_law {
                PanLaw::Mono => gain * share.sqrt(),
                PanLaw::Stereo => gain * share.min(1.0),
                PanLaw::Centred => gain,
            });
        }
        if self.moving & Slot::PITCH.bit() != 0 {
            self.pitch =
                exp2(amounts.get(Slot::PITCH).clamp(-MAX_CENTS, MAX_CENTS) * (1.0 / 1200.0));
        }
        if self.moving & Slot::WIDTH.bit() != 0 {
            self.width = amounts.get(Slot::WIDTH).clamp(-1.0, 1.0);
        }
        for (filter, &[cents, resonance, gain]) in self.filters.iter_mut().zip(amounts.filters()) {
            filter.octaves = cents * (1.0 / 1200.0);
            filter.set_shape([resonance, gain]);
        }
    }

    /// Returns the ratio of pitch for which the voice chooses its copy of the sample. It is at or
    /// just above the lowest that the LFOs and the envelopes can reach.
    pub fn lasting_pitch(&self) -> f64 {
        let (mut lowest, mut range) = (self.fixed.get(Slot::PITCH), 0.0);
        for route in self.routes.iter().filter(|route| route.slot == Slot::PITCH) {
            let is_lfo = usize::from(route.signal) < Zone::MAX_LFOS;
            lowest += if is_lfo { -route.depth.abs() } else { route.depth.min(0.0) };
            range += route.depth.abs() * if is_lfo { 2.0 } else { 1.0 };
        }
        let cents = lowest + f32::min(range, VIBRATO_ROOM_CENTS);
        exp2(cents.clamp(-MAX_CENTS, MAX_CENTS) / 1200.0).into()
    }

    /// Returns the left and right factor on the voice's level.
    #[inline(always)]
    pub fn gains(&self) -> [f32; 2] {
        self.gains.map(|gain| gain * self.amplitude.level())
    }

    /// Returns the greatest level that the zone's envelope can still reach.
    pub fn peak_ahead(&self) -> f32 {
        self.amplitude.peak_ahead()
    }

    /// Returns the frames until the zone's envelope turns a corner, or `None` if it rests.
    #[inline(always)]
    pub fn frames_to_breakpoint(&self) -> Option<u32> {
        self.amplitude.frames_left()
    }

    /// Advances the zone's envelope.
    #[inline(always)]
    pub fn advance(&mut self, frames: u32) {
        self.amplitude.advance(frames);
    }

    /// Returns whether the zone's delay still keeps the sample from starting.
    #[inline(always)]
    pub fn is_in_delay(&self) -> bool {
        self.amplitude.is_in_delay()
    }

    #[inline(always)]
    pub fn is_released(&self) -> bool {
        self.amplitude.is_released()
    }

    #[inline(always)]
    pub fn has_ended(&self) -> bool {
        self.amplitude.has_ended()
    }

    pub fn release(&mut self) {
        self.amplitude.release();
        self.envelopes.iter_mut().for_each(Contour::release);
    }

    /// Releases in the zone's choke time. Returns false, and does nothing, if it has none.
    pub fn choke(&mut self) -> bool {
        let Some(seconds) = self.zone.choke_time else { return false };
        self.is_choked = true;
        self.amplitude.release_in(seconds);
        self.release();
        true
    }

    /// Returns the voice's polyphony group and its key, unless it has been choked.
    pub fn polyphony_group(&self) -> Option<(PolyphonyGroup, Key)> {
        (!self.is_choked).then_some((PolyphonyGroup::of(&self.zone), self.note.key))
    }

    /// Queues frames to be filtered and mixed when the block ends. If the queue is full, its last
    /// span is extended.
    #[inline(always)]
    pub fn defer(&mut self, span: Span) {
        if let Err(full) = self.spans.try_push(span)
            && let (Some(last), span) = (self.spans.last_mut(), full.element())
        {
            (last.frames.end, last.gains.end) = (span.frames.end, span.gains.end);
        }
    }

    /// Adapts to an output rate that is `factor` times the old rate.
    pub fn stretch(&mut self, factor: f32) {
        self.amplitude.stretch(factor);
        self.envelopes.iter_mut().for_each(|envelope| envelope.stretch(factor));
        self.lfos.iter_mut().for_each(|lfo| lfo.stretch(factor));
    }
}

#[inline(always)]
fn gain_of(decibels: f32) -> f32 {
    gain_of_decibels(decibels.min(MAX_DECIBELS))
}
