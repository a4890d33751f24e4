//! Shares a loop over TCP, for the `loopwood` command and the clearing.
//!
//! Every player has the same [`Key`], which both admits them and encrypts the link. A game with its
//! own networking needs only [`loop_audio::share`].
//!
//! ```
//! use loop_audio::{Config, Offline};
//! use loopwood_net::{Key, Network};
//!
//! let (here, there, key) = (Offline::new(Config::default())?, Offline::new(Config::default())?, Key::random()?);
//! let host = Network::share(here.engine(), "Host", "127.0.0.1:0", &key)?;
//! let address = host.address().to_string();
//!
//! assert!(Network::join(there.engine(), "Guest", &address, &Key::random()?).is_err());
//! let guest = Network::join(there.engine(), "Guest", &address, &key)?;
//! assert_eq!(guest.address(), host.address());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caller;
mod connection;
mod key;
mod listener;
mod network;
mod options;

use std::{io, path::PathBuf};

pub use self::{key::Key, network::Network, options::ShareOptions};

/// The reason why a loop cannot be shared or joined.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The key's file cannot be read or written.
    #[error("{}: {}", .0.display(), .1)]
    KeyFile(PathBuf, io::Error),
    /// This address cannot be listened on.
    #[error("cannot listen on {0:?} (HOST:PORT): {1}")]
    Listen(String, io::Error),
    /// Nothing answers at this address.
    #[error("cannot reach {0:?} (HOST:PORT): {1}")]
    Connect(String, io::Error),
    /// The other side does not share a loop under this key.
    #[error("{0:?} has refused the key, or is not sharing a loop")]
    WrongKey(String),
    /// The host has not given its song, for this reason.
    #[error("cannot join: {0}")]
    NotJoined(String),
    /// The engine has refused the session.
    #[error(transparent)]
    Engine(#[from] loop_audio::Error),
    /// The system has no thread or no random numbers to give.
    #[error(transparent)]
    System(#[from] io::Error),
}
