use std::{
    collections::{BTreeMap, VecDeque},
    io,
    net::{SocketAddr, TcpListener},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use loop_audio::{
    Engine,
    share::{Departure, PeerId, Session, SessionEvent, SessionState},
};
use parking_lot::{Condvar, Mutex};

use crate::{
    Error,
    caller::{Caller, HOST},
    connection::{Reader, Writer},
    key::Key,
    listener::listen,
};

/// The longest time between two polls of the session. A message that arrives causes one at once.
const POLL: Duration = Duration::from_millis(2);

/// The longest that a guest waits for the host's song.
const JOIN_TIMEOUT: Duration = Duration::from_secs(120);

/// The longest that closing waits for the last changes to arrive, and then for the goodbyes to go.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(10);
const GOODBYE_TIMEOUT: Duration = Duration::from_secs(1);

const MOST_NOTICES: usize = 256;

/// A [`Session`] whose messages are carried over TCP, by threads of its own.
///
/// Dropping it waits for the last changes to arrive, and says goodbye. The song stays.
pub struct Network {
    shared: Arc<Shared>,
    address: SocketAddr,
    poller: Option<JoinHandle<()>>,
}

/// The state that the network's threads have in common.
pub(crate) struct Shared {
    pub session: Session,
    pub writers: Mutex<BTreeMap<PeerId, Writer>>,
    notices: Mutex<VecDeque<String>>,
    is_closing: AtomicBool,
    has_mail: Condvar,
}

impl Network {
    /// Hosts the engine's song, and listens on `address` alone.
    pub fn share(engine: &Engine, name: &str, address: &str, key: &Key) -> Result<Self, Error> {
        let listener =
            TcpListener::bind(address).map_err(|it| Error::Listen(address.into(), it))?;
        listener.set_nonblocking(true)?;
        let network = Self::start(Session::host(engine, name)?, listener.local_addr()?, None)?;
        let (key, shared, random) = (key.clone(), network.shared.clone(), Key::random()?);
        let id = std::array::from_fn(|index| random.0[index]);
        spawn("loopwood-listen", move || listen(listener, key, id, shared))?;
        Ok(network)
    }

    /// Connects to a host. The song follows once the engine's output runs. If the connection is
    /// cut, the guest plays on and connects again.
    pub fn join(engine: &Engine, name: &str, address: &str, key: &Key) -> Result<Self, Error> {
        let (caller, reader, writer) = Caller::connect(address, key)?;
        let network =
            Self::start(Session::join(engine, name, HOST)?, caller.address, Some(writer))?;
        let shared = network.shared.clone();
        spawn("loopwood-receive", move || caller.run(reader, shared))?;
        Ok(network)
    }

    /// Waits until a guest has the host's song, and its loop is in step. A host does not wait.
    pub fn wait_for_song(&self) -> Result<(), Error> {
        wait_while(JOIN_TIMEOUT, || self.session().state() == SessionState::Joining);
        if matches!(self.session().state(), SessionState::Hosting | SessionState::Joined) {
            return Ok(());
        }
        self.shared.poll();
        let why = self.shared.notices.lock().pop_back();
        Err(Error::NotJoined(why.unwrap_or_else(|| "the host has not sent its song".into())))
    }

    /// Returns the session. The network polls it and reads its events.
    pub fn session(&self) -> &Session {
        &self.shared.session
    }

    /// Returns the address that the host listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Removes and returns the oldest of the session's events, in words for the player.
    pub fn next_notice(&self) -> Option<String> {
        self.shared.notices.lock().pop_front()
    }

    pub(crate) fn notify(&self, text: String) {
        self.shared.notify(text);
    }

    fn start(session: Session, address: SocketAddr, host: Option<Writer>) -> io::Result<Self> {
        let writers = Mutex::new(host.into_iter().map(|it| (HOST, it)).collect());
        let (notices, is_closing, has_mail) = Default::default();
        let shared = Arc::new(Shared { session, writers, notices, is_closing, has_mail });
        let own = Arc::clone(&shared);
        let poller = spawn("loopwood-share", move || {
            while !own.is_closing() {
                own.poll();
                own.has_mail.wait_for(&mut own.notices.lock(), POLL);
            }
        })?;
        Ok(Self { shared, address, poller: Some(poller) })
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        let session = self.session().clone();
        let has_others = || session.players().len() > 1;
        wait_while(SETTLE_TIMEOUT, || has_others() && !session.is_settled());
        self.shared.is_closing.store(true, Relaxed);
        let _ = self.poller.take().map(JoinHandle::join);
        session.leave();
        self.shared.poll();
        let writers = std::mem::take(&mut *self.shared.writers.lock());
        let senders = Vec::from_iter(writers.into_values().map(Writer::close));
        // The other threads let go of the session as they end, and the engine is then its own again.
        wait_while(GOODBYE_TIMEOUT, || {
            Arc::strong_count(&self.shared) > 1 || !senders.iter().all(JoinHandle::is_finished)
        });
    }
}

impl Shared {
    pub fn is_closing(&self) -> bool {
        self.is_closing.load(Relaxed)
    }

    /// Passes a peer's messages to the session until its connection closes.
    pub fn read_until_cut(&self, peer: PeerId, mut reader: Reader) {
        while let Ok(message) = reader.read() {
            self.session.receive(peer, &message);
            self.has_mail.notify_one();
        }
        self.writers.lock().remove(&peer);
    }

    pub fn notify(&self, text: String) {
        let mut notices = self.notices.lock();
        if notices.len() == MOST_NOTICES {
            notices.pop_front();
        }
        notices.push_back(text);
    }

    fn poll(&self) {
        // The lock keeps the messages of two polls from overtaking each other.
        let mut writers = self.writers.lock();
        for (peer, message) in self.session.poll() {
            if writers.get(&peer).is_some_and(|writer| !writer.send(message)) {
                writers.remove(&peer);
            }
        }
        while let Some(event) = self.session.next_event() {
            self.notify(match event {
                SessionEvent::Joined(player) => format!("{:?} is here", player.name),
                SessionEvent::Left(player) => format!("{:?} has gone", player.name),
                SessionEvent::MissingPreset { instrument, preset } => {
                    format!("the preset {preset:?} is missing, so {instrument:?} plays a stand-in")
                }
                SessionEvent::Dropped(peer, reason) => {
                    if !reason.is_temporary() {
                        writers.remove(&peer);
                    }
                    match (peer, reason) {
                        (HOST, reason) => format!("no longer with the host: {reason}"),
                        (_, Departure::Left | Departure::Lost | Departure::NewSong) => continue,
                        (_, reason) => format!("a guest was turned away: {reason}"),
                    }
                }
                _ => continue,
            });
        }
    }
}

fn spawn(name: &str, run: impl FnOnce() + Send + 'static) -> io::Result<JoinHandle<()>> {
    thread::Builder::new().name(name.into()).spawn(run)
}

fn wait_while(timeout: Duration, mut condition: impl FnMut() -> bool) {
    let began = Instant::now();
    while condition() && began.elapsed() < timeout {
        thread::sleep(POLL);
    }
}
