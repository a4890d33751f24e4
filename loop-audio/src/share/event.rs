//! What a session tells its game.

use std::{collections::VecDeque, fmt::Display, sync::Arc};

use loop_core::Player;
use serde::{Deserialize, Serialize};

use super::wire::PROTOCOL_VERSION;

/// The most events that wait to be read. Beyond this, the oldest are dropped.
const MOST_EVENTS: usize = 1024;

/// The most characters of a reason that a peer gives.
const REASON_CHARACTERS: usize = 200;

/// The game's own number for one of its channels to another machine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(pub u64);

/// A session's part in the shared loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionState {
    /// The session hosts the song.
    Hosting,
    /// The session is calling a host, for the first time or after a break. The loop plays on.
    Joining,
    /// The session has the host's song, and follows the host's loop.
    Joined,
    /// The session has left, or the host has left or sent it away. The loop plays on.
    Alone,
}

/// Something that has happened in a shared loop.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SessionEvent {
    /// Another player is present. A guest gets this for each player who was there before it.
    Joined(Player),
    /// Another player is no longer present.
    Left(Player),
    /// The session has stopped talking to a peer.
    Dropped(PeerId, Departure),
    /// Another player uses a preset that this engine lacks, so a built-in one plays in its place.
    /// Add any instrument with a preset of that name, and the stand-in is replaced.
    MissingPreset {
        /// The instrument's name.
        instrument: Arc<str>,
        /// The preset's name.
        preset: Arc<str>,
    },
}

/// The reason why two peers have stopped talking.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Departure {
    /// One of them has left.
    #[error("the other side has left")]
    Left,
    /// Messages have gone missing, or none has come for five seconds. A guest calls again by itself.
    #[error("the connection was lost")]
    Lost,
    /// The host has opened another song. Its guests call again by themselves.
    #[error("the host has opened another song")]
    NewSong,
    /// The host has no room for another guest.
    #[error("the shared loop is full")]
    Full,
    /// The other side speaks this version of the protocol.
    #[error(
        "the other side speaks version {0} of the protocol, and this side version {PROTOCOL_VERSION}"
    )]
    Version(u8),
    /// One of them broke a rule or a limit, which the text names.
    #[error("{0}")]
    Broken(String),
}

impl Departure {
    /// Returns whether a guest calls again by itself after this.
    pub fn is_temporary(&self) -> bool {
        matches!(self, Self::Lost | Self::NewSong)
    }

    /// Returns a peer's reason in a form that is safe to print.
    pub(super) fn made_safe(&self) -> Self {
        if let Self::Broken(why) = self { Self::broken(why) } else { self.clone() }
    }

    /// Makes a reason whose text is short, and safe to print.
    pub(super) fn broken(why: impl Display) -> Self {
        let printable = |it: char| if it.is_control() { ' ' } else { it };
        Self::Broken(why.to_string().chars().take(REASON_CHARACTERS).map(printable).collect())
    }
}

impl<E: Into<crate::Error>> From<E> for Departure {
    fn from(error: E) -> Self {
        match error.into() {
            // The engine has no room at present, which is not the peer's fault.
            crate::Error::QueueFull | crate::Error::NoRenderer => Self::Lost,
            error => Self::broken(error),
        }
    }
}

#[derive(Default)]
pub(super) struct EventQueue(pub VecDeque<SessionEvent>);

impl EventQueue {
    pub fn push(&mut self, event: SessionEvent) {
        if self.0.len() == MOST_EVENTS {
            self.0.pop_front();
        }
        self.0.push_back(event);
    }
}
