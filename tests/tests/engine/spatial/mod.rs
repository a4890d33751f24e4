//! The listener and its emitters, measured at the output.

mod binaural;
mod measured;
mod motion;
mod rig;
mod routing;
mod scenes;
