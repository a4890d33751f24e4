#![allow(unsafe_code)]

use std::marker::PhantomData;

/// A guard that makes this thread treat subnormal numbers as zero until the guard is dropped.
///
/// Decaying signals become subnormal, and some processors take a hundred times as long to compute
/// with such numbers.
#[must_use]
pub(crate) struct FlushToZero {
    before: mode::Flags,
    /// The mode belongs to one thread, so the guard must not leave it.
    _not_send: PhantomData<*const ()>,
}

impl FlushToZero {
    pub fn new() -> Self {
        let before = mode::get();
        mode::set(before | mode::FLUSH);
        Self { before, _not_send: PhantomData }
    }
}

impl Drop for FlushToZero {
    fn drop(&mut self) {
        mode::set(self.before);
    }
}

#[cfg(target_arch = "x86_64")]
mod mode {
    use std::arch::asm;

    pub type Flags = u32;
    /// MXCSR's flush-to-zero and denormals-are-zero bits.
    pub const FLUSH: Flags = 1 << 15 | 1 << 6;

    pub fn get() -> Flags {
        let mut flags = 0;
        // SAFETY: writes four bytes to a local of that size.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut flags, options(nostack, preserves_flags)) };
        flags
    }

    pub fn set(flags: Flags) {
        // SAFETY: the flags came from `get`, and differ only in how subnormals are treated.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const flags, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod mode {
    use std::arch::asm;

    pub type Flags = u64;
    /// FPCR's flush-to-zero bit.
    pub const FLUSH: Flags = 1 << 24;

    pub fn get() -> Flags {
        let flags;
        // SAFETY: only reads a register that every program may read.
        unsafe { asm!("mrs {}, fpcr", out(reg) flags, options(nostack, preserves_flags)) };
        flags
    }

    pub fn set(flags: Flags) {
        // SAFETY: the flags came from `get`, and differ only in how subnormals are treated.
        unsafe { asm!("msr fpcr, {}", in(reg) flags, options(nostack, preserves_flags)) };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod mode {
    pub type Flags = u32;
    pub const FLUSH: Flags = 0;

    pub fn get() -> Flags {
        0
    }

    pub fn set(_: Flags) {}
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use std::hint::black_box;

    use super::*;

    fn half_the_least_normal() -> u32 {
        black_box(black_box(f32::MIN_POSITIVE) * 0.5).to_bits()
    }

    #[test]
    fn subnormals_vanish_only_while_a_guard_lives() {
        let outer = FlushToZero::new();
        drop(FlushToZero::new());
        assert_eq!(half_the_least_normal(), 0);
        drop(outer);
        assert_eq!(half_the_least_normal(), 1 << 22);
    }
}
