//! Code that the benchmarks share. It loads the peers that have a C interface at run time.
#![allow(unsafe_code)]

pub mod open_al;

use std::{ffi::c_void, path::PathBuf};

use libloading::Library;

/// A result with any error, since a benchmark only prints its errors.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
/// A pointer to something that a C library owns.
pub type Handle = *mut c_void;

/// Calls one of a library's functions, by its name and C signature.
#[macro_export]
macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $type:ty),*) $(-> $result:ty)?) => {{
        let name = stringify!($name).as_bytes();
        $library.get::<unsafe extern "C" fn($($type),*) $(-> $result)?>(name)?($($value),*)
    }};
}

/// Returns the folder in which `scripts/bench` has installed OpenAL Soft and FluidSynth.
pub fn peers_prefix() -> Option<PathBuf> {
    std::env::var_os("PEERS_PREFIX").map(PathBuf::from)
}

/// Loads a library and never unloads it, so that pointers to its functions stay valid.
pub fn load(path: PathBuf) -> Result<&'static Library> {
    // SAFETY: the peers' initialisers place no requirements on the program that loads them.
    Ok(Box::leak(Box::new(unsafe { Library::new(path)? })))
}
