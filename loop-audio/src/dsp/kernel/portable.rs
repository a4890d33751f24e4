//! Plain loops, shaped so that the compiler vectorises them for NEON, SSE2 and WebAssembly.

use wide::f32x4;

use super::{GROUP, Group, Kernel, ROW, Task, groups_inside, polynomial};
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
        // Gather each frame's points with one copy, so that the arithmetic can run across frames.
        let mut rows = [[0_i32; 3]; BLOCK + 1];
        let filled = groups_inside(points, position, step, out.len().min(BLOCK / GROUP));
        for frame in 0..filled * GROUP {
            let first = ((position + frame as i64 * step) >> 32) as usize;
            // SAFETY: the frame's row is inside `points`. The two extra points overflow into the
            // next row, and `rows` has a spare row at its end for that.
            unsafe {
                let row = rows.as_mut_ptr().add(frame);
                points.as_ptr().add(first).copy_to_nonoverlapping(row.cast(), ROW);
            }
        }
        evaluate(&rows, position as u32, step as u32, out[..filled].as_flattened_mut());
        filled
    }

    #[inline(always)]
    fn transpose(self, read: impl Fn(usize) -> Group, mut write: impl FnMut(usize, Group)) {
        // The compiler finds no shuffles for a plain loop, so this works in squares of four.
        for column in (0..GROUP).step_by(4) {
            let mut columns = [[0.0; GROUP]; 4];
            for row in (0..GROUP).step_by(4) {
                let quarter =
                    |down: usize| f32x4::from(read(row + down).as_chunks::<4>().0[column / 4]);
                let square = f32x4::transpose([quarter(0), quarter(1), quarter(2), quarter(3)]);
                for (out, quarter) in columns.iter_mut().zip(square) {
                    out[row..row + 4].copy_from_slice(&quarter.to_array());
                }
            }
            for (across, group) in columns.into_iter().enumerate() {
                write(column + across, group);
            }
        }
    }

    #[cfg(not(target_arch = "aarch64"))]
    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a * b + c
    }
}

/// Interpolates one frame from each row. Each `i32` of a row holds two points.
///
/// This is not inlined, so that the compiler vectorises it as a loop. On NEON, one `ld3` then turns
/// four rows into columns.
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
