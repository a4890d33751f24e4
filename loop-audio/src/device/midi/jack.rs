//! Reads MIDI from JACK's ports.
//!
//! midir stamps a JACK message with the time of its callback, which is wrong by up to one period,
//! and it allocates on the real-time thread. So this module uses JACK directly, and reads each
//! message's frame.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::{Duration, Instant},
};

use jack::{
    AsyncClient, Client, ClientOptions, ClientStatus, Control, MidiIn, NotificationHandler,
    PortFlags, PortSpec, ProcessHandler, ProcessScope, Unowned,
};
use loop_core::Frames;

use super::{
    player::Player,
    ports::{CLIENT_NAME, Connection, Port, Ports, is_loopback},
    relay::{Relay, RelaySender},
};
use crate::link::{ClockFollower, ClockSource};

/// The wait before reconnecting after the server has stopped. Opening a client then makes libjack
/// free every other client in the process, so their owners, such as the output, need time to close
/// them first.
const REOPEN_DELAY: Duration = Duration::from_secs(2);
/// The pause before and after closing a client. libjack can deadlock if a client is closed while it
/// is being notified that another has closed.
const CLOSE_DELAY: Duration = Duration::from_millis(50);

pub(super) struct JackPorts {
    /// The client that lists the ports, or the time at which the server was found to have stopped.
    session: Result<Session<()>, Instant>,
}

impl JackPorts {
    pub fn open() -> Option<Self> {
        let session = Session::start(new_client().ok()?, ()).ok()?;
        Some(Self { session: Ok(session) })
    }
}

impl Ports for JackPorts {
    fn list(&mut self) -> Vec<Port> {
        match &self.session {
            Ok(session) => match session.client() {
                Some(client) => return sources(client),
                None => self.session = Err(Instant::now()),
            },
            Err(lost) if lost.elapsed() < REOPEN_DELAY => {}
            &Err(lost) => self.session = Self::open().map_or(Err(lost), |new| new.session),
        }
        vec![]
    }

    fn connect(&self, port: &Port, player: Player) -> Result<Box<dyn Connection>, String> {
        let clock_source = player.clock();
        let relay = Relay::start(player).map_err(|error| error.to_string())?;
        Ok(Box::new(Link::open(&port.id, relay, clock_source).map_err(|error| error.to_string())?))
    }
}

fn new_client() -> Result<Client, jack::Error> {
    Ok(Client::new(CLIENT_NAME, ClientOptions::NO_START_SERVER)?.0)
}

fn sources(client: &Client) -> Vec<Port> {
    let describe = |name: String| {
        // A bridged port has a name like `system:midi_capture_1`, and only its alias identifies it.
        let aliases = client.port_by_name(&name).and_then(|port| port.aliases().ok());
        let loopback = aliases.iter().flatten().chain([&name]).any(|name| is_loopback(name));
        Port { id: name.clone(), name, loopback }
    };
    let names = client.ports(None, Some(MidiIn::default().jack_port_type()), PortFlags::IS_OUTPUT);
    names.into_iter().map(describe).collect()
}

/// A running client. It is never used once its server has stopped: see [`REOPEN_DELAY`].
struct Session<P> {
    client: Option<AsyncClient<Shutdown, P>>,
    gone: Arc<AtomicBool>,
}

struct Shutdown(Arc<AtomicBool>);

impl NotificationHandler for Shutdown {
    // The trait requires this to be as safe as a signal handler, and one atomic store is.
    #[allow(unsafe_code)]
    unsafe fn shutdown(&mut self, _: ClientStatus, _: &str) {
        self.0.store(true, SeqCst);
    }
}

impl<P: ProcessHandler + 'static> Session<P> {
    fn start(client: Client, process: P) -> Result<Self, jack::Error> {
        let gone = Arc::new(AtomicBool::new(false));
        Ok(Self { client: Some(client.activate_async(Shutdown(gone.clone()), process)?), gone })
    }

    fn client(&self) -> Option<&Client> {
        self.client.as_ref().filter(|_| !self.gone.load(SeqCst)).map(AsyncClient::as_client)
    }
}

impl<P> Drop for Session<P> {
    fn drop(&mut self) {
        if self.gone.load(SeqCst) {
            return std::mem::forget(self.client.take());
        }
        let inactive = self.client.take().map(AsyncClient::deactivate);
        thread::sleep(CLOSE_DELAY);
        drop(inactive);
        thread::sleep(CLOSE_DELAY);
    }
}

/// A client with one port, connected to one source.
struct Link {
    /// This field is dropped first, so that the port's notes end at once.
    relay: Relay,
    session: Session<Reader>,
    port: jack::Port<Unowned>,
    rate: u32,
}

impl Link {
    fn open(
        source: &str,
        (relay, sender): (Relay, RelaySender),
        clock_source: Arc<dyn ClockSource>,
    ) -> Result<Self, jack::Error> {
        let client = new_client()?;
        let (own, rate) = (client.register_port("in", MidiIn::default())?, client.sample_rate());
        let (port, name) = (own.clone_unowned(), own.name()?);
        let clock = ClockFollower::default();
        let reader = Reader { port: own, rate, frame: Frames(0), clock, clock_source, sender };
        let session = Session::start(client, reader)?;
        let client = session.client().ok_or(jack::Error::ClientIsNoLongerAlive)?;
        client.connect_ports_by_name(source, &name)?;
        Ok(Self { relay, session, port, rate })
    }
}

impl Connection for Link {
    fn is_broken(&self) -> bool {
        self.relay.is_closed()
            || self.session.client().is_none_or(|client| client.sample_rate() != self.rate)
            || self.port.connected_count().unwrap_or(0) == 0
    }
}

/// The process callback. It runs on JACK's real-time thread, so it neither locks nor allocates.
struct Reader {
    port: jack::Port<MidiIn>,
    rate: u32,
    /// The period's first frame, in 64 bits. JACK's own 32-bit count wraps after about a day.
    frame: Frames,
    clock: ClockFollower,
    clock_source: Arc<dyn ClockSource>,
    sender: RelaySender,
}

#[deny(clippy::disallowed_types, clippy::disallowed_methods)]
impl ProcessHandler for Reader {
    fn process(&mut self, _: &Client, scope: &ProcessScope) -> Control {
        self.frame.0 += u64::from(scope.last_frame_time().wrapping_sub(self.frame.0 as u32));
        let now = self.clock_source.now();
        let clock = self.clock.observe(self.frame, 0, self.rate, now, Duration::ZERO);
        // Each period delivers the messages that were played during the previous period.
        let first = self.frame.0 as f64 - f64::from(scope.n_frames());
        for event in self.port.iter(scope) {
            if let Ok(bytes) = event.bytes.try_into() {
                self.sender.send(bytes, clock.time_of(first + f64::from(event.time)));
            }
        }
        Control::Continue
    }
}
