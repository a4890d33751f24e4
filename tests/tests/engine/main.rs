//! The whole engine, through its public API, with no sound card.

mod callbacks;
mod channels;
mod docs;
mod files;
mod guard;
mod hands;
mod instruments;
mod mixing;
mod notes;
mod pace;
mod performance;
mod queues;
mod recording;
mod rig;
mod saving;
mod sections;
mod stems;
mod strangers;
mod takes;
mod time;
mod timing;
mod undo;
