use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Action, NoteRef};

/// Something that a script expects at the time of its step. [`ScriptTest`](crate::ScriptTest)
/// checks it, and any other player passes over it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Expectation {
    /// This instrument starts this note on this beat of the cycle that is under way, within 1 ms.
    Note(Arc<str>, NoteRef, f64),
    /// This instrument starts this many notes in this many seconds.
    Notes(Arc<str>, usize, f64),
    /// The loop or the recorder is in this state.
    State(LooperState),
    /// This section is the current one.
    Section(Arc<str>),
    /// The song has this many recordings, counting a take in progress that has notes.
    Recordings(usize),
    /// The setting that this action sets already has the action's value.
    Is(Box<Action>),
    /// The output stays under -80 dB for this many seconds.
    Silence(f64),
    /// The output has this RMS level.
    Level {
        /// The level in decibels below full scale, such as -20.
        db: f64,
        /// The most decibels by which the level may differ.
        #[serde(default = "one")]
        within: f64,
        /// The time over which the level is measured.
        #[serde(default = "a_quarter")]
        seconds: f64,
        /// The channel that is measured.
        #[serde(default)]
        side: Side,
    },
    /// The output has this pitch.
    Pitch {
        /// The fundamental frequency.
        hertz: f64,
        /// The most cents by which the pitch may differ.
        #[serde(default = "five")]
        within: f64,
        /// The time over which the pitch is measured.
        #[serde(default = "a_quarter")]
        seconds: f64,
    },
    /// This action is refused, with an error that contains this text.
    Refused(Box<Action>, Arc<str>),
}

/// A state that a script can [expect](Expectation::State).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LooperState {
    /// The loop is halted at its start.
    Stopped,
    /// The loop is halted within its cycle.
    Paused,
    /// The loop runs, whether or not it records.
    Playing,
    /// No take is armed or in progress.
    Idle,
    /// A take waits for its start.
    Armed,
    /// A take is in progress.
    Recording,
}

/// The channels whose [level](Expectation::Level) is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// The mean power of the two channels.
    #[default]
    Both,
    /// The left channel.
    Left,
    /// The right channel.
    Right,
}

fn one() -> f64 {
    1.0
}

fn five() -> f64 {
    5.0
}

fn a_quarter() -> f64 {
    0.25
}
