//! SSSE3, which does the same work on x86-64 as a headset's 128-bit vectors do.

use std::arch::x86_64::*;

use super::{Kernel, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ssse3(());

impl Ssse3 {
    pub(super) fn detect() -> Option<Self> {
        is_x86_feature_detected!("ssse3").then_some(Self(()))
    }
}

// SAFETY: both vectors have 4 lanes, and take any bits.
unsafe impl Kernel for Ssse3 {
    type Ints = __m128i;
    type Floats = __m128;
    const LANES: usize = 4;

    #[inline(always)]
    fn run<T: Task>(self, task: T) -> T::Output {
        #[inline(never)]
        #[target_feature(enable = "ssse3")]
        fn run<T: Task>(kernel: Ssse3, task: T) -> T::Output {
            task.run(kernel)
        }
        // SAFETY: `self` exists, so the processor has these features.
        unsafe { run(self, task) }
    }

    intrinsics! {
        __m128i:
        fn add_i16(a, b) -> __m128i = _mm_add_epi16(a, b);
        fn sub_i16(a, b) -> __m128i = _mm_sub_epi16(a, b);
        fn max_i16(a, b) -> __m128i = _mm_max_epi16(a, b);
        fn mul_q15(a, b) -> __m128i = _mm_mulhrs_epi16(a, b);
        fn add_i32(a, b) -> __m128i = _mm_add_epi32(a, b);
        fn mul_i32(a, b) -> __m128i = {
            // SSSE3 multiplies only the even lanes.
            let odd = _mm_mul_epu32(_mm_srli_epi64::<32>(a), _mm_srli_epi64::<32>(b));
            let even = _mm_shuffle_epi32::<0b1000>(_mm_mul_epu32(a, b));
            _mm_unpacklo_epi32(even, _mm_shuffle_epi32::<0b1000>(odd))
        };
        fn top_byte(a) -> __m128i = _mm_srli_epi32::<24>(a);
        fn halve_i32(a) -> __m128i = _mm_srai_epi32::<1>(a);
        fn add_if_greater(base, extra, a, b) -> __m128i =
            _mm_add_epi32(base, _mm_and_si128(extra, _mm_cmpgt_epi32(a, b)));
        fn pack(a, b) -> __m128i =
            _mm_packs_epi32(_mm_srai_epi32::<16>(a), _mm_srai_epi32::<16>(b));
        fn unpack(low, high) -> [__m128i; 2] =
            [_mm_unpacklo_epi16(low, high), _mm_unpackhi_epi16(low, high)];
        fn dot(a, b) -> __m128i = _mm_madd_epi16(a, b);
        fn shuffle(values, control) -> __m128i = _mm_shuffle_epi8(values, control);
        fn to_floats(a) -> __m128 = _mm_cvtepi32_ps(a);
    }

    intrinsics! {
        __m128:
        fn add(a, b) -> __m128 = _mm_add_ps(a, b);
        fn sub(a, b) -> __m128 = _mm_sub_ps(a, b);
        fn mul(a, b) -> __m128 = _mm_mul_ps(a, b);
    }
}
