//! The guest's side: connects to the host, and again whenever the connection is cut.

use std::{
    io::{self, ErrorKind},
    net::{SocketAddr, TcpStream, ToSocketAddrs},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use loop_audio::share::{PeerId, SessionState};

use crate::{
    Error,
    connection::{HostId, Reader, Writer, call},
    key::Key,
    network::Shared,
};

/// A guest has only one peer.
pub const HOST: PeerId = PeerId(0);

const RETRY_INTERVAL: Duration = Duration::from_millis(200);

/// The time for which a first call waits for a host that is just starting.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Caller {
    pub address: SocketAddr,
    key: Key,
    host: HostId,
}

impl Caller {
    /// Makes the first connection.
    pub fn connect(address: &str, key: &Key) -> Result<(Self, Reader, Writer), Error> {
        let unreachable = |error| Error::Connect(address.into(), error);
        let (began, candidates) =
            (Instant::now(), Vec::from_iter(address.to_socket_addrs().map_err(unreachable)?));
        let stream = loop {
            let none = Err(io::Error::other("the name has no address"));
            let attempt = |last: io::Result<_>, it| {
                last.or_else(|_| TcpStream::connect_timeout(it, PATIENCE))
            };
            match candidates.iter().fold(none, attempt) {
                Err(error)
                    if error.kind() == ErrorKind::ConnectionRefused
                        && began.elapsed() < PATIENCE =>
                {
                    thread::sleep(RETRY_INTERVAL)
                }
                outcome => break outcome.map_err(unreachable)?,
            }
        };
        let found = stream.peer_addr().map_err(unreachable)?;
        let (host, reader, writer) =
            call(stream, key).map_err(|_| Error::WrongKey(address.into()))?;
        Ok((Self { address: found, key: key.clone(), host }, reader, writer))
    }

    /// Reads from the host until one side leaves.
    pub fn run(self, mut reader: Reader, shared: Arc<Shared>) {
        loop {
            shared.read_until_cut(HOST, reader);
            if shared.session.state() == SessionState::Alone {
                return;
            }
            shared.session.disconnect(HOST);
            let Some((again, writer)) = self.reconnect(&shared) else { return };
            shared.writers.lock().insert(HOST, writer);
            shared.session.rejoin(HOST);
            reader = again;
        }
    }

    fn reconnect(&self, shared: &Shared) -> Option<(Reader, Writer)> {
        while !shared.is_closing() {
            thread::sleep(RETRY_INTERVAL);
            let stream = TcpStream::connect_timeout(&self.address, PATIENCE);
            match stream.and_then(|stream| call(stream, &self.key)) {
                Ok((host, reader, writer)) if host == self.host => {
                    return Some((reader, writer)).filter(|_| !shared.is_closing());
                }
                // Another run of the host would replace this player's song by its own.
                Ok(_) => {
                    shared.notify("the host has started again, so you play on alone".into());
                    return None;
                }
                Err(_) => {}
            }
        }
        None
    }
}
