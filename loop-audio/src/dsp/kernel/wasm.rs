//! WebAssembly's `simd128`. A module cannot detect it, so it is used only in a build with
//! `-C target-feature=+simd128`.

use std::arch::wasm32::*;

use super::{Kernel, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Wasm;

// SAFETY: both vectors have 4 lanes, and take any bits.
unsafe impl Kernel for Wasm {
    type Ints = v128;
    type Floats = v128;
    const LANES: usize = 4;

    #[inline(never)]
    fn run<T: Task>(self, task: T) -> T::Output {
        task.run(self)
    }

    intrinsics! {
        v128:
        fn add_i16(a, b) -> v128 = i16x8_add(a, b);
        fn sub_i16(a, b) -> v128 = i16x8_sub(a, b);
        fn max_i16(a, b) -> v128 = i16x8_max(a, b);
        fn mul_q15(a, b) -> v128 = i16x8_q15mulr_sat(a, b);
        fn add_i32(a, b) -> v128 = i32x4_add(a, b);
        fn mul_i32(a, b) -> v128 = i32x4_mul(a, b);
        fn top_byte(a) -> v128 = u32x4_shr(a, 24);
        fn halve_i32(a) -> v128 = i32x4_shr(a, 1);
        fn add_if_greater(base, extra, a, b) -> v128 =
            i32x4_add(base, v128_and(extra, i32x4_gt(a, b)));
        fn pack(a, b) -> v128 = i16x8_narrow_i32x4(i32x4_shr(a, 16), i32x4_shr(b, 16));
        fn unpack(low, high) -> [v128; 2] = [
            i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(low, high),
            i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(low, high),
        ];
        fn dot(a, b) -> v128 = i32x4_dot_i16x8(a, b);
        fn shuffle(values, control) -> v128 = i8x16_swizzle(values, control);
        fn to_floats(a) -> v128 = f32x4_convert_i32x4(a);
        fn add(a, b) -> v128 = f32x4_add(a, b);
        fn sub(a, b) -> v128 = f32x4_sub(a, b);
        fn mul(a, b) -> v128 = f32x4_mul(a, b);
    }
}
