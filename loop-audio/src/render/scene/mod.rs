//! Plays a scene on the audio thread: its cues, its schemes and its soundtrack.
//!
//! All of these play on the sampler's voices. Each voice carries a [`Tag`](crate::link::Tag), by
//! which the scene finds the voice again to fade or pause it.

mod chooser;
mod context;
mod cues;
mod player;

pub(super) use self::{context::SceneContext, player::ScenePlayer};
