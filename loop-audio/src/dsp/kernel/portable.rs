//! Plain loops, shaped so that the compiler vectorises them for NEON, SSE2 and WebAssembly.

use super::{GROUP, Group, Kernel, ROW, Task, for_each_group, polynomial};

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
        for_each_group(points, position, step, out, |points, fraction, group| {
            // One copy a frame gathers the points; the arithmetic then runs across frames.
            let mut rows = [[0; ROW / 2]; GROUP];
            for (i, row) in rows.iter_mut().enumerate() {
                let first = ((i64::from(fraction) + i as i64 * step) >> 32) as usize;
                // SAFETY: `for_each_group` gives the points up to the end of the last frame's row.
                *row =
                    unsafe { points.as_ptr().add(first).cast::<[i32; ROW / 2]>().read_unaligned() };
            }
            evaluate(&rows, fraction, step as u32, group);
        })
    }

    #[cfg(not(target_arch = "aarch64"))]
    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a * b + c
    }
}

/// Each `i32` of a row holds two points. Inlined, the rows would be taken apart into scalars.
#[inline(never)]
fn evaluate(rows: &[[i32; ROW / 2]; GROUP], mut fraction: u32, step: u32, group: &mut Group) {
    let split = |pair: i32| {
        let (low, high) = ((pair << 16 >> 16) as f32, (pair >> 16) as f32);
        if cfg!(target_endian = "little") { (low, high) } else { (high, low) }
    };
    for (frame, row) in group.iter_mut().zip(rows) {
        let ((a, b), (c, d), (e, f)) = (split(row[0]), split(row[1]), split(row[2]));
        let distance = polynomial::distance(fraction);
        *frame = polynomial::evaluate_row([a, b, c, d, e, f], distance, Portable::mul_add);
        fraction = fraction.wrapping_add(step);
    }
}
