//! The listener and its emitters, measured at the output.

mod binaural;
mod emitters;
mod measured;
mod motion;
mod reflections;
mod reverb;
mod rig;
mod rooms;
mod routing;
mod scenes;
