//! Plain loops, shaped so that the compiler vectorises them for NEON, SSE2 and WebAssembly.

use super::{GROUP, Group, Kernel, ROW, Task, for_each_group, polynomial};
use crate::dsp::BLOCK;

#[derive(Clone, Copy)]
pub(super) struct Portable;

impl Portable {
    #[inline(never)]
    pub fn run(self, task: impl Task) {
        task.run(self);
    }
}

impl Kernel for Portable {
    #[inline(always)]
    fn interpolate(self, points: &[i16], position: i64, step: i64, out: &mut [Group]) -> usize {
        // One copy a frame gathers its points. The arithmetic then runs across frames.
        let mut rows = [[0_i32; 3]; BLOCK + 1];
        let mut gathered = 0;
        let groups = out.len().min(BLOCK / GROUP);
        let filled =
            for_each_group(points, position, step, &mut out[..groups], |points, fraction, _| {
                let rows = rows[gathered..=gathered + GROUP].as_mut_ptr();
                for i in 0..GROUP {
                    let first = ((i64::from(fraction) + i as i64 * step) >> 32) as usize;
                    // SAFETY: `for_each_group` gives the points up to the end of the last frame's row.
                    // The two spare points land in the next row, and there is one after the last.
                    unsafe {
                        points.as_ptr().add(first).copy_to_nonoverlapping(rows.add(i).cast(), ROW)
                    };
                }
                gathered += GROUP;
            });
        evaluate(&rows, position as u32, step as u32, out[..filled].as_flattened_mut());
        filled
    }

    #[cfg(not(target_arch = "aarch64"))]
    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a * b + c
    }
}

/// Each `i32` of a row holds two points. Out of line, the loop is vectorised as a loop: on NEON, one
/// `ld3` turns four rows into columns.
#[inline(never)]
fn evaluate(rows: &[[i32; 3]], mut fraction: u32, step: u32, frames: &mut [f32]) {
    let split = |pair: i32| {
        let (low, high) = ((pair << 16 >> 16) as f32, (pair >> 16) as f32);
        if cfg!(target_endian = "little") { (low, high) } else { (high, low) }
    };
    for (frame, row) in frames.iter_mut().zip(rows) {
        let ((a, b), (c, d), (e, f)) = (split(row[0]), split(row[1]), split(row[2]));
        let distance = polynomial::distance(fraction);
        *frame = polynomial::evaluate_row([a, b, c, d, e, f], distance, Portable::mul_add);
        fraction = fraction.wrapping_add(step);
    }
}
