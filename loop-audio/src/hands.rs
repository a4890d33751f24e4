//! Playing with tracked hands: sticks that strike pads, press keys and buttons, and move through
//! regions and sliders.
//!
//! Lengths are in metres. A surface's front is its local +Y, so an unrotated surface faces up.
//!
//! ```
//! use std::time::{Duration, Instant};
//!
//! use loop_audio::{Config, Offline, Preset, hands::{Face, Pad, StickId}};
//!
//! let mut offline = Offline::new(Config::default())?;
//! let kit = offline.engine().add_instrument(Preset::builtin("kit")?)?;
//! let hands = offline.engine().hands();
//! hands.add_pad(Pad::new(Face::disc(0.18).at([0.0, 0.8, -0.4])), &kit, "snare")?;
//!
//! // Report the position of each stick's tip on every frame.
//! let start = Instant::now();
//! let next_frame = start + Duration::from_millis(11);
//! hands.move_stick(StickId(0), [0.0, 0.82, -0.4], start)?;
//! let touches = hands.move_stick(StickId(0), [0.0, 0.78, -0.4], next_frame)?;
//!
//! assert_eq!(touches.len(), 1);
//! assert!(offline.render(0.1)?.iter().any(|sample| sample.abs() > 0.05));
//! # Ok::<(), loop_audio::Error>(())
//! ```

pub use loop_core::hands::{
    Button, Face, Pad, Rebound, Region, Shape, StickId, Surface, SurfaceId, Touch, TouchKind,
    VelocityCurve,
};

pub use crate::{action::Axis, handles::Hands};
