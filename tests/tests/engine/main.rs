//! The whole engine, through its public API, with no sound card.

mod callbacks;
mod channels;
mod docs;
mod files;
mod guard;
mod notes;
mod queues;
mod recording;
mod rig;
mod time;
