//! Imported instruments, rendered by Loopwood and by the usual player of their format.

mod compare;

pub use self::compare::{Differences, compare};
