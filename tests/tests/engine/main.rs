//! Tests of the whole engine through its public API, with no sound card.
//!
//! These tests share one binary, because each further binary has to be compiled and linked again
//! after every change to the engine.

mod architecture;
mod atomics;
mod audio;
mod builtins;
mod callbacks;
mod channels;
mod curves;
mod docs;
mod expression;
mod files;
mod guard;
mod hands;
mod host_clock;
mod instruments;
mod midi_sync;
mod mixing;
mod model;
mod notes;
mod panel;
mod performance;
mod queues;
mod recording;
mod rig;
mod saving;
mod scene;
mod sections;
mod sequencing;
mod sharing;
mod sound_quality;
mod spatial;
mod stats;
mod stems;
mod streaming;
mod takes;
mod time;
mod timing;
mod undo;
mod untrusted;
mod version_1;
mod version_2;
mod voice;
