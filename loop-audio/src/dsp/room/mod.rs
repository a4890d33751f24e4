//! The sound of a room: one reflection from each wall, and the late reverb.
//!
//! ```text
//! each source ─┬─ delay line ─ six taps ─► each wall's sum ─ the wall's filter ─┬─► listener
//!              └─ sum of all the sources ─ feedback delay network ──────────────┘
//! ```
//!
//! The filters and the network are shared, and so are the delay lines of all but the nearest sources.

mod absorption;
mod band_filter;
mod description;
mod late;
mod mix;
mod model;
mod reflections;
mod sources;

pub use self::{absorption::Absorption, description::Room};
pub(crate) use self::{
    mix::{RoomMemory, RoomMix, RoomOutput},
    model::{RoomModel, RoomView},
    sources::{Send as RoomSend, Source as RoomSource},
};

/// The number of walls, counting the floor and the ceiling. Wall `2 * axis` is at the negative end
/// of an axis, and the next wall is at its positive end.
const WALLS: usize = 6;

/// The speed of sound at 20 °C in metres a second, which Eyring's formula also assumes.
const SPEED_OF_SOUND: f32 = 343.0;

/// A value for the bass, for the middle and for the treble.
type Bands = [f32; 3];
