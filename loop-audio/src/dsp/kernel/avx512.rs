//! The AVX-512 kernel. It makes sixteen frames at a time: two loads fetch all their points, and
//! permutations arrange the points in pairs.

use std::{arch::x86_64::*, mem::transmute};

use super::{
    GROUP, Group, Kernel, POINT, Task,
    avx2::{self, Avx2},
    polynomial,
};

/// The number of points in two vectors.
const WINDOW: usize = 64;
/// The greatest step at which the six points of a group's last frame are in the window.
const WIDEST_STEP: i64 = (WINDOW as i64 - 6) * POINT / (GROUP as i64 - 1);
/// Each lane holds a position within the window in 32 bits. This many of the bits are the fraction.
const FRACTION_BITS: u32 = 32 - WINDOW.ilog2();

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(Avx2);

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        // VBMI is not used. It is required because processors without it lower their clock speed
        // when they run 512-bit instructions.
        let worthwhile = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi");
        Avx2::detect().filter(|_| worthwhile).map(Self)
    }

    #[inline]
    pub(super) fn run(self, task: impl Task) {
        #[target_feature(enable = "avx512f,avx512bw")]
        fn run(kernel: Avx512, task: impl Task) {
            task.run(kernel);
        }
        // SAFETY: `self` exists, so the processor has these features.
        unsafe { run(self, task) }
    }
}

impl Kernel for Avx512 {
    #[inline(always)]
    fn interpolate(self, points: &[i16], position: i64, step: i64, out: &mut [Group]) -> usize {
        if step > WIDEST_STEP {
            return interpolate_wide_steps(self.0, points, position, step, out);
        }
        // SAFETY: `self` exists, so the processor has the features.
        unsafe { interpolate(points, position, step, out) }
    }

    #[inline(always)]
    fn transpose(self, read: impl Fn(usize) -> Group, mut write: impl FnMut(usize, Group)) {
        // SAFETY: `self` exists, so the processor has the features. Any bits are a valid vector and
        // a valid group, and the two are equally long.
        unsafe {
            let mut rows = [_mm512_setzero_ps(); GROUP];
            for (row, vector) in rows.iter_mut().enumerate() {
                *vector = transmute::<Group, __m512>(read(row));
            }
            // Interleaving the two halves of a square four times transposes it.
            let columns = interleave(interleave(interleave(interleave(rows))));
            for (column, vector) in columns.into_iter().enumerate() {
                write(column, transmute::<__m512, Group>(vector));
            }
        }
    }
}

/// Falls back to AVX2. This is not inlined, so that ordinary steps do not pay for its set-up.
#[inline(never)]
fn interpolate_wide_steps(
    avx2: Avx2,
    points: &[i16],
    position: i64,
    step: i64,
    out: &mut [Group],
) -> usize {
    avx2.interpolate(points, position, step, out)
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn interpolate(points: &[i16], mut position: i64, step: i64, out: &mut [Group]) -> usize {
    let narrow = |position: i64| _mm512_set1_epi32((position >> (32 - FRACTION_BITS)) as i32);
    let lanes = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    let lane_steps = _mm512_mullo_epi32(lanes, narrow(step));
    for (done, group) in out.iter_mut().enumerate() {
        // A negative position wraps to a huge index, for which `get` returns `None`.
        let rest = points.get((position >> 32) as usize..);
        let Some(window) = rest.and_then(<[i16]>::first_chunk::<WINDOW>) else { return done };
        // A group reads up to two cache lines.
        avx2::prefetch_next_block(points, position, step);
        avx2::prefetch_next_block(points, position + WINDOW as i64 / 2 * POINT, step);
        // SAFETY: the window is two vectors long.
        let [low, high] = unsafe { window.as_ptr().cast::<[__m512i; 2]>().read_unaligned() };

        let positions = _mm512_add_epi32(narrow(position & (POINT - 1)), lane_steps);
        let first = _mm512_srli_epi32::<FRACTION_BITS>(positions);
        let first_twice = _mm512_or_si512(first, _mm512_slli_epi32::<16>(first));
        let pair = |earlier: i32, later: i32| {
            let indices = _mm512_add_epi32(first_twice, _mm512_set1_epi32(later << 16 | earlier));
            _mm512_permutex2var_epi16(low, indices, high)
        };
        let fractions = _mm512_and_si512(positions, _mm512_set1_epi32((1 << FRACTION_BITS) - 1));
        let distance = _mm512_fmsub_ps(
            _mm512_cvtepi32_ps(fractions),
            _mm512_set1_ps(1.0 / (1 << FRACTION_BITS) as f32),
            _mm512_set1_ps(0.5),
        );
        let result = evaluate([pair(2, 3), pair(1, 4), pair(0, 5)], distance);
        // SAFETY: a group is as long as a vector.
        unsafe { _mm512_storeu_ps(group.as_mut_ptr(), result) };
        position += GROUP as i64 * step;
    }
    out.len()
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw")]
fn evaluate(pairs: [__m512i; 3], distance: __m512) -> __m512 {
    let combine = |earlier_sign: i16| {
        let signs = _mm512_set1_epi32(1 << 16 | i32::from(earlier_sign as u16));
        let pair = |i: usize| _mm512_cvtepi32_ps(_mm512_madd_epi16(pairs[i], signs));
        [pair(0), pair(1), pair(2)]
    };
    polynomial::evaluate(
        combine(1),
        combine(-1),
        distance,
        |value| _mm512_set1_ps(value),
        |a, b| _mm512_mul_ps(a, b),
        |a, b, c| _mm512_fmadd_ps(a, b, c),
    )
}

/// Treats the rows as one list, and interleaves its first half with its second.
#[inline]
#[target_feature(enable = "avx512f")]
fn interleave(rows: [__m512; GROUP]) -> [__m512; GROUP] {
    let early = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let late = _mm512_add_epi32(early, _mm512_set1_epi32(8));
    let mut out = rows;
    for row in 0..GROUP / 2 {
        out[2 * row] = _mm512_permutex2var_ps(rows[row], early, rows[row + GROUP / 2]);
        out[2 * row + 1] = _mm512_permutex2var_ps(rows[row], late, rows[row + GROUP / 2]);
    }
    out
}
