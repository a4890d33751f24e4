//! Gives the sound of one emitter its direction, its level, its dullness and its doppler shift.

use glam::Vec3;
use loop_core::Param;

use super::{
    encoder::Encoder,
    motion::{Emitter, HeadPose},
};
use crate::dsp::{
    Acoustics, BLOCK, CHANNELS, HEAD_RADIUS, Kernel, MixTarget, Muffler, RoomMix, RoomSend,
    RoomSource, RoomView, Row, StereoBlock, harmonics, mix, occluded_gain, pan_gains, settle,
    share_in_a_block,
};

/// A sound that is fading out is not mixed once its gains add up to less than this.
const SILENT: f32 = 1e-5;
/// The number of blocks for which a muffler may ring.
const MUFFLER_BLOCKS: usize = 4;

/// The fractions of the way to their targets that settings move in one block.
#[derive(Clone, Copy)]
pub(super) struct Smoothing {
    pub gain: f32,
    pitch: f32,
    /// This one is for the occlusion and the aim, which a game sets once in each of its frames.
    occlusion: f32,
    rate: f32,
}

impl Smoothing {
    pub const GAIN_SECONDS: f32 = Param::Rolloff.spec().glide_seconds;

    pub fn new(rate: u32) -> Self {
        let [gain, pitch, occlusion] = [Param::Rolloff, Param::DopplerScale, Param::Occlusion]
            .map(|param| share_in_a_block(param.spec().glide_seconds, rate as f32));
        Self { gain, pitch, occlusion, rate: rate as f32 }
    }
}

/// Everything that decides how an emitter is heard at one moment, apart from the emitter.
#[derive(Clone, Copy)]
pub(super) struct Hearing<'a> {
    pub listener: HeadPose,
    pub acoustics: &'a Acoustics,
    pub room: Option<RoomView<'a>>,
    pub smoothing: Smoothing,
    pub now: f64,
}

impl Hearing<'_> {
    /// Returns the greatest gain with which an emitter may be heard, directly or through the room.
    /// It leaves out the cone and the occlusion, which can change at any moment.
    pub fn audibility(&self, Emitter { motion, acoustics: own, .. }: &Emitter) -> f32 {
        let (position, scale) = (motion.position(self.now), self.acoustics.distance_scale);
        let metres = (position.distance(self.listener.position) * scale - own.size).max(0.0);
        let reach = own.reach(metres);
        if reach == 0.0 {
            return 0.0;
        }
        let in_room = self.room.map_or(0.0, |it| it.presence * it.model.locate(position, scale).1);
        reach * self.acoustics.gain(own, metres).max(in_room)
    }
}

/// An emitter's direction, gains and doppler shift for the listener, at one moment.
#[derive(Clone, Copy, Default)]
struct Bearing {
    /// The direction in the head's coordinates. It is a unit vector, or shorter if the emitter is
    /// inside the head.
    direction: Vec3,
    /// The gain of the direct sound.
    gain: f32,
    /// The gain that the range and the occlusion leave, and the gain that the distance leaves.
    passed: f32,
    falloff: f32,
    shift: f32,
}

/// The sound that one bus has on one emitter.
#[repr(C, align(64))]
pub(super) struct Panner {
    /// The sum of the voices on this emitter and bus, for the current block.
    pub block: Row,
    field_gains: [f32; CHANNELS],
    speaker_gains: [f32; 2],
    bearing: Bearing,
    /// The doppler shift, as a ratio of pitches.
    pub shift: f32,
    /// The emitter's occlusion and aim, as they glide.
    occlusion: f32,
    aim: Vec3,
    pub muffler: Muffler,
    send: RoomSend,
    /// True in the first block.
    is_new: bool,
    /// The number of blocks since a voice last used this panner.
    pub idle_blocks: usize,
    /// True while this panner is in its bus's list of sounding slots.
    pub sounding: bool,
}

impl Default for Panner {
    fn default() -> Self {
        let (field_gains, speaker_gains, bearing, shift, occlusion, aim) = Default::default();
        let (muffler, send, is_new, idle_blocks, sounding) = Default::default();
        Self {
            block: [0.0; _],
            field_gains,
            speaker_gains,
            bearing,
            shift,
            occlusion,
            aim,
            muffler,
            send,
            is_new,
            idle_blocks,
            sounding,
        }
    }
}

impl Panner {
    /// Starts sounding, with every setting straight at its target. The panner was silent, so there
    /// is nothing to glide from.
    pub fn wake(&mut self, emitter: &Emitter, hearing: &Hearing) {
        (self.occlusion, self.aim) = (emitter.acoustics.occlusion, emitter.acoustics.aim);
        (self.muffler, self.send, self.is_new) = (Muffler::default(), RoomSend::default(), true);
        self.locate(emitter, hearing);
        self.shift = self.bearing.shift;
        self.speaker_gains = self.speaker_targets(hearing.acoustics);
        self.field_gains = self.field_targets(hearing.acoustics);
        self.sounding = true;
    }

    /// Returns the gain of the direct sound.
    pub fn gain(&self) -> f32 {
        self.bearing.gain
    }

    /// Returns whether the last voice's sound has left the muffler.
    #[inline]
    pub fn has_finished(&self) -> bool {
        self.idle_blocks > if self.muffler.is_on() { MUFFLER_BLOCKS } else { 0 }
    }

    #[inline(always)]
    pub fn locate(&mut self, Emitter { motion, acoustics: own, .. }: &Emitter, hearing: &Hearing) {
        let Hearing { listener, acoustics, smoothing, now, .. } = *hearing;
        let offset = (motion.position(now) - listener.position) * acoustics.distance_scale;
        let to_centre = offset.length();
        let line = offset * to_centre.max(HEAD_RADIUS).recip();
        let speeds = (listener.velocity.dot(line), motion.velocity(now).dot(line));
        let metres = (to_centre - own.size).max(0.0);
        self.occlusion = settle(self.occlusion, own.occlusion, smoothing.occlusion);
        self.muffler
            .set(acoustics.muffling(metres, self.occlusion) * smoothing.rate * smoothing.rate);
        let (passed, falloff) =
            (own.reach(metres) * occluded_gain(self.occlusion), acoustics.gain(own, metres));
        let facing = own.cone.map_or(1.0, |cone| {
            self.aim += (own.aim - self.aim) * smoothing.occlusion;
            cone.gain(-self.aim.normalize_or_zero().dot(line))
        });
        let mut direction = listener.from_world * line;
        if own.size > 0.0 {
            // Straight up is the direction that is the same to both ears, however the head turns. A
            // shorter vector would have no direction either, but would lose treble on headphones.
            direction = Vec3::Y.lerp(direction, focus(own.size, to_centre)).normalize_or(Vec3::Y);
        }
        self.bearing = Bearing {
            direction,
            gain: passed * falloff * facing,
            passed,
            falloff,
            shift: acoustics.doppler(speeds.0, speeds.1),
        };
    }

    /// Adds the block to the room's reverb and reflections.
    #[inline(always)]
    pub fn reflect(
        &mut self,
        kernel: impl Kernel,
        Emitter { motion, acoustics: own, .. }: &Emitter,
        (hearing, view): (&Hearing, &RoomView),
        room: &mut RoomMix,
    ) {
        let Hearing { acoustics, now, .. } = *hearing;
        let (position, presence) =
            view.model.locate(motion.position(now), acoustics.distance_scale);
        let (gain, falloff) = (presence * self.bearing.passed, self.bearing.falloff);
        if gain > 0.0 && view.presence > 0.0 {
            room.wake(view, acoustics.headphones);
        }
        if room.is_running() {
            let cone = own.cone.map(|cone| (cone, self.aim.normalize_or_zero()));
            let source = RoomSource { position, gain, falloff, cone, is_new: self.is_new };
            room.add(kernel, (&self.block, &source, &mut self.send), view);
        } else {
            self.send = RoomSend::default();
        }
    }

    /// Pans the block into whichever outputs are given, and then clears it for the next block.
    #[inline(always)]
    pub fn spread(
        &mut self,
        kernel: impl Kernel,
        Hearing { acoustics, smoothing, .. }: &Hearing,
        speakers: Option<&mut StereoBlock>,
        encoder: Option<&mut Encoder>,
    ) {
        let level = self.field_gains[0] + self.speaker_gains[0] + self.speaker_gains[1];
        if self.bearing.gain == 0.0 && level < SILENT {
            (self.field_gains, self.speaker_gains) = Default::default();
        } else {
            if let Some(out) = speakers {
                let (starts, targets) = (self.speaker_gains, self.speaker_targets(acoustics));
                approach(&mut self.speaker_gains, targets, smoothing.gain);
                let sound = std::slice::from_ref(&self.block);
                mix(kernel, sound, starts..self.speaker_gains, 0..BLOCK, MixTarget::Stereo(out));
            }
            if let Some(encoder) = encoder {
                let (starts, targets) = (self.field_gains, self.field_targets(acoustics));
                let changes = approach(&mut self.field_gains, targets, smoothing.gain);
                encoder.add(kernel, &self.block, starts, changes);
            }
        }
        (self.block, self.is_new) = ([0.0; BLOCK], false);
        self.shift = settle(self.shift, self.bearing.shift, smoothing.pitch);
    }

    #[inline(always)]
    fn speaker_targets(&self, acoustics: &Acoustics) -> [f32; 2] {
        let gain = if acoustics.headphones { 0.0 } else { self.bearing.gain };
        let pan = self.bearing.direction.x.clamp(-1.0, 1.0);
        pan_gains(pan, false).map(|share| gain * share)
    }

    #[inline(always)]
    fn field_targets(&self, acoustics: &Acoustics) -> [f32; CHANNELS] {
        let gain = if acoustics.headphones { self.bearing.gain } else { 0.0 };
        let mut targets = harmonics(self.bearing.direction);
        targets.iter_mut().for_each(|target| *target *= gain);
        targets
    }
}

/// Returns the length of the mean of all the directions in which a sphere is seen. It is 1 from far
/// away and a half at the surface, and it is continued to 0 at the centre.
#[inline(always)]
fn focus(radius: f32, to_centre: f32) -> f32 {
    if to_centre > radius {
        0.5 + 0.5 * (1.0 - (radius / to_centre).powi(2)).sqrt()
    } else {
        0.5 * to_centre / radius
    }
}

/// Moves gains by a share of the way to their targets, and returns the changes.
#[inline(always)]
fn approach<const N: usize>(gains: &mut [f32; N], targets: [f32; N], share: f32) -> [f32; N] {
    let mut changes = targets;
    for (change, gain) in changes.iter_mut().zip(gains) {
        // The change is taken after rounding, so that it is exactly 0 once the gain has arrived.
        let next = *gain + (*change - *gain) * share;
        (*change, *gain) = (next - *gain, next);
    }
    changes
}
