//! A scene on the audio thread: cues, schemes and the soundtrack, and the buses that they feed.
//!
//! All of them play on the sampler's voices. Each voice carries a [`Tag`], by which the scene
//! finds it again to fade or to pause it.

#![deny(clippy::disallowed_types, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod chooser;
mod cues;
mod deck;
mod looping;
mod mixer;
mod player;
mod soundtrack;
mod table;
mod tag;
mod ticket_queue;
mod triggers;

use std::sync::atomic;

pub(crate) use deck::{Deck, Started};
pub(crate) use mixer::{BUSES, Mixer, MixerChange, Sends};
pub(crate) use player::{SceneChange, ScenePlayer};
pub(crate) use soundtrack::Soundtrack;
pub(crate) use table::Table;
pub(crate) use tag::{Part, Tag};
pub(crate) use triggers::{HANDLES, Place, Play, Trigger, Triggers};
