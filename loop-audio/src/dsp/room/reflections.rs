//! The first reflection of a source from each wall.
//!
//! A reflection comes from the source's mirror image behind the wall. The direct sound has no delay,
//! so a reflection is delayed only by the extra length of its path.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use super::{RoomView, SPEED_OF_SOUND, WALLS};
use crate::dsp::{
    BLOCK, Kernel, Row,
    acoustics::{Directivity, HEAD_RADIUS},
    delay_line::DelayLine,
    pan_gains,
};

/// A reflection that would come later than this is left out. It has gone 100 metres further than the
/// direct sound.
const LONGEST_SECONDS: f32 = 0.3;
/// The interpolation reads ahead, so no reflection can have fewer frames of delay than this.
const SHORTEST_FRAMES: f32 = 4.0;
/// The most frames by which a delay glides in a block. A reflection that would have to move faster
/// fades out, and returns at its new delay.
const FASTEST_GLIDE: f32 = BLOCK as f32 / 8.0;
/// A reflection whose gain is below this is silent.
const SILENT: f32 = 1e-5;
/// The frames that are interpolated between the same three taps of a delay line.
const SPAN: usize = 16;
const COUNTING: [f32; SPAN] =
    [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

/// The channels of a first-order field: the pressure, and then up, back and right. For speakers,
/// the first is the mean of left and right, and the last is half of their difference.
pub(super) const ORDER_ONE: usize = 4;

/// The sum of the reflections from each wall, in one block.
pub(super) type WallRows = [[Row; ORDER_ONE]; WALLS];

/// The recent sound of one place in the room, and its reflections.
#[repr(C, align(64))]
pub(super) struct Reflections {
    /// The block's sound, at the level of the direct sound.
    input: Row,
    /// The place, in metres from the room's centre.
    pub position: Vec3,
    /// The distance from the listener. For a crowd, this is the mean of its sources' distances.
    pub metres: f32,
    /// The cone of the source, and the direction of that in the world.
    pub cone: Option<(Directivity, Vec3)>,
    line: DelayLine,
    taps: [Tap; WALLS],
    /// The frames that the line has held since it was last silent.
    written: usize,
    /// The frames until the last reflection of the last input has passed.
    frames_left: usize,
    rate: f32,
}

#[derive(Clone, Copy, Default)]
struct Tap {
    /// The delay in frames.
    delay: f32,
    gains: [f32; ORDER_ONE],
    /// True while the reflection fades out, before it jumps to another delay.
    is_leaving: bool,
}

impl Reflections {
    pub fn new(rate: f32) -> Self {
        let line = DelayLine::new((LONGEST_SECONDS * rate) as usize + BLOCK);
        let (position, metres, cone, taps, written, frames_left) = Default::default();
        Self { input: [0.0; _], position, metres, cone, line, taps, written, frames_left, rate }
    }

    pub fn is_silent(&self) -> bool {
        self.frames_left == 0
    }

    /// Returns whether the line has held no sound since it was last silent.
    pub fn is_starting(&self) -> bool {
        self.written == 0
    }

    /// Returns the block that a source adds its sound to.
    #[inline(always)]
    pub fn input(&mut self) -> &mut Row {
        self.frames_left = usize::MAX;
        &mut self.input
    }

    pub fn silence(&mut self) {
        (self.written, self.frames_left) = (0, 0);
    }

    /// Adds a block of the reflections to the walls' sums. `glide` is the share of the way to their
    /// targets that gains and delays move.
    #[inline(always)]
    pub fn process(
        &mut self,
        kernel: impl Kernel,
        (view, headphones, glide): (&RoomView, bool, f32),
        walls: &mut WallRows,
    ) {
        let targets = self.targets(view, headphones);
        if self.is_starting() {
            // Two silent blocks are enough, because a tap waits until the line has filled to its delay.
            self.line.write(kernel, &[0.0; BLOCK]);
            self.line.write(kernel, &[0.0; BLOCK]);
            self.taps = targets;
        }
        self.line.write(kernel, &self.input);
        (self.input, self.written) = ([0.0; BLOCK], self.written.saturating_add(BLOCK));
        let mut longest = 0.0;
        for ((tap, target), out) in self.taps.iter_mut().zip(targets).zip(walls) {
            let before = std::mem::replace(tap, tap.towards(target, glide));
            if before.gains[0].max(tap.gains[0]) >= SILENT {
                longest = tap.delay.max(longest);
                if tap.delay < (self.written + SPAN) as f32 {
                    add_tap(kernel, &self.line, (&before, tap), out);
                }
            }
        }
        self.frames_left = self.frames_left.min(longest as usize + 3 * BLOCK).saturating_sub(BLOCK);
        if self.is_silent() {
            self.silence();
        }
    }

    #[inline(always)]
    fn targets(&self, view: &RoomView, headphones: bool) -> [Tap; WALLS] {
        let (room, offset) = (view.model, self.position - view.listener);
        let (direct, seen) = (self.metres, view.to_head * offset);
        let cone = self.cone.map(|(cone, aim)| (cone, room.in_own_axes(aim)));
        let mut taps = [Tap::default(); WALLS];
        for (wall, tap) in taps.iter_mut().enumerate() {
            let (axis, side) = (wall / 2, [-2.0, 2.0][wall % 2]);
            // The offset of the image differs from the source's only along the wall's axis.
            let across = side * room.half_size[axis] - self.position[axis] - view.listener[axis];
            let extra = (across - offset[axis]) * (across + offset[axis]);
            let metres = (direct * direct + extra).max(HEAD_RADIUS * HEAD_RADIUS).sqrt();
            let reciprocal = metres.recip();
            let Vec3 { x, y, z } =
                (seen + view.to_head.col(axis) * (across - offset[axis])) * reciprocal;
            // Whatever curve the direct sound follows, a reflection is as much weaker than it as in
            // a real room.
            let mut gain = room.wall_gains[wall] * direct.max(1.0) * reciprocal.min(1.0);
            if let Some((cone, aim)) = cone {
                gain *=
                    cone.gain((aim[axis] * (offset[axis] + across) - aim.dot(offset)) * reciprocal);
            }
            // The filter that sharpens the reflections adds a frame.
            let (delay, longest) = (
                (metres - direct) * (self.rate / SPEED_OF_SOUND) - 1.0,
                LONGEST_SECONDS * self.rate,
            );
            tap.delay = delay.max(SHORTEST_FRAMES).min(longest);
            let gain = if delay < longest { gain } else { 0.0 };
            let shares = if headphones {
                [1.0, y, z, x]
            } else {
                let [left, right] = pan_gains(x.clamp(-1.0, 1.0), false);
                [(right + left) / 2.0, 0.0, 0.0, (right - left) / 2.0]
            };
            tap.gains = shares.map(|share| share * gain);
        }
        taps
    }
}

impl Tap {
    /// Returns the tap as it is one block later.
    #[inline(always)]
    fn towards(mut self, mut target: Self, glide: f32) -> Self {
        let step = (target.delay - self.delay) * glide;
        if self.gains[0] < SILENT && (self.is_leaving || step.abs() > FASTEST_GLIDE) {
            return Self { delay: target.delay, ..Self::default() };
        }
        self.is_leaving |= step.abs() > FASTEST_GLIDE;
        if self.is_leaving {
            target.gains = [0.0; _];
        } else {
            self.delay += step;
        }
        for (gain, target) in self.gains.iter_mut().zip(target.gains) {
            *gain += (target - *gain) * glide;
        }
        self
    }
}

/// Adds one block of a tap, whose delay and gains move in a straight line.
///
/// A delay that moves needs interpolating. A quadratic B-spline has a smooth slope, so it makes far
/// less noise than a straight line does. It dulls the treble equally at every delay, so one filter
/// after the sum can make up for that.
#[inline(always)]
fn add_tap<K: Kernel>(
    kernel: K,
    line: &DelayLine,
    (from, to): (&Tap, &Tap),
    out: &mut [Row; ORDER_ONE],
) {
    let (slope, counting) = ((to.delay - from.delay) / BLOCK as f32, kernel.load(&COUNTING));
    let (mut gains, mut steps) = ([counting; ORDER_ONE], [counting; ORDER_ONE]);
    for channel in 0..ORDER_ONE {
        let step = (to.gains[channel] - from.gains[channel]) / BLOCK as f32;
        gains[channel] =
            kernel.fma(kernel.splat(step), counting, kernel.splat(from.gains[channel]));
        steps[channel] = kernel.splat(step * K::LANES as f32);
    }
    let furthest = from.delay.max(to.delay) as usize + 2;
    let past = line.read(furthest);
    // The weights of the outer taps are half the squares of their distances, so these are scaled.
    let drift = kernel.mul(kernel.splat(slope * FRAC_1_SQRT_2), counting);
    let drift_step = kernel.splat(slope * FRAC_1_SQRT_2 * K::LANES as f32);
    let spans = Span::all(from.delay - furthest as f32, slope);
    for (first, Span { skipped, start }) in (0..BLOCK).step_by(SPAN).zip(spans) {
        let taps = &past[(first + skipped as usize).min(BLOCK)..][..SPAN + 2];
        let mut earlier = kernel.add(kernel.splat(start), drift);
        for at in (0..SPAN).step_by(K::LANES) {
            let later = kernel.sub(earlier, kernel.splat(FRAC_1_SQRT_2));
            let middle = kernel.load(&taps[at + 1..]);
            let before = kernel.sub(kernel.load(&taps[at..]), middle);
            let after = kernel.sub(kernel.load(&taps[at + 2..]), middle);
            let frames = kernel.fma(kernel.mul(earlier, earlier), before, middle);
            let frames = kernel.fma(kernel.mul(later, later), after, frames);
            earlier = kernel.add(earlier, drift_step);
            for channel in 0..ORDER_ONE {
                let out = &mut out[channel][first + at..];
                kernel.store(kernel.fma(gains[channel], frames, kernel.load(out)), out);
                gains[channel] = kernel.add(gains[channel], steps[channel]);
            }
        }
    }
}

/// The place in a delay line of some frames that are interpolated between the same three taps.
#[derive(Clone, Copy)]
struct Span {
    /// The frames of the line's window that come before the first tap.
    skipped: u8,
    /// The scaled distance of the first frame from the point where the first tap's weight ends.
    start: f32,
}

impl Span {
    /// Returns a block's spans. `delay` counts from the start of the window, so it is negative.
    #[inline(always)]
    fn all(delay: f32, slope: f32) -> [Self; BLOCK / SPAN] {
        // Adding this leaves the nearest integer in the low bits, which is quicker than converting.
        const ROUNDER: f32 = (3 << 22) as f32;
        std::array::from_fn(|span| {
            let delay = delay + slope * (span * SPAN) as f32;
            let skipped = ROUNDER + (-1.0 - delay - slope * (SPAN / 2) as f32);
            let start = (delay + (skipped - ROUNDER) + 1.5) * FRAC_1_SQRT_2;
            Self { skipped: skipped.to_bits() as u8, start }
        })
    }
}
