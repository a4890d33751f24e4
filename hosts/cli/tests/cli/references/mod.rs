//! Imported instruments, rendered by Loopwood and by the usual player of their format.

mod compare;
mod fluidsynth;
mod sfizz;

pub use self::compare::{Differences, compare};
