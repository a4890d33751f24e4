//! The AVX2 kernel. It makes eight frames at a time, with one load for each frame and then a
//! transposition.

use std::{arch::x86_64::*, mem::transmute};

use super::{Group, Kernel, POINT, Task, groups_inside, polynomial};

const LANES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }

    #[inline]
    pub(super) fn run(self, task: impl Task) {
        #[target_feature(enable = "avx2,fma")]
        fn run(kernel: Avx2, task: impl Task) {
            task.run(kernel);
        }
        // SAFETY: `self` exists, so the processor has these features.
        unsafe { run(self, task) }
    }
}

impl Kernel for Avx2 {
    #[inline(always)]
    fn interpolate(self, points: &[i16], position: i64, step: i64, out: &mut [Group]) -> usize {
        // SAFETY: `self` exists, so the processor has the features.
        unsafe { interpolate(points, position, step, out) }
    }

    #[inline(always)]
    fn transpose(self, read: impl Fn(usize) -> Group, mut write: impl FnMut(usize, Group)) {
        // SAFETY: `self` exists, so the processor has the features. Any bits are a valid vector and
        // a valid group, and two vectors are as long as a group.
        unsafe {
            for side in 0..2 {
                let mut squares = [[_mm256_setzero_ps(); LANES]; 2];
                for (row, vector) in squares.as_flattened_mut().iter_mut().enumerate() {
                    *vector = transmute::<Group, [__m256; 2]>(read(row))[side];
                }
                let (upper, lower) = (transpose_square(squares[0]), transpose_square(squares[1]));
                for column in 0..LANES {
                    let group = transmute::<[__m256; 2], Group>([upper[column], lower[column]]);
                    write(LANES * side + column, group);
                }
            }
        }
    }
}

/// Prefetches the points that the same frames of the next block will read. There are too many
/// voices for the hardware prefetcher to track.
#[inline]
#[target_feature(enable = "sse")]
pub(super) fn prefetch_next_block(points: &[i16], position: i64, step: i64) {
    let ahead = (position + step * (crate::dsp::BLOCK + super::GROUP) as i64) >> 32;
    _mm_prefetch::<_MM_HINT_T1>(points.as_ptr().wrapping_add(ahead as usize).cast());
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn interpolate(points: &[i16], mut position: i64, step: i64, out: &mut [Group]) -> usize {
    let groups = groups_inside(points, position, step, out.len());
    let vectors = out[..groups].as_flattened_mut().as_chunks_mut::<LANES>().0;
    let Some((last, others)) = vectors.split_last_mut() else { return 0 };

    let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    let stride = _mm256_set1_epi32((LANES as i64 * step) as i32);
    let mut from_middle = _mm256_add_epi32(
        _mm256_set1_epi32(position as i32 ^ i32::MIN),
        _mm256_mullo_epi32(lanes, _mm256_set1_epi32(step as i32)),
    );
    // Loads the next eight frames' pairs of points, and works out each frame's distance from the
    // middle of its points.
    let mut gather = || {
        prefetch_next_block(points, position, step);
        let row = |lane: i64| {
            let first = ((position + lane * step) >> 32) as usize;
            // SAFETY: `gather` is called once for each vector of the groups that fit in `points`.
            unsafe { _mm_loadu_si128(points.as_ptr().add(first).cast()) }
        };
        let rows = |lane| _mm256_set_m128i(row(lane + 4), row(lane));
        let pairs = transpose([rows(0), rows(1), rows(2), rows(3)]);
        let distance =
            _mm256_mul_ps(_mm256_cvtepi32_ps(from_middle), _mm256_set1_ps(1.0 / POINT as f32));
        position += LANES as i64 * step;
        from_middle = _mm256_add_epi32(from_middle, stride);
        (pairs, distance)
    };
    let fill = |frames: &mut [f32; LANES], (pairs, distance)| {
        // SAFETY: `frames` is as long as a vector.
        unsafe { _mm256_storeu_ps(frames.as_mut_ptr(), evaluate(pairs, distance)) };
    };

    // Each vector is gathered one iteration early, so that the arithmetic never waits for a load.
    let mut next = gather();
    for frames in others {
        fill(frames, std::mem::replace(&mut next, gather()));
    }
    fill(last, next);
    groups
}

/// Rearranges eight frames' points into three vectors: the inner pairs (points 2 and 3), the middle
/// pairs (4 and 1) and the outer pairs (0 and 5). The inputs hold the rows of frames 0 and 4, 1 and
/// 5, and so on.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose([a, b, c, d]: [__m256i; 4]) -> [__m256i; 3] {
    let (early, late) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
    let (first, inner) = (_mm256_unpacklo_epi64(early, late), _mm256_unpackhi_epi64(early, late));
    let last = _mm256_unpacklo_epi64(_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
    const ODD: i32 = 0b1010_1010;
    [inner, _mm256_blend_epi16::<ODD>(last, first), _mm256_blend_epi16::<ODD>(first, last)]
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn evaluate([inner, middle, outer]: [__m256i; 3], distance: __m256) -> __m256 {
    let weigh = |pair, low: i16, high: i16| {
        let weights = _mm256_set1_epi32(i32::from(high) << 16 | i32::from(low as u16));
        _mm256_cvtepi32_ps(_mm256_madd_epi16(pair, weights))
    };
    polynomial::evaluate(
        [weigh(inner, 1, 1), weigh(middle, 1, 1), weigh(outer, 1, 1)],
        [weigh(inner, -1, 1), weigh(middle, 1, -1), weigh(outer, -1, 1)],
        distance,
        |value| _mm256_set1_ps(value),
        |a, b| _mm256_mul_ps(a, b),
        |a, b, c| _mm256_fmadd_ps(a, b, c),
    )
}

#[inline]
#[target_feature(enable = "avx2")]
fn transpose_square([a, b, c, d, e, f, g, h]: [__m256; LANES]) -> [__m256; LANES] {
    // Transposes the two squares of four that lie side by side in four rows.
    let in_halves = |a, b, c, d| {
        let (ab, cd) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
        let (late_ab, late_cd) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
        [
            _mm256_shuffle_ps::<0x44>(ab, cd),
            _mm256_shuffle_ps::<0xee>(ab, cd),
            _mm256_shuffle_ps::<0x44>(late_ab, late_cd),
            _mm256_shuffle_ps::<0xee>(late_ab, late_cd),
        ]
    };
    let (upper, lower) = (in_halves(a, b, c, d), in_halves(e, f, g, h));
    let mut columns = [a; LANES];
    for column in 0..4 {
        columns[column] = _mm256_permute2f128_ps::<0x20>(upper[column], lower[column]);
        columns[column + 4] = _mm256_permute2f128_ps::<0x31>(upper[column], lower[column]);
    }
    columns
}
