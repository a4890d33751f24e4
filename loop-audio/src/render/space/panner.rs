//! Gives the sound of one emitter its direction, its distance gain and its doppler shift.

use glam::Vec3;
use loop_core::Param;

use super::motion::{HeadPose, Motion};
use crate::dsp::{Acoustics, BLOCK, CHANNELS, Kernel, StereoBlock, harmonics};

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
#[derive(Default)]
pub(super) struct Panner {
    /// The sum of the voices on this emitter and bus, for the current block.
    pub block: StereoBlock,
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
    pub fn spread<K: Kernel>(
        &mut self,
        acoustics: &Acoustics,
        smoothing: Smoothing,
        speakers: Option<&mut StereoBlock>,
        field: Option<&mut [[f32; BLOCK]; CHANNELS]>,
    ) {
        // The voices were panned to the centre at constant power. This recovers the mono signal.
        let mut mono = [0.0; BLOCK];
        for (frame, (left, right)) in
            mono.iter_mut().zip(self.block.left.iter().zip(&self.block.right))
        {
            *frame = (left + right) * std::f32::consts::FRAC_1_SQRT_2;
        }
        self.block = StereoBlock::SILENT;

        if let Some(StereoBlock { left, right }) = speakers {
            let targets = self.speaker_targets(acoustics);
            add::<K, _>(&mono, &mut self.speaker_gains, targets, smoothing, [left, right]);
        }
        if let Some(field) = field {
            let targets = self.field_targets(acoustics);
            add::<K, _>(&mono, &mut self.field_gains, targets, smoothing, field);
        }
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

/// Adds `mono` to each output, with a gain that moves in a straight line towards its target.
#[inline(always)]
fn add<'a, K: Kernel, const N: usize>(
    mono: &[f32; BLOCK],
    gains: &mut [f32; N],
    targets: [f32; N],
    smoothing: Smoothing,
    outs: impl IntoIterator<Item = &'a mut [f32; BLOCK]>,
) {
    let (starts, mut changes) = (*gains, targets);
    for (change, gain) in changes.iter_mut().zip(gains) {
        *change = (*change - *gain) * smoothing.gain;
        *gain += *change;
    }
    for ((out, &start), &change) in outs.into_iter().zip(&starts).zip(&changes) {
        for i in 0..BLOCK {
            let gain = K::mul_add(change, i as f32 / BLOCK as f32, start);
            out[i] = K::mul_add(gain, mono[i], out[i]);
        }
    }
}
