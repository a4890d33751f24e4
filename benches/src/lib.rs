//! What the benchmarks share: the peers that are written in C, loaded at run time.
#![allow(unsafe_code)]

pub mod open_al;

use std::{ffi::c_void, path::PathBuf};

use libloading::Library;

/// A benchmark only reports its errors.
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

/// Where `scripts/bench` has installed OpenAL Soft and FluidSynth.
pub fn peers_prefix() -> Option<PathBuf> {
    std::env::var_os("PEERS_PREFIX").map(PathBuf::from)
}

/// Loads a library for good, so that pointers to its functions stay valid.
pub fn load(path: PathBuf) -> Result<&'static Library> {
    // SAFETY: the peers' initialisers ask nothing of the program that loads them.
    Ok(Box::leak(Box::new(unsafe { Library::new(path)? })))
}
