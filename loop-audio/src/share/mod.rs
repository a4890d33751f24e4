//! One loop shared by several players.
//!
//! A [`Session`] owns no socket. The game carries its messages over one reliable, ordered channel
//! between the host and each guest. Here the channel is a function call:
//!
//! ```
//! use loop_audio::{Config, Offline, Preset, When, share::{PeerId, Session}};
//!
//! let [mut here, mut there] = [Offline::new(Config::default())?, Offline::new(Config::default())?];
//! let (host_id, guest_id) = (PeerId(1), PeerId(2));
//! let host = Session::host(here.engine(), "Host")?;
//! let guest = Session::join(there.engine(), "Guest", host_id)?;
//! let kit = there.engine().add_instrument(Preset::builtin("kit")?)?;
//!
//! for frame in 0..500 {
//!     host.poll().iter().for_each(|(_, message)| guest.receive(host_id, message));
//!     guest.poll().iter().for_each(|(_, message)| host.receive(guest_id, message));
//!     match frame {
//!         20 => drop(there.engine().looper().record(When::Now)?),
//!         70 => kit.strike("snare", 0.8)?,
//!         _ => {}
//!     }
//!     here.render(0.01)?;
//!     there.render(0.01)?;
//! }
//! // The guest has started the host's loop, and the host has the guest's take.
//! let song = here.engine().looper().song();
//! let take = song.recordings().next().unwrap();
//! assert_eq!((&*take.author, take.notes().len()), ("Guest", 1));
//! assert!((here.engine().looper().t() - there.engine().looper().t()).abs() < 0.002);
//! # Ok::<(), loop_audio::Error>(())
//! ```
//!
//! `docs/sharing.md` says what is shared, how conflicts are settled, and what the limits are.
//!
//! Thread: game. Imports: `handles`.

#![allow(clippy::disallowed_types, reason = "not on the audio thread")]

mod allowance;
mod channel;
mod event;
mod following;
mod guest;
mod host;
mod link;
mod live;
mod local;
mod preview;
mod roster;
mod session;
mod shared_song;
mod state;
mod wire;

use std::sync::Arc;

pub use loop_core::{Player, PlayerNumber, Rights};

pub use self::{
    event::{Departure, PeerId, SessionEvent, SessionState},
    roster::MAX_GUESTS,
    session::Session,
    wire::{MAX_MESSAGE_BYTES, MAX_PRESENCE_BYTES, PROTOCOL_VERSION},
};
use self::{local::Local, preview::OwnPreview, roster::Roster, shared_song::SharedSong};

/// The least time between two of a guest's requests, or between two of a host's updates. The
/// changes in between are sent as one.
const REQUEST_SECONDS: f64 = 1.0 / 30.0;

/// The state that a session has in every role.
struct Common {
    local: Local,
    name: Arc<str>,
    token: [u64; 2],
    /// The shared song, once there is one.
    song: Option<SharedSong>,
    roster: Roster,
    preview: OwnPreview,
    /// The packets that the next poll returns.
    outgoing: Vec<(PeerId, Vec<u8>)>,
}
