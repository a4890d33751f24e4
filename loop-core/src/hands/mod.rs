//! Playing with tracked hands: sticks that strike pads and press buttons.
//!
//! Lengths are metres and times are seconds. A surface's front is its local +Y, so one that is not
//! turned lies flat and faces up. Each frame, move the surfaces and then the sticks.
//!
//! Thread: game. Imports: `song`.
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
mod surfaces;
mod trail;

pub use button::Button;
pub use curve::VelocityCurve;
pub use face::{Face, Shape};
pub use pad::Pad;
pub use rebound::Rebound;
pub use surfaces::{Surface, Surfaces};

use crate::song::Velocity;

/// One of the pads and buttons of a [`Surfaces`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SurfaceId(u32);

/// A tracked point, such as a stick's tip or a fingertip. The game chooses the numbers.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
#[serde(transparent)]
pub struct StickId(pub u8);

/// Something that a stick did to a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// When, which is between two frames.
    pub time: f64,
    /// With what.
    pub stick: StickId,
    /// To what.
    pub surface: SurfaceId,
    /// What.
    pub kind: TouchKind,
}

/// What a stick did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TouchKind {
    /// It struck a pad.
    Strike {
        /// From its speed into the pad.
        velocity: Velocity,
        /// The pad's local X and Z, from -1 to 1 at its edges.
        place: [f32; 2],
        /// 0 for the stroke itself, then 1, 2… for its rebounds.
        bounce: u32,
    },
    /// It pushed a button down.
    Press {
        /// From its speed into the button.
        velocity: Velocity,
    },
    /// The last stick on a button let it up.
    Release,
}
