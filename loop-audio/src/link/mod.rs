//! What crosses between the threads.

pub(crate) mod patch;
