//! A scene on the audio thread: cues, schemes and the soundtrack, and the buses that they feed.
//!
//! All of them play on the sampler's voices. Each voice carries a [`Tag`], by which the scene
//! finds it again to fade or to pause it.

mod chooser;
mod context;
mod cues;
mod looping;
mod player;

pub(super) use self::{context::SceneContext, player::ScenePlayer};
