//! AVX2. Its shuffles stay within each half of a vector, so a vector holds two windows.

use std::{arch::x86_64::*, mem::transmute};

use super::{Group, Kernel, Task};

const LANES: usize = 8;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")).then_some(Self(()))
    }
}

// SAFETY: both vectors have 8 lanes, and take any bits.
unsafe impl Kernel for Avx2 {
    type Ints = __m256i;
    type Floats = __m256;
    const LANES: usize = LANES;

    #[inline(always)]
    fn run<T: Task>(self, task: T) -> T::Output {
        #[inline(never)]
        #[target_feature(enable = "avx2,fma")]
        fn run<T: Task>(kernel: Avx2, task: T) -> T::Output {
            task.run(kernel)
        }
        // SAFETY: `self` exists, so the processor has these features.
        unsafe { run(self, task) }
    }

    intrinsics! {
        __m256i:
        fn add_i16(a, b) -> __m256i = _mm256_add_epi16(a, b);
        fn sub_i16(a, b) -> __m256i = _mm256_sub_epi16(a, b);
        fn max_i16(a, b) -> __m256i = _mm256_max_epi16(a, b);
        fn mul_q15(a, b) -> __m256i = _mm256_mulhrs_epi16(a, b);
        fn add_i32(a, b) -> __m256i = _mm256_add_epi32(a, b);
        fn mul_i32(a, b) -> __m256i = _mm256_mullo_epi32(a, b);
        fn top_byte(a) -> __m256i = _mm256_srli_epi32::<24>(a);
        fn halve_i32(a) -> __m256i = _mm256_srai_epi32::<1>(a);
        fn add_if_greater(base, extra, a, b) -> __m256i =
            _mm256_add_epi32(base, _mm256_and_si256(extra, _mm256_cmpgt_epi32(a, b)));
        fn pack(a, b) -> __m256i =
            _mm256_packs_epi32(_mm256_srai_epi32::<16>(a), _mm256_srai_epi32::<16>(b));
        fn unpack(low, high) -> [__m256i; 2] =
            [_mm256_unpacklo_epi16(low, high), _mm256_unpackhi_epi16(low, high)];
        fn dot(a, b) -> __m256i = _mm256_madd_epi16(a, b);
        fn shuffle(values, control) -> __m256i = _mm256_shuffle_epi8(values, control);
        fn to_floats(a) -> __m256 = _mm256_cvtepi32_ps(a);
    }

    intrinsics! {
        __m256:
        fn add(a, b) -> __m256 = _mm256_add_ps(a, b);
        fn sub(a, b) -> __m256 = _mm256_sub_ps(a, b);
        fn mul(a, b) -> __m256 = _mm256_mul_ps(a, b);
        fn fma(a, b, c) -> __m256 = _mm256_fmadd_ps(a, b, c);
    }

    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }

    #[inline(always)]
    unsafe fn load_windows(self, first: impl Fn(usize) -> *const i16) -> __m256i {
        // SAFETY: `self` exists, so the processor has AVX2, and the caller promises the values.
        unsafe { _mm256_loadu2_m128i(first(Self::WINDOW).cast(), first(0).cast()) }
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
