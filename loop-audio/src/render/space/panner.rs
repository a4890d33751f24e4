//! Gives the sound of one emitter its direction, its distance gain and its doppler shift.

use glam::Vec3;
use loop_core::Param;

use super::{
    encoder::Encoder,
    motion::{HeadPose, Motion},
};
use crate::dsp::{Acoustics, BLOCK, CHANNELS, Kernel, MixTarget, Row, StereoBlock, harmonics, mix};

/// Nearer than this to the head's centre, in metres, a sound loses its direction.
const HEAD_RADIUS: f32 = 0.09;
/// A doppler shift this near its target snaps to the target, so that an emitter at rest is exactly
/// in tune.
const SHIFT_TOLERANCE: f32 = 1e-5;

/// The fractions of the way to their targets that gains and pitch move in one block.
#[derive(Clone, Copy)]
pub(super) struct Smoothing {
    gain: f32,
    pitch: f32,
}

impl Smoothing {
    pub const GAIN_SECONDS: f32 = Param::Rolloff.spec().glide_seconds;
    const PITCH_SECONDS: f32 = Param::DopplerScale.spec().glide_seconds;

    pub fn new(rate: u32) -> Self {
        let share = |seconds: f32| 1.0 - (-(BLOCK as f32) / (seconds * rate as f32)).exp();
        Self { gain: share(Self::GAIN_SECONDS), pitch: share(Self::PITCH_SECONDS) }
    }
}

/// An emitter's direction, distance gain and doppler shift for the listener, at one moment.
#[derive(Clone, Copy, Default)]
pub(super) struct Bearing {
    /// The direction in the head's coordinates. It is a unit vector, or shorter if the emitter is
    /// inside the head.
    direction: Vec3,
    gain: f32,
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
    /// True if a voice has used this panner in the current block.
    pub used: bool,
    /// True while this panner is in its bus's list of sounding slots.
    pub sounding: bool,
}

impl Default for Panner {
    fn default() -> Self {
        let (field_gains, speaker_gains, bearing, shift, used, sounding) = Default::default();
        Self { block: [0.0; _], field_gains, speaker_gains, bearing, shift, used, sounding }
    }
}

impl Panner {
    /// Starts sounding, with the gains and the shift set straight to their targets. The panner was
    /// silent, so there is nothing to glide from.
    pub fn wake(&mut self, motion: &Motion, listener: &HeadPose, acoustics: &Acoustics, now: f64) {
        self.locate(motion, listener, acoustics, now);
        self.shift = self.bearing.shift;
        self.speaker_gains = self.speaker_targets(acoustics);
        self.field_gains = self.field_targets(acoustics);
        self.sounding = true;
    }

    #[inline(always)]
    pub fn locate(
        &mut self,
        motion: &Motion,
        listener: &HeadPose,
        acoustics: &Acoustics,
        now: f64,
    ) {
        let offset = (motion.position(now) - listener.position) * acoustics.distance_scale;
        let metres = offset.length();
        let line = offset * metres.max(HEAD_RADIUS).recip();
        let speeds = (listener.velocity.dot(line), motion.velocity(now).dot(line));
        self.bearing = Bearing {
            direction: listener.from_world * line,
            gain: acoustics.gain(metres),
            shift: acoustics.doppler(speeds.0, speeds.1),
        };
    }

    /// Pans the block into whichever outputs are given, and then clears it for the next block.
    #[inline(always)]
    pub fn spread(
        &mut self,
        kernel: impl Kernel,
        acoustics: &Acoustics,
        smoothing: Smoothing,
        speakers: Option<&mut StereoBlock>,
        encoder: Option<&mut Encoder>,
    ) {
        if let Some(out) = speakers {
            let (starts, targets) = (self.speaker_gains, self.speaker_targets(acoustics));
            approach(&mut self.speaker_gains, targets, smoothing);
            let sound = std::slice::from_ref(&self.block);
            mix(kernel, sound, starts..self.speaker_gains, 0..BLOCK, MixTarget::Stereo(out));
        }
        if let Some(encoder) = encoder {
            let (starts, targets) = (self.field_gains, self.field_targets(acoustics));
            let changes = approach(&mut self.field_gains, targets, smoothing);
            encoder.add(kernel, &self.block, starts, changes);
        }
        self.block = [0.0; BLOCK];
        let gap = self.shift - self.bearing.shift;
        let gap = if gap.abs() < SHIFT_TOLERANCE { 0.0 } else { gap * (1.0 - smoothing.pitch) };
        self.shift = self.bearing.shift + gap;
    }

    #[inline(always)]
    fn speaker_targets(&self, acoustics: &Acoustics) -> [f32; 2] {
        let gain = if acoustics.headphones { 0.0 } else { self.bearing.gain };
        let pan = self.bearing.direction.x.clamp(-1.0, 1.0);
        [1.0 - pan, 1.0 + pan].map(|share| gain * (share / 2.0).sqrt())
    }

    #[inline(always)]
    fn field_targets(&self, acoustics: &Acoustics) -> [f32; CHANNELS] {
        let gain = if acoustics.headphones { self.bearing.gain } else { 0.0 };
        let mut targets = harmonics(self.bearing.direction);
        targets.iter_mut().for_each(|target| *target *= gain);
        targets
    }
}

/// Moves gains one block's way towards their targets, and returns the changes.
#[inline(always)]
fn approach<const N: usize>(
    gains: &mut [f32; N],
    targets: [f32; N],
    smoothing: Smoothing,
) -> [f32; N] {
    let mut changes = targets;
    for (change, gain) in changes.iter_mut().zip(gains) {
        // The change is taken after rounding, so that it is exactly 0 once the gain has arrived.
        let next = *gain + (*change - *gain) * smoothing.gain;
        (*change, *gain) = (next - *gain, next);
    }
    changes
}
