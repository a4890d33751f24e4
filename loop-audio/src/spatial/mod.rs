//! Sound in three dimensions: one listener, and emitters that voices play on.
//!
//! ```text
//! voices ─► emitter's block ─┬─ two gains ──────────────────────────────► speakers
//!                            └─ sixteen gains ─► field ─► one decoder ──► headphones
//! ```
//!
//! Space is right-handed, with +X to the right, +Y up and -Z ahead.

mod acoustics;
mod binaural;
mod emitter;
mod harmonics;
mod hrtf;
mod motion;
mod routes;
mod space;
mod waiting;

pub(crate) use acoustics::Acoustics;
pub use acoustics::Falloff;
pub use hrtf::Hrtf;
pub(crate) use motion::{LONGEST_STEP_SECONDS, Travel};
pub(crate) use routes::{EmitterId, Route, Slot};
pub(crate) use space::{Space, SpaceChange};
pub(crate) use waiting::WaitingPoses;

/// Emitters in an engine.
pub(crate) const EMITTERS: usize = 1024;
