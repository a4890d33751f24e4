//! The version of the C interface.

/// The version of the interface that this header describes. It rises whenever a function, a struct
/// or an enum changes.
pub const LW_VERSION: u32 = 6;

/// Returns the `LW_VERSION` that the library was built with. If it is not the header's, the two
/// may disagree about a struct's layout, so call nothing else.
///
/// Thread: any.
#[unsafe(no_mangle)]
pub extern "C" fn lw_version() -> u32 {
    LW_VERSION
}
