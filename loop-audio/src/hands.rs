//! Playing with tracked hands: sticks that strike pads and press keys and buttons.
//!
//! Lengths are metres. A surface's front is its local +Y, so one that is not turned faces up.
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
//! // Each frame, for each stick:
//! let start = Instant::now();
//! hands.move_stick(StickId(0), [0.0, 0.82, -0.4], start)?;
//! let touches = hands.move_stick(StickId(0), [0.0, 0.78, -0.4], start + Duration::from_millis(11))?;
//!
//! assert_eq!(touches.len(), 1);
//! assert!(offline.render(0.1)?.iter().any(|sample| sample.abs() > 0.05));
//! # Ok::<(), loop_audio::Error>(())
//! ```

pub use loop_core::hands::{
    Button, Face, Pad, Rebound, Shape, StickId, Surface, SurfaceId, Touch, TouchKind, VelocityCurve,
};

pub use crate::handles::Hands;
