//! NEON, which every 64-bit ARM processor has, and which standalone headsets run.

use std::arch::aarch64::{
    vreinterpretq_s16_s32 as halves, vreinterpretq_s32_s16 as lanes, vreinterpretq_u8_s32 as bytes,
    *,
};

use super::{Kernel, Task};

/// Emits one instruction on vector registers, which the compiler cannot replace with a longer
/// sequence as it can an intrinsic.
macro_rules! instruction {
    ($text:literal, $($operands:tt)*) => {
        std::arch::asm!($text, $($operands)*, options(pure, nomem, nostack, preserves_flags))
    };
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon;

// SAFETY: both vectors have 4 lanes, and take any bits.
unsafe impl Kernel for Neon {
    type Ints = int32x4_t;
    type Floats = float32x4_t;
    const LANES: usize = 4;

    #[inline(never)]
    fn run<T: Task>(self, task: T) -> T::Output {
        task.run(self)
    }

    intrinsics! {
        int32x4_t:
        fn add_i16(a, b) -> int32x4_t = lanes(vaddq_s16(halves(a), halves(b)));
        fn sub_i16(a, b) -> int32x4_t = lanes(vsubq_s16(halves(a), halves(b)));
        fn max_i16(a, b) -> int32x4_t = lanes(vmaxq_s16(halves(a), halves(b)));
        fn mul_q15(a, b) -> int32x4_t = lanes(vqrdmulhq_s16(halves(a), halves(b)));
        fn add_i32(a, b) -> int32x4_t = vaddq_s32(a, b);
        fn mul_i32(a, b) -> int32x4_t = vmulq_s32(a, b);
        fn top_byte(a) -> int32x4_t = vreinterpretq_s32_u32(vshrq_n_u32::<24>(vreinterpretq_u32_s32(a)));
        fn halve_i32(a) -> int32x4_t = vshrq_n_s32::<1>(a);
        fn add_if_greater(base, extra, a, b) -> int32x4_t = {
            // The sum is the same all through a loop. With the intrinsic, the compiler would select
            // `extra` and then add it in every turn.
            let (mut mask, sum) = (vcgtq_s32(a, b), vaddq_s32(base, extra));
            instruction!(
                "bsl {:v}.16b, {:v}.16b, {:v}.16b", inout(vreg) mask, in(vreg) sum, in(vreg) base
            );
            vreinterpretq_s32_u32(mask)
        };
        fn pack(a, b) -> int32x4_t = lanes(vuzp2q_s16(halves(a), halves(b)));
        fn unpack(low, high) -> [int32x4_t; 2] = {
            // The compiler would merge the intrinsic with its store into an `st2`. That needs an
            // address of its own, and stops the two vectors from being stored as a pair.
            let first;
            instruction!(
                "zip1 {:v}.8h, {:v}.8h, {:v}.8h", lateout(vreg) first, in(vreg) low, in(vreg) high
            );
            [first, lanes(vzip2q_s16(halves(low), halves(high)))]
        };
        fn dot(a, b) -> int32x4_t = {
            let (a, b) = (halves(a), halves(b));
            vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
        };
        fn shuffle(values, control) -> int32x4_t =
            vreinterpretq_s32_u8(vqtbl1q_u8(bytes(values), bytes(control)));
        fn to_floats(a) -> float32x4_t = vcvtq_f32_s32(a);
    }

    intrinsics! {
        float32x4_t:
        fn add(a, b) -> float32x4_t = vaddq_f32(a, b);
        fn sub(a, b) -> float32x4_t = vsubq_f32(a, b);
        fn mul(a, b) -> float32x4_t = vmulq_f32(a, b);
        fn fma(a, b, c) -> float32x4_t = vfmaq_f32(c, a, b);
    }

    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }
}
