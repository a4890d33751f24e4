//! The audio thread's side.

pub(crate) mod sampler;
