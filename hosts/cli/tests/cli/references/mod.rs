//! Imported instruments, rendered by Loopwood and by the usual player of their format.

mod compare;
mod fluidsynth;

pub use self::compare::{Differences, compare};
