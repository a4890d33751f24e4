//! The game's API. A handle turns its calls into actions, and most handles are cheap to clone.
//!
//! Thread: game. Imports: `control`, `render`, `formats`.
#![allow(clippy::disallowed_types, reason = "not on the audio thread")]

mod background;
mod cue;
mod cue_plan;
mod emitter;
mod engine;
mod event;
mod hands;
mod input;
mod instrument;
mod listener;
mod looper;
mod midi;
mod mixer;
mod prepared_action;
mod scene;
mod settings;
mod stats;

pub use self::{
    cue::{CueId, PlayingCue},
    cue_plan::CuePlan,
    emitter::Emitter,
    engine::Engine,
    event::{CueEndEvent, CueEvent, Event, Events, LooperEvent, NoteEvent, NoteEventKind},
    hands::Hands,
    input::AudioInput,
    instrument::{HeldNote, Instrument, ScheduledNote},
    listener::Listener,
    looper::{Looper, LooperStatus},
    midi::{ClockReceiver, MidiMessage, MidiRouting, MidiSender},
    mixer::Mixer,
    prepared_action::PreparedAction,
    scene::Scene,
    stats::Stats,
};
