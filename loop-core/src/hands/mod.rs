//! Playing with tracked hands: sticks that strike pads and press buttons.
//!
//! Lengths are in metres and times are in seconds. A surface's front is its local +Y, so a surface
//! that is not rotated is flat and faces up. In each game frame, move the surfaces and then the
//! sticks.
//!
//! Thread: game. Imports: `song`.
//!
//! ```
//! use loop_core::hands::{Face, Pad, StickId, Surfaces, TouchKind};
//!
//! let mut surfaces = Surfaces::default();
//! surfaces.add(Pad::new(Face::disc(0.18).at([0.0, 1.0, 0.0])))?;
//! surfaces.move_stick(StickId(0), [0.0, 1.01, 0.0], 0.00)?;
//! let touches = surfaces.move_stick(StickId(0), [0.0, 0.97, 0.0], 0.01)?;
//!
//! // A quarter of the way from one frame to the next.
//! assert!((touches[0].time - 0.0025).abs() < 1e-6);
//! assert!(matches!(touches[0].kind, TouchKind::Strike { .. }));
//! # Ok::<(), loop_core::Error>(())
//! ```

mod button;
mod curve;
mod face;
mod pad;
mod rebound;
mod region;
mod surfaces;
mod tip_path;

pub use button::Button;
pub use curve::VelocityCurve;
pub use face::{Face, Shape};
pub use pad::Pad;
pub use rebound::Rebound;
pub use region::Region;
pub use surfaces::{Surface, Surfaces};

use crate::song::Velocity;

/// Identifies a pad, a button or a region in a [`Surfaces`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SurfaceId(u32);

/// A tracked point, such as a stick's tip or a fingertip. The game chooses the numbers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(transparent)]
pub struct StickId(pub u8);

/// A strike, a press or a release that a stick made on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// The time of the touch in seconds, interpolated between two game frames.
    pub time: f64,
    /// The stick that made the touch.
    pub stick: StickId,
    /// The surface that was touched.
    pub surface: SurfaceId,
    /// The kind of touch.
    pub kind: TouchKind,
}

/// The kinds of [`Touch`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TouchKind {
    /// The stick struck a pad.
    Strike {
        /// The velocity, from the stick's speed into the pad.
        velocity: Velocity,
        /// The point of impact in the pad's local X and Z, each from -1 to 1 between the edges.
        place: [f32; 2],
        /// The number of the bounce: 0 for the stroke itself, then 1, 2… for its rebounds.
        bounce: u32,
    },
    /// The stick pushed a button down, or entered a region.
    Press {
        /// The velocity, from the stick's speed into the button. It is 1 for a region.
        velocity: Velocity,
    },
    /// The last stick that held a button down released it, or the stick left a region.
    Release,
}
