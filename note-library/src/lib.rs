//! What can sound: pitch names, presets, decoding and synthesis.

mod problem;
mod sample;
mod zone;

pub use problem::{Place, Problem};
pub use sample::{Sample, SampleSource};
pub use zone::{Looping, Zone};
