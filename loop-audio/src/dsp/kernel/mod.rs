//! The inner loop of resampling: interpolation that is vectorised across time. Each instruction set
//! has its own file, and all are tested against the scalar code in `polynomial`.
#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
pub(super) mod polynomial;
mod portable;
#[cfg(test)]
mod tests;

/// The length of one point in positions and steps, which are fixed-point with 32 bits of fraction.
pub(super) const POINT: i64 = 1 << 32;
/// The greatest step. It keeps the position of a block's last frame far from overflow.
pub(super) const MAX_STEP: i64 = POINT << 16;
/// The number of frames that a kernel makes at a time.
pub(super) const GROUP: usize = 16;
pub(super) type Group = [f32; GROUP];

/// The code for one instruction set. A value of the type exists only if this processor supports
/// that set.
pub(crate) trait Kernel: Copy {
    /// Fills groups with [`polynomial::interpolate`] at `position`, `position + step` and so on,
    /// and returns how many groups were filled. A kernel may stop after one block, and always stops
    /// at the first group that comes too near an end of `points`.
    fn interpolate(self, points: &[i16], position: i64, step: i64, out: &mut [Group]) -> usize;

    /// Transposes a square of sixteen groups. `read` supplies each row, and `write` is given each
    /// column.
    fn transpose(self, read: impl Fn(usize) -> Group, write: impl FnMut(usize, Group));

    /// Returns `a * b + c`, with a fused multiply-add where that is faster.
    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }
}

/// Work that is compiled once for each instruction set, so that its plain loops vectorise for it.
pub(crate) trait Task {
    /// Does the work. This method and the loops that it calls must be `#[inline(always)]`, so that
    /// they are compiled for the kernel's instruction set.
    fn run(self, kernel: impl Kernel);
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum InstructionSet {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
}

impl InstructionSet {
    /// Returns the instruction sets that this processor supports, with the fastest last.
    fn available() -> impl Iterator<Item = Self> {
        let sets = [
            Some(Self::Portable),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(Self::Avx512),
        ];
        sets.into_iter().flatten()
    }

    /// Returns the widest instruction set that the processor has and `LOOPWOOD_VECTOR_BITS` allows.
    /// Reading the environment allocates, so the audio thread must not call this.
    pub fn best() -> Self {
        let allowed = std::env::var("LOOPWOOD_VECTOR_BITS").ok();
        let allowed = allowed.and_then(|bits| bits.trim().parse().ok()).unwrap_or(u32::MAX);
        Self::available()
            .filter(|set| set.vector_bits() <= allowed)
            .last()
            .unwrap_or(Self::Portable)
    }

    fn vector_bits(self) -> u32 {
        match self {
            Self::Portable => 128,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => 256,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => 512,
        }
    }

    #[inline]
    pub fn run(self, task: impl Task) {
        match self {
            Self::Portable => portable::Portable.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(kernel) => kernel.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(kernel) => kernel.run(task),
        }
    }
}

/// The number of points that the portable and AVX2 kernels load for a frame: the six that it needs,
/// and two more to fill a vector.
const ROW: usize = 8;

/// Returns how many groups from `position` on, up to `most`, read only inside `points`.
#[inline(always)]
fn groups_inside(points: &[i16], position: i64, step: i64, most: usize) -> usize {
    if !(0..=MAX_STEP).contains(&step) || position < 0 {
        return 0;
    }
    let fits = |&groups: &usize| {
        let last = position.saturating_add(((groups * GROUP) as i64 - 1) * step);
        (last >> 32) + ROW as i64 <= points.len() as i64
    };
    (1..most + 1).rfind(fits).unwrap_or(0)
}

/// Prefetches `count` values into the L1 cache. This does nothing except on x86-64.
#[inline(always)]
pub(crate) fn prefetch<T>(first: *const T, count: usize) {
    const CACHE_LINE: usize = 64;
    for offset in (0..count * size_of::<T>()).step_by(CACHE_LINE) {
        let _line = first.wrapping_byte_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is harmless.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(_line.cast());
        }
    }
}
