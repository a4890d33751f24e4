//! The game thread's side.

pub(crate) mod patches;
