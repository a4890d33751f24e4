//! The actions by which other players and outside clocks reach an engine.

use std::sync::Arc;

use loop_core::{
    Bpm, Expression, InstrumentId, InstrumentSet, Key, Player, PlayerNumber, Requests, Timeline,
    TransportState, Velocity,
};
use serde::{Deserialize, Serialize};

/// One reading of an outside clock, such as a MIDI clock or Ableton Link. See
/// [`Looper::follow`](crate::Looper::follow).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClockReading {
    /// The clock's tempo.
    pub tempo: Bpm,
    /// The quarter notes since the start of the song. They are negative during a count-in.
    #[serde(default)]
    pub beat: f64,
    /// Whether the clock's song is playing, paused or stopped. With `None`, the loop takes only the
    /// tempo.
    #[serde(default)]
    pub state: Option<TransportState>,
}

/// Something that a [`Session`](crate::share::Session) does to its engine. A performance log holds
/// these, so that it replays to the same samples without the other players.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Remote {
    /// The engine's own player has this number, name and rights, and is a guest or not. `None` ends
    /// the sharing.
    Player(Option<Player>, bool),
    /// These sounds keep their ids, because the session's copies of the song have notes on them.
    Keep(InstrumentSet),
    /// The loop follows this timeline, unless its player has made other requests than these.
    Timeline(Arc<Timeline>, Option<Requests>),
    /// Another player's live note, release or expression is due at this second of the output.
    Live(PlayerNumber, f64, RemoteLive),
    /// Another player's keys are released, and their expressions come to rest.
    Silence(PlayerNumber),
}

/// Something that another player does live. Each player numbers their own notes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RemoteLive {
    /// A note starts.
    Start {
        /// The note's number.
        note: u16,
        /// The sound that plays it.
        instrument: InstrumentId,
        /// Its key or drum.
        key: Key,
        /// Its key switch.
        switch: Option<Key>,
        /// How hard it is played.
        velocity: Velocity,
        /// Whether it lasts until its release.
        sustained: bool,
    },
    /// The sustained note with this number ends.
    Release(u16),
    /// An expression of all the player's notes on one sound moves.
    Express(InstrumentId, Expression, Option<f32>),
    /// An expression of the note with this number moves.
    ExpressNote(u16, Expression, Option<f32>),
}

impl RemoteLive {
    pub(crate) fn instrument_mut(&mut self) -> Option<&mut InstrumentId> {
        match self {
            Self::Start { instrument, .. } | Self::Express(instrument, ..) => Some(instrument),
            Self::Release(_) | Self::ExpressNote(..) => None,
        }
    }

    pub(crate) fn check(self) -> Result<(), loop_core::Error> {
        match self {
            Self::Express(_, expression, value) => expression.check(value),
            Self::ExpressNote(_, expression, value) => expression.check_for_a_note(value),
            Self::Start { .. } | Self::Release(_) => Ok(()),
        }
    }
}
