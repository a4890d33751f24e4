//! A thin layer over each instruction set, and the choice between them.
//!
//! No algorithm lives here. Code that has to be fast is written once, as a [`Task`] that is generic
//! over a [`Kernel`], and is compiled for each instruction set. Its plain loops then vectorise for
//! that set, and the kernel supplies the few operations that a compiler would not find by itself.
#![allow(unsafe_code)]

/// Implements methods of [`Kernel`] whose inputs are all of one type, each by an expression of
/// intrinsics.
macro_rules! intrinsics {
    ($vector:ty: $(fn $name:ident($($input:ident),*) -> $output:ty = $body:expr;)*) => {$(
        #[inline(always)]
        #[allow(unused_unsafe, reason = "some targets' operations are safe")]
        fn $name(self, $($input: $vector),*) -> $output {
            // SAFETY: `self` exists, so the processor has the instructions. They touch no memory.
            unsafe { $body }
        }
    )*};
}

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod ssse3;
#[cfg(test)]
mod tests;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod wasm;

use wide::f32x4;

/// The number of 32-bit lanes in the widest vector.
pub(crate) const MAX_LANES: usize = 16;
/// The floats that fill the widest vector.
pub(crate) type Group = [f32; MAX_LANES];

/// The vector operations of one instruction set. A value of the type exists only if this processor
/// supports that set.
///
/// # Safety
///
/// `Ints` and `Floats` must each be `LANES` 32-bit lanes, for which any bits are valid.
pub(crate) unsafe trait Kernel: Copy {
    /// A vector of 32-bit integers, or of twice as many 16-bit integers.
    type Ints: Copy;
    type Floats: Copy;
    const LANES: usize;
    /// The number of lanes among which [`shuffle`](Self::shuffle) can move values. Such a run of
    /// lanes is called a window.
    const WINDOW: usize = 4;
    /// The control that makes `shuffle` pick a window's first two 16-bit values for a lane, and the
    /// amount to add to it in order to pick one value later.
    const FIRST_PAIR: (i32, i32) = (0x0302_0100, 0x0202_0202);

    /// Runs a task in a function of its own, which is compiled for this instruction set.
    fn run<T: Task>(self, task: T) -> T::Output;

    fn add_i16(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    fn sub_i16(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    fn max_i16(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// Multiplies 16-bit fractions, and rounds. They must not both be -1.
    fn mul_q15(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    fn add_i32(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    fn mul_i32(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// Shifts each lane right by 24 bits, and fills it with zeros.
    fn top_byte(self, a: Self::Ints) -> Self::Ints;
    fn halve_i32(self, a: Self::Ints) -> Self::Ints;
    /// Adds `extra` to the 32-bit lanes of `base` in which `a` is greater than `b`.
    fn add_if_greater(
        self,
        base: Self::Ints,
        extra: Self::Ints,
        a: Self::Ints,
        b: Self::Ints,
    ) -> Self::Ints;
    /// Packs the upper 16 bits of the lanes of two vectors into one vector, in any order.
    fn pack(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// Undoes the order of [`pack`](Self::pack). Each lane gets a value from `low` and one from
    /// `high`.
    fn unpack(self, low: Self::Ints, high: Self::Ints) -> [Self::Ints; 2];
    /// Multiplies 16-bit values, and adds the two products in each lane.
    fn dot(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// Picks a pair of 16-bit values for each lane, from that lane's window.
    fn shuffle(self, values: Self::Ints, control: Self::Ints) -> Self::Ints;
    fn to_floats(self, a: Self::Ints) -> Self::Floats;

    /// Fills each window with 16-bit values, from the address that `first` gives for its first
    /// lane.
    ///
    /// # Safety
    ///
    /// Each address must be followed by two values for each lane of a window.
    #[inline(always)]
    unsafe fn load_windows(self, first: impl Fn(usize) -> *const i16) -> Self::Ints {
        // SAFETY: the vector is one window, and the caller promises that many values.
        unsafe { first(0).cast::<Self::Ints>().read_unaligned() }
    }

    /// Returns the first `LANES` values as a vector.
    #[inline(always)]
    fn load_ints(self, values: &[i32]) -> Self::Ints {
        // SAFETY: the slice is as long as the vector, for which any bits are valid.
        unsafe { values[..Self::LANES].as_ptr().cast::<Self::Ints>().read_unaligned() }
    }

    #[inline(always)]
    fn store_ints(self, vector: Self::Ints, out: &mut [i32]) {
        // SAFETY: the slice is as long as the vector.
        unsafe { out[..Self::LANES].as_mut_ptr().cast::<Self::Ints>().write_unaligned(vector) }
    }

    /// Returns the first `LANES` values as a vector.
    #[inline(always)]
    fn load(self, values: &[f32]) -> Self::Floats {
        // SAFETY: the slice is as long as the vector, for which any bits are valid.
        unsafe { values[..Self::LANES].as_ptr().cast::<Self::Floats>().read_unaligned() }
    }

    #[inline(always)]
    fn store(self, vector: Self::Floats, out: &mut [f32]) {
        // SAFETY: the slice is as long as the vector.
        unsafe { out[..Self::LANES].as_mut_ptr().cast::<Self::Floats>().write_unaligned(vector) }
    }

    #[inline(always)]
    fn splat(self, value: f32) -> Self::Floats {
        self.load(&[value; MAX_LANES])
    }

    fn add(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn sub(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn mul(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;

    /// Returns `a * b + c`, with a fused multiply-add where that is faster.
    #[inline(always)]
    fn fma(self, a: Self::Floats, b: Self::Floats, c: Self::Floats) -> Self::Floats {
        self.add(self.mul(a, b), c)
    }

    /// Does what [`fma`](Self::fma) does, for a plain loop that the compiler vectorises.
    #[inline(always)]
    fn mul_add(a: f32, b: f32, c: f32) -> f32 {
        a * b + c
    }

    /// Transposes a square of sixteen groups. `read` supplies each row, and `write` is given each
    /// column.
    #[inline(always)]
    fn transpose(self, read: impl Fn(usize) -> Group, mut write: impl FnMut(usize, Group)) {
        for column in (0..MAX_LANES).step_by(4) {
            let mut columns = [[0.0; MAX_LANES]; 4];
            for row in (0..MAX_LANES).step_by(4) {
                let quarter =
                    |down: usize| f32x4::from(read(row + down).as_chunks::<4>().0[column / 4]);
                let square = f32x4::transpose([quarter(0), quarter(1), quarter(2), quarter(3)]);
                for (out, quarter) in columns.iter_mut().zip(square) {
                    out[row..row + 4].copy_from_slice(&quarter.to_array());
                }
            }
            for (across, group) in columns.into_iter().enumerate() {
                write(column + across, group);
            }
        }
    }
}

/// Work that is compiled once for each instruction set.
pub(crate) trait Task {
    type Output;

    /// Does the work. This method and the loops that it calls must be `#[inline(always)]`, so that
    /// they are compiled for the kernel's instruction set. A closure is not, so it must not do the
    /// kernel's arithmetic: each operation would become a call.
    fn run(self, kernel: impl Kernel) -> Self::Output;
}

/// A kernel that is chosen at run time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum InstructionSet {
    Portable(portable::Portable),
    #[cfg(target_arch = "x86_64")]
    Ssse3(ssse3::Ssse3),
    #[cfg(target_arch = "x86_64")]
    Avx2(avx2::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(avx512::Avx512),
    #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
    Neon(neon::Neon),
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    Wasm(wasm::Wasm),
}

impl InstructionSet {
    /// Returns the instruction sets that this processor supports, with the fastest last. Each comes
    /// with the bits in its vectors.
    pub(super) fn available() -> impl Iterator<Item = (Self, u32)> {
        let sets = [
            Some((Self::Portable(portable::Portable), 0)),
            #[cfg(target_arch = "x86_64")]
            ssse3::Ssse3::detect().map(|it| (Self::Ssse3(it), 128)),
            #[cfg(target_arch = "x86_64")]
            avx2::Avx2::detect().map(|it| (Self::Avx2(it), 256)),
            #[cfg(target_arch = "x86_64")]
            avx512::Avx512::detect().map(|it| (Self::Avx512(it), 512)),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Some((Self::Neon(neon::Neon), 128)),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Some((Self::Wasm(wasm::Wasm), 128)),
        ];
        sets.into_iter().flatten()
    }

    /// Returns the widest instruction set that the processor has and `LOOPWOOD_VECTOR_BITS` allows.
    /// Reading the environment allocates, so the audio thread must not call this.
    pub fn best() -> Self {
        let allowed = std::env::var("LOOPWOOD_VECTOR_BITS").ok();
        let allowed = allowed.and_then(|bits| bits.trim().parse().ok()).unwrap_or(u32::MAX);
        let best = Self::available().filter(|&(_, bits)| bits <= allowed).last();
        best.map_or(Self::Portable(portable::Portable), |(set, _)| set)
    }

    #[inline]
    pub fn run<T: Task>(self, task: T) -> T::Output {
        match self {
            Self::Portable(kernel) => kernel.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Ssse3(kernel) => kernel.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(kernel) => kernel.run(task),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(kernel) => kernel.run(task),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            Self::Neon(kernel) => kernel.run(task),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Self::Wasm(kernel) => kernel.run(task),
        }
    }
}

/// The cache that [`prefetch`] brings memory into.
#[derive(Clone, Copy)]
pub(super) enum Cache {
    /// The first level, for memory that is about to be read.
    Near,
    /// The second level, for memory that will be read after the other voices have had their turn.
    Far,
}

/// Prefetches the first block of some samples, which will be read a block or two from now.
#[inline(always)]
pub(crate) fn prefetch_block(samples: &[f32]) {
    prefetch(samples.as_ptr(), super::BLOCK, Cache::Near);
}

/// Prefetches `count` values. This does nothing except on x86-64 and 64-bit ARM.
#[inline(always)]
pub(super) fn prefetch<T>(first: *const T, count: usize, _cache: Cache) {
    const CACHE_LINE: usize = 64;
    for offset in (0..count * size_of::<T>()).step_by(CACHE_LINE) {
        let _line = first.wrapping_byte_add(offset);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is harmless.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
            match _cache {
                Cache::Near => _mm_prefetch::<_MM_HINT_T0>(_line.cast()),
                Cache::Far => _mm_prefetch::<_MM_HINT_T1>(_line.cast()),
            }
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: a prefetch of any address is harmless. Its intrinsic is not yet stable.
        unsafe {
            use std::arch::asm;
            match _cache {
                Cache::Near => {
                    asm!("prfm pldl1keep, [{}]", in(reg) _line, options(nostack, readonly, preserves_flags))
                }
                Cache::Far => {
                    asm!("prfm pldl2keep, [{}]", in(reg) _line, options(nostack, readonly, preserves_flags))
                }
            }
        }
    }
}
