//! Adds a voice's block to an output.

use std::ops::Range;

use super::{BLOCK, Kernel, Row, StereoBlock};

/// The block that a voice adds itself to.
pub(crate) enum MixTarget<'a> {
    Stereo(&'a mut StereoBlock),
    /// An emitter, which has one channel. A voice that is centred at constant power keeps its level.
    Mono(&'a mut Row),
}

/// Returns the left and the right gain for a pan. A stereo sound is balanced, and a mono sound is
/// panned at constant power.
#[inline]
pub(crate) fn pan_gains(pan: f32, is_stereo: bool) -> [f32; 2] {
    [1.0 - pan, 1.0 + pan]
        .map(|share| if is_stereo { share.min(1.0) } else { (share / 2.0).sqrt() })
}

/// Adds `frames` of one row, or of two for a stereo sound, to `out`. The left and right gains move
/// in a straight line from `gains.start` on the first frame to `gains.end` just after the last.
#[inline(always)]
pub(crate) fn mix(
    kernel: impl Kernel,
    rows: &[Row],
    Range { start, end }: Range<[f32; 2]>,
    frames: Range<usize>,
    out: MixTarget,
) {
    const HALF_POWER: f32 = std::f32::consts::FRAC_1_SQRT_2;
    let (Some(left), Some(right)) = (rows.first(), rows.last()) else { return };
    match out {
        MixTarget::Stereo(out) => {
            add(kernel, left, start[0]..end[0], frames.clone(), &mut out.left);
            add(kernel, right, start[1]..end[1], frames, &mut out.right);
        }
        MixTarget::Mono(out) => {
            // A voice on an emitter is centred, so its two gains are equal.
            let share = HALF_POWER * (3 - rows.len()) as f32;
            for row in rows {
                add(kernel, row, share * start[0]..share * end[0], frames.clone(), out);
            }
        }
    }
}

/// Adds a block to `out`, with a gain that moves in a straight line.
#[inline(always)]
pub(crate) fn add_row(kernel: impl Kernel, row: &Row, gains: Range<f32>, out: &mut Row) {
    add(kernel, row, gains, 0..BLOCK, out);
}

#[inline(always)]
fn add<K: Kernel>(kernel: K, row: &Row, gains: Range<f32>, frames: Range<usize>, out: &mut Row) {
    if frames != (0..BLOCK) {
        let slope = (gains.end - gains.start) / frames.len() as f32;
        for (i, (out, &frame)) in out[frames.clone()].iter_mut().zip(&row[frames]).enumerate() {
            *out = K::mul_add(K::mul_add(slope, i as i32 as f32, gains.start), frame, *out);
        }
    } else if gains.start.to_bits() == gains.end.to_bits() {
        let gain = kernel.splat(gains.start);
        for at in (0..BLOCK).step_by(K::LANES) {
            let sum = kernel.fma(gain, kernel.load(&row[at..]), kernel.load(&out[at..]));
            kernel.store(sum, &mut out[at..]);
        }
    } else {
        let (start, change) = (kernel.splat(gains.start), kernel.splat(gains.end - gains.start));
        for at in (0..BLOCK).step_by(K::LANES) {
            let gain = kernel.fma(change, kernel.load(&RAMP[at..]), start);
            let sum = kernel.fma(gain, kernel.load(&row[at..]), kernel.load(&out[at..]));
            kernel.store(sum, &mut out[at..]);
        }
    }
}

/// The share of a block that comes before each of its frames.
pub(crate) const RAMP: Row = {
    let (mut ramp, mut frame) = ([0.0; BLOCK], 0);
    while frame < BLOCK {
        ramp[frame] = frame as f32 / BLOCK as f32;
        frame += 1;
    }
    ramp
};

/// Copies a block. On narrow vectors, an assignment would call `memcpy`, which takes longer.
#[inline(always)]
pub(crate) fn copy_row<K: Kernel>(kernel: K, row: &Row, out: &mut [f32]) {
    for at in (0..BLOCK).step_by(K::LANES) {
        kernel.store(kernel.load(&row[at..]), &mut out[..BLOCK][at..]);
    }
}
