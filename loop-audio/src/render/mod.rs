//! The audio thread's side. Nothing here allocates, frees, locks, waits or panics.

#![deny(clippy::disallowed_types, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod renderer;
pub(crate) mod sampler;
mod stage;

pub use renderer::Renderer;
pub(crate) use stage::Clicks;
