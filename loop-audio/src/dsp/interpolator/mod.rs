//! The inner loop of the sampler: it reads a block of frames from between 16-bit points.
//!
//! Each frame is a weighted sum of six points. The work has two passes, and both run across time,
//! with one frame in each lane of a vector:
//!
//! 1. `Weights::set` evaluates a polynomial for each weight, in 16-bit arithmetic.
//! 2. [`interpolate`] shuffles each frame's points into its lane, and multiplies them by the weights.
//!
//! The two channels of a stereo sample share the first pass. All the arithmetic is on integers, so
//! every instruction set gives the same bits.
#![allow(unsafe_code)]

#[cfg(test)]
mod tests;

use std::f64::consts::TAU;

use super::{
    BLOCK, Row,
    kernel::{Cache, Kernel, MAX_LANES, prefetch},
};

/// The length of one point in positions and steps, which are fixed-point with 32 bits of fraction.
pub(crate) const POINT: i64 = 1 << 32;
/// The highest frequency that the points may hold, in cycles per point.
pub(super) const TOP_FREQUENCY: f64 = 0.3;
/// A frame is interpolated from the point at or just before its time, this many earlier points, and
/// three later points.
pub(super) const POINTS_BEFORE: usize = 2;
/// The greatest step at which one shuffle can reach the points of all the frames in a window.
pub(crate) const MAX_SHUFFLED_STEP: i64 = 2 * POINT;
/// The number of points that a block may read at that step, from its first point on.
pub(super) const BLOCK_POINTS: usize = 2 * BLOCK + 8;
/// The sum of a frame's weights. It is as great as it can be without the weighted sum overflowing.
pub(super) const UNITY: f32 = 65_400.0;

/// The polynomials that give the weights of the later point in the inner, middle and outer pair,
/// with the constant first. Their variable runs from -1 to 1 as a frame moves from one inner point
/// to the other. A pair's earlier point has the mirror image of its polynomial.
///
/// They are the least-squares fit that leaves the least image energy for sines up to
/// [`TOP_FREQUENCY`]. The fit ignores the flatness of the pass band, because the droop is corrected
/// as a sample loads. The middle and outer weights are small, so they are doubled to keep one more
/// bit of them.
const POLYNOMIALS: [[i16; 6]; 3] = [
    [26_170, 8764, -3026, -1233, 150, 92],
    [12_697, 14_312, 4982, -131, -440, -81],
    [361, 988, 1073, 572, 138, 10],
];

/// The weights of a block's frames: those of each frame's first two points, of its middle two, and
/// of its last two. Each `i32` holds two weights.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Weights([[i32; BLOCK]; 3]);

impl Weights {
    pub const ZERO: Self = Self([[0; _]; _]);

    /// Works out the weights for frames at `position`, `position + step` and so on.
    #[inline(always)]
    pub(super) fn set(&mut self, kernel: impl Kernel, position: i64, step: i64) {
        self.set_variables(kernel, position, step);
        self.evaluate(kernel);
    }

    /// Does the first half of [`set`](Self::set). It stores each frame's variable, and the square of
    /// that, where the frame's weights will go.
    #[inline(always)]
    pub(super) fn set_variables<K: Kernel>(&mut self, kernel: K, position: i64, step: i64) {
        let stride = splat(kernel, (K::LANES as i64 * step) as i32);
        // Read as a signed number, a fraction with its top bit flipped runs from -1 to 1.
        let mut fractions =
            line(kernel, position as i32 ^ i32::MIN, step as i32, lanes(kernel, |it| it));
        for frame in (0..BLOCK).step_by(2 * K::LANES) {
            let next = kernel.add_i32(fractions, stride);
            let x = kernel.max_i16(kernel.pack(fractions, next), constant(kernel, -i16::MAX));
            fractions = kernel.add_i32(next, stride);
            kernel.store_ints(x, &mut self.0[0][frame..]);
            kernel.store_ints(kernel.mul_q15(x, x), &mut self.0[1][frame..]);
        }
    }

    /// Does the second half of [`set`](Self::set).
    #[inline(always)]
    pub(super) fn evaluate<K: Kernel>(&mut self, kernel: K) {
        for frame in (0..BLOCK).step_by(2 * K::LANES) {
            let x = kernel.load_ints(&self.0[0][frame..]);
            let square = kernel.load_ints(&self.0[1][frame..]);
            let [inner, middle, outer] = weights_of_pairs(kernel, x, square);
            let neighbours = [(outer.0, middle.0), inner, (middle.1, outer.1)];
            for (weights, (earlier, later)) in self.0.iter_mut().zip(neighbours) {
                let [first, second] = kernel.unpack(earlier, later);
                kernel.store_ints(first, &mut weights[frame..]);
                kernel.store_ints(second, &mut weights[frame + K::LANES..]);
            }
        }
    }

    /// Returns `gain` times the weighted sum of the three pairs of points of each frame in a vector.
    #[inline(always)]
    fn apply<K: Kernel>(
        &self,
        kernel: K,
        frame: usize,
        mut pairs: [K::Ints; 3],
        gain: f32,
    ) -> K::Floats {
        for (pair, weights) in pairs.iter_mut().zip(&self.0) {
            *pair = kernel.dot(*pair, kernel.load_ints(&weights[frame..]));
        }
        let sum = kernel.add_i32(kernel.halve_i32(kernel.add_i32(pairs[0], pairs[2])), pairs[1]);
        kernel.mul(kernel.to_floats(sum), kernel.splat(gain))
    }
}

/// Returns the weights of each pair's earlier point and of its later point. A pair's two
/// polynomials share their even terms, and their odd terms differ only in sign.
#[inline(always)]
fn weights_of_pairs<K: Kernel>(kernel: K, x: K::Ints, square: K::Ints) -> [(K::Ints, K::Ints); 3] {
    // These are each pair's even terms and its odd terms. All six take each step together.
    let mut sums = [[x; 2]; 3];
    for power in [4, 2, 0] {
        for (sums, terms) in sums.iter_mut().zip(&POLYNOMIALS) {
            for (sum, &term) in sums.iter_mut().zip(&terms[power..]) {
                let term = constant(kernel, term);
                *sum = if power == 4 { term } else { kernel.add_i16(*sum, term) };
            }
        }
        for [even, odd] in &mut sums {
            if power > 0 {
                (*even, *odd) = (kernel.mul_q15(*even, square), kernel.mul_q15(*odd, square));
            } else {
                *odd = kernel.mul_q15(*odd, x);
            }
        }
    }
    let mut weights = [(x, x); 3];
    for (weights, [even, odd]) in weights.iter_mut().zip(sums) {
        *weights = (kernel.sub_i16(even, odd), kernel.add_i16(even, odd));
    }
    weights
}

/// Overwrites one row for each channel with `gain` times the frames at `position`, `position + step`
/// and so on. Only the fraction of `position` counts, and `step` must be at most
/// [`MAX_SHUFFLED_STEP`].
#[inline(always)]
pub(super) fn interpolate<K: Kernel, const CHANNELS: usize>(
    kernel: K,
    channels: [&[i16; BLOCK_POINTS]; CHANNELS],
    (position, step): (i64, i64),
    (weights, gain): (&Weights, f32),
    rows: &mut [Row; CHANNELS],
) {
    let (mut position, step) =
        (position & (POINT - 1), (step as u64).min(MAX_SHUFFLED_STEP as u64) as i64);
    // A lane's points begin a whole number of steps after those of its window's first lane. They
    // begin one point later still if the two fractions add up to a point.
    let (first_pair, next_point) = K::FIRST_PAIR;
    let in_window = lanes(kernel, |lane| lane % K::WINDOW);
    let whole_points = kernel.top_byte(line(kernel, 0, (step >> 8) as i32, in_window));
    let base = line(kernel, first_pair, next_point, whole_points);
    let thresholds = line(kernel, i32::MAX, -step as i32, in_window);
    let window_starts = lanes(kernel, |lane| lane - lane % K::WINDOW);
    let mut fractions = line(kernel, position as i32 ^ i32::MIN, step as i32, window_starts);
    let stride = splat(kernel, (K::LANES as i64 * step) as i32);

    for frame in (0..BLOCK).step_by(K::LANES) {
        let control = kernel.add_if_greater(base, splat(kernel, next_point), fractions, thresholds);
        for (points, out) in channels.iter().zip(&mut *rows) {
            if frame % 16 == 0 {
                // There are too many voices for the processor to foresee the next block's points.
                prefetch(points.as_ptr().wrapping_add(BLOCK_POINTS + 2 * frame), 1, Cache::Far);
            }
            let mut pairs = [control; 3];
            for (index, pair) in pairs.iter_mut().enumerate() {
                let first =
                    |lane: usize| ((position + lane as i64 * step) >> 32) as usize + 2 * index;
                // SAFETY: the last window starts at most two points in for each frame before it, and
                // four more for the last pair. It holds two points for each of the remaining frames.
                let windows =
                    unsafe { kernel.load_windows(|lane| points.as_ptr().add(first(lane))) };
                *pair = kernel.shuffle(windows, control);
            }
            let frames = weights.apply(kernel, frame, pairs, gain);
            kernel.store(frames, &mut out[frame..]);
        }
        position += K::LANES as i64 * step;
        fractions = kernel.add_i32(fractions, stride);
    }
}

/// Does what [`interpolate`] does at any step, by fetching each frame's points separately. A frame
/// whose points are not all in `points` is silent.
#[inline(always)]
pub(super) fn interpolate_far_apart<K: Kernel>(
    kernel: K,
    points: &[i16],
    (position, step): (i64, i64),
    (weights, gain): (&Weights, f32),
    out: &mut Row,
) {
    let mut pairs = [[0; BLOCK]; 3];
    for frame in 0..BLOCK {
        let first = ((position & (POINT - 1)) + frame as i64 * step) >> 32;
        let Some(six) = points.get(first as usize..first as usize + 6) else { break };
        for (pairs, &[earlier, later]) in pairs.iter_mut().zip(six.as_chunks().0) {
            pairs[frame] = i32::from(later) << 16 | i32::from(earlier as u16);
        }
    }
    for frame in (0..BLOCK).step_by(K::LANES) {
        let pair = |pair: usize| kernel.load_ints(&pairs[pair][frame..]);
        let frames = weights.apply(kernel, frame, [pair(0), pair(1), pair(2)], gain);
        kernel.store(frames, &mut out[frame..]);
    }
}

/// Rounds a step down to the 24 bits of fraction that [`interpolate`] works with. Both passes must
/// be given such a step, or they could disagree on the side of a point that a frame is on.
#[inline(always)]
pub(super) fn coarse(step: i64) -> i64 {
    step & !0xff
}

/// Returns the interpolator's gain for a sine of `frequency` cycles per point.
pub(super) fn gain_at(frequency: f64) -> f64 {
    // Apart from images, the gain is the same at every position. So use the one halfway between two
    // points, where only the constant terms count.
    let inner = (TAU * frequency * 0.5).cos();
    // The pairs are a point apart, so each cosine follows from the two before it.
    let twice_apart = 4.0 * inner * inner - 2.0;
    let middle = twice_apart * inner - inner;
    let pairs = POLYNOMIALS.iter().zip([2.0 * inner, middle, twice_apart * middle - inner]);
    pairs.map(|(it, cosine)| f64::from(it[0]) * cosine).sum::<f64>() / f64::from(UNITY)
}

/// Returns `start + slope * x` in each lane, wrapping on overflow.
#[inline(always)]
fn line<K: Kernel>(kernel: K, start: i32, slope: i32, x: K::Ints) -> K::Ints {
    kernel.add_i32(splat(kernel, start), kernel.mul_i32(splat(kernel, slope), x))
}

/// Returns a vector whose lanes are a function of their numbers.
#[inline(always)]
fn lanes<K: Kernel>(kernel: K, value: impl Fn(usize) -> usize) -> K::Ints {
    let mut values = [0; MAX_LANES];
    for (lane, out) in values[..K::LANES].iter_mut().enumerate() {
        *out = value(lane) as i32;
    }
    kernel.load_ints(&values)
}

#[inline(always)]
fn splat<K: Kernel>(kernel: K, value: i32) -> K::Ints {
    kernel.load_ints(&[value; MAX_LANES])
}

#[inline(always)]
fn constant<K: Kernel>(kernel: K, value: i16) -> K::Ints {
    splat(kernel, (u32::from(value as u16) * 0x1_0001) as i32)
}
