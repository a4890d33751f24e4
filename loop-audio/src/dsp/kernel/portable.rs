//! Plain Rust with one lane, for any other processor. It also shows what each operation means, and
//! the other kernels are tested against it.

use super::{Kernel, Task};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

fn split(lane: i32) -> [i16; 2] {
    [lane as i16, (lane >> 16) as i16]
}

fn join([low, high]: [i16; 2]) -> i32 {
    i32::from(high) << 16 | i32::from(low as u16)
}

/// Combines the lower halves of two lanes, and their upper halves.
#[inline(always)]
fn each(a: i32, b: i32, combine: impl Fn(i16, i16) -> i16) -> i32 {
    let (a, b) = (split(a), split(b));
    join([combine(a[0], b[0]), combine(a[1], b[1])])
}

// SAFETY: both types are one lane, and take any bits.
unsafe impl Kernel for Portable {
    type Ints = i32;
    type Floats = f32;
    const LANES: usize = 1;
    const WINDOW: usize = 1;

    #[inline(never)]
    fn run<T: Task>(self, task: T) -> T::Output {
        task.run(self)
    }

    intrinsics! {
        i32:
        fn add_i16(a, b) -> i32 = each(a, b, i16::wrapping_add);
        fn sub_i16(a, b) -> i32 = each(a, b, i16::wrapping_sub);
        fn max_i16(a, b) -> i32 = each(a, b, i16::max);
        fn mul_q15(a, b) -> i32 =
            each(a, b, |a, b| ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16);
        fn add_i32(a, b) -> i32 = a.wrapping_add(b);
        fn mul_i32(a, b) -> i32 = a.wrapping_mul(b);
        fn top_byte(a) -> i32 = (a as u32 >> 24) as i32;
        fn halve_i32(a) -> i32 = a >> 1;
        fn add_if_greater(base, extra, a, b) -> i32 = if a > b { base + extra } else { base };
        fn pack(a, b) -> i32 = join([split(a)[1], split(b)[1]]);
        fn unpack(low, high) -> [i32; 2] = [0, 1].map(|it| join([split(low)[it], split(high)[it]]));
        fn dot(a, b) -> i32 = {
            let (a, b) = (split(a).map(i32::from), split(b).map(i32::from));
            a[0] * b[0] + a[1] * b[1]
        };
        // A window of one lane holds only one pair.
        fn shuffle(values, _control) -> i32 = values;
        fn to_floats(a) -> f32 = a as f32;
    }

    intrinsics! {
        f32:
        fn add(a, b) -> f32 = a + b;
        fn sub(a, b) -> f32 = a - b;
        fn mul(a, b) -> f32 = a * b;
    }

    #[inline(always)]
    unsafe fn load_windows(self, first: impl Fn(usize) -> *const i16) -> i32 {
        // SAFETY: the caller promises two values.
        join(unsafe { first(0).cast::<[i16; 2]>().read() })
    }
}
