//! AVX-512. It can shuffle across a whole vector, so a vector is one window.

use std::{arch::x86_64::*, mem::transmute};

use super::{Group, Kernel, MAX_LANES, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512(());

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        // VBMI is not used. It is required because processors without it lower their clock speed
        // when they run 512-bit instructions.
        let worthwhile = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vbmi");
        worthwhile.then_some(Self(()))
    }
}

// SAFETY: both vectors have 16 lanes, and take any bits.
unsafe impl Kernel for Avx512 {
    type Ints = __m512i;
    type Floats = __m512;
    const LANES: usize = 16;
    const WINDOW: usize = 16;
    const FIRST_PAIR: (i32, i32) = (0x0001_0000, 0x0001_0001);

    #[inline(always)]
    fn run<T: Task>(self, task: T) -> T::Output {
        #[inline(never)]
        #[target_feature(enable = "avx512f,avx512bw")]
        fn run<T: Task>(kernel: Avx512, task: T) -> T::Output {
            task.run(kernel)
        }
        // SAFETY: `self` exists, so the processor has these features.
        unsafe { run(self, task) }
    }

    intrinsics! {
        __m512i:
        fn add_i16(a, b) -> __m512i = _mm512_add_epi16(a, b);
        fn sub_i16(a, b) -> __m512i = _mm512_sub_epi16(a, b);
        fn max_i16(a, b) -> __m512i = _mm512_max_epi16(a, b);
        fn mul_q15(a, b) -> __m512i = _mm512_mulhrs_epi16(a, b);
        fn add_i32(a, b) -> __m512i = _mm512_add_epi32(a, b);
        fn mul_i32(a, b) -> __m512i = _mm512_mullo_epi32(a, b);
        fn top_byte(a) -> __m512i = _mm512_srli_epi32::<24>(a);
        fn halve_i32(a) -> __m512i = _mm512_srai_epi32::<1>(a);
        fn add_if_greater(base, extra, a, b) -> __m512i =
            _mm512_mask_add_epi32(base, _mm512_cmpgt_epi32_mask(a, b), base, extra);
        fn pack(a, b) -> __m512i =
            _mm512_packs_epi32(_mm512_srai_epi32::<16>(a), _mm512_srai_epi32::<16>(b));
        fn unpack(low, high) -> [__m512i; 2] =
            [_mm512_unpacklo_epi16(low, high), _mm512_unpackhi_epi16(low, high)];
        fn dot(a, b) -> __m512i = _mm512_madd_epi16(a, b);
        fn shuffle(values, control) -> __m512i = _mm512_permutexvar_epi16(control, values);
        fn to_floats(a) -> __m512 = _mm512_cvtepi32_ps(a);
    }

    intrinsics! {
        __m512:
        fn add(a, b) -> __m512 = _mm512_add_ps(a, b);
        fn sub(a, b) -> __m512 = _mm512_sub_ps(a, b);
        fn mul(a, b) -> __m512 = _mm512_mul_ps(a, b);
        fn fma(a, b, c) -> __m512 = _mm512_fmadd_ps(a, b, c);
    }

    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }

    #[inline(always)]
    fn transpose(self, read: impl Fn(usize) -> Group, mut write: impl FnMut(usize, Group)) {
        // SAFETY: `self` exists, so the processor has the features. Any bits are a valid vector and
        // a valid group, and the two are equally long.
        unsafe {
            let mut rows = [_mm512_setzero_ps(); MAX_LANES];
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

/// Treats the rows as one list, and interleaves its first half with its second.
#[inline]
#[target_feature(enable = "avx512f")]
fn interleave(rows: [__m512; MAX_LANES]) -> [__m512; MAX_LANES] {
    let early = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    let late = _mm512_add_epi32(early, _mm512_set1_epi32(8));
    let mut out = rows;
    for row in 0..MAX_LANES / 2 {
        out[2 * row] = _mm512_permutex2var_ps(rows[row], early, rows[row + MAX_LANES / 2]);
        out[2 * row + 1] = _mm512_permutex2var_ps(rows[row], late, rows[row + MAX_LANES / 2]);
    }
    out
}
