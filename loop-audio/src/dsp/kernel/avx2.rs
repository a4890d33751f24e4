//! Eight frames at a time: one load a frame, then a transposition.

use std::arch::x86_64::*;

use super::{GROUP, Group, Kernel, POINT, Task, for_each_group, polynomial};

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
}

/// Asks for the points that the same group of the next block will read. There are too many voices
/// for the processor to follow them by itself.
#[inline]
#[target_feature(enable = "sse")]
pub(super) fn prefetch(group_start: *const i16, step: i64) {
    let ahead =
        group_start.wrapping_add(((step * (crate::dsp::BLOCK + GROUP) as i64) >> 32) as usize);
    _mm_prefetch::<_MM_HINT_T1>(ahead.cast());
    _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(32).cast());
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn interpolate(points: &[i16], position: i64, step: i64, out: &mut [Group]) -> usize {
    let lanes = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    let lane_fractions = _mm256_mullo_epi32(lanes, _mm256_set1_epi32(step as i32));
    for_each_group(points, position, step, out, |points, fraction, group| {
        prefetch(points.as_ptr(), step);
        let mut position = i64::from(fraction);
        for frames in group.as_chunks_mut::<LANES>().0 {
            let row = |lane: i64| {
                let first = ((position + lane * step) >> 32) as usize;
                // SAFETY: `for_each_group` gives the points up to the end of the last frame's row.
                unsafe { _mm_loadu_si128(points.as_ptr().add(first).cast()) }
            };
            let rows = |lane| _mm256_set_m128i(row(lane + 4), row(lane));
            let from_middle = _mm256_set1_epi32(position as i32 ^ i32::MIN);
            let distance = _mm256_mul_ps(
                _mm256_cvtepi32_ps(_mm256_add_epi32(from_middle, lane_fractions)),
                _mm256_set1_ps(1.0 / POINT as f32),
            );
            let result = evaluate(transpose([rows(0), rows(1), rows(2), rows(3)]), distance);
            // SAFETY: `frames` is as long as a vector.
            unsafe { _mm256_storeu_ps(frames.as_mut_ptr(), result) };
            position += LANES as i64 * step;
        }
    })
}

/// From the rows of frames 0 and 4, 1 and 5 and so on, each frame's inner, middle and outer pair.
#[inline]
#[target_feature(enable = "avx2")]
fn transpose(rows: [__m256i; 4]) -> [__m256i; 3] {
    let order = _mm_setr_epi8(4, 5, 6, 7, 2, 3, 8, 9, 0, 1, 10, 11, -1, -1, -1, -1);
    let paired = |i: usize| _mm256_shuffle_epi8(rows[i], _mm256_set_m128i(order, order));
    let (a, b, c, d) = (paired(0), paired(1), paired(2), paired(3));
    let (early, late) = (_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d));
    [
        _mm256_unpacklo_epi64(early, late),
        _mm256_unpackhi_epi64(early, late),
        _mm256_unpacklo_epi64(_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)),
    ]
}

#[inline]
#[target_feature(enable = "avx2,fma")]
fn evaluate(pairs: [__m256i; 3], distance: __m256) -> __m256 {
    let combine = |earlier_sign: i16| {
        let signs = _mm256_set1_epi32(1 << 16 | i32::from(earlier_sign as u16));
        let pair = |i: usize| _mm256_cvtepi32_ps(_mm256_madd_epi16(pairs[i], signs));
        [pair(0), pair(1), pair(2)]
    };
    polynomial::evaluate(
        combine(1),
        combine(-1),
        distance,
        |value| _mm256_set1_ps(value),
        |a, b| _mm256_mul_ps(a, b),
        |a, b, c| _mm256_fmadd_ps(a, b, c),
    )
}
