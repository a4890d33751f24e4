//! Lists JACK's MIDI ports, and reads from them.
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
    AsyncClient, Client, ClientOptions, ClientStatus, Control, LatencyType, MidiIn,
    NotificationHandler, PortFlags, PortSpec, ProcessHandler, ProcessScope, Unowned,
};
use loop_core::Frames;

use super::{
    player::Player,
    ports::{CLIENT_NAME, Connection, Port, Ports, is_loopback},
    relay::{Relay, RelaySender},
};
use crate::link::{ClockFollower, ClockSource, OutputClock};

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

    /// Lists the ports that send, or those that receive.
    pub fn list_by(&mut self, direction: PortFlags) -> Vec<Port> {
        match &self.session {
            Ok(session) => match session.client() {
                Some(client) => return midi_ports(client, direction),
                None => self.session = Err(Instant::now()),
            },
            Err(lost) if lost.elapsed() < REOPEN_DELAY => {}
            &Err(lost) => self.session = Self::open().map_or(Err(lost), |new| new.session),
        }
        vec![]
    }
}

impl Ports for JackPorts {
    fn list(&mut self) -> Vec<Port> {
        self.list_by(PortFlags::IS_OUTPUT)
    }

    fn connect(&self, port: &Port, player: Player) -> Result<Box<dyn Connection>, String> {
        let clock_source = player.clock();
        let relay = Relay::start(player).map_err(|error| error.to_string())?;
        Ok(Box::new(Link::open(&port.id, relay, clock_source).map_err(|error| error.to_string())?))
    }
}

pub(super) fn new_client() -> Result<Client, jack::Error> {
    Ok(Client::new(CLIENT_NAME, ClientOptions::NO_START_SERVER)?.0)
}

fn midi_ports(client: &Client, direction: PortFlags) -> Vec<Port> {
    let describe = |name: String| {
        // A bridged port has a name like `system:midi_capture_1`, and only its alias identifies it.
        let aliases = client.port_by_name(&name).and_then(|port| port.aliases().ok());
        let loopback = aliases.iter().flatten().chain([&name]).any(|name| is_loopback(name));
        Port { id: name.clone(), name, loopback }
    };
    let names = client.ports(None, Some(MidiIn::default().jack_port_type()), direction);
    names.into_iter().map(describe).collect()
}

/// A running client. It is never used once its server has stopped: see [`REOPEN_DELAY`].
pub(super) struct Session<P> {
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
    pub fn start(client: Client, process: P) -> Result<Self, jack::Error> {
        let gone = Arc::new(AtomicBool::new(false));
        Ok(Self { client: Some(client.activate_async(Shutdown(gone.clone()), process)?), gone })
    }

    /// Returns whether the server has stopped or changed its rate, or the port has been disconnected.
    pub fn is_cut(&self, port: &jack::Port<Unowned>, rate: u32) -> bool {
        self.client().is_none_or(|client| client.sample_rate() != rate)
            || port.connected_count().unwrap_or(0) == 0
    }

    pub fn client(&self) -> Option<&Client> {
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
        let reader = Reader { port: own, clock: PeriodClock::new(rate, clock_source), sender };
        let session = Session::start(client, reader)?;
        let client = session.client().ok_or(jack::Error::ClientIsNoLongerAlive)?;
        client.connect_ports_by_name(source, &name)?;
        Ok(Self { relay, session, port, rate })
    }
}

impl Connection for Link {
    fn is_broken(&self) -> bool {
        self.relay.is_closed() || self.session.is_cut(&self.port, self.rate)
    }
}

/// Maps JACK's frames to the game's clock.
pub(super) struct PeriodClock {
    rate: u32,
    /// The period's first frame, in 64 bits. JACK's own 32-bit count wraps after about a day.
    frame: Frames,
    follower: ClockFollower,
    source: Arc<dyn ClockSource>,
}

impl PeriodClock {
    pub fn new(rate: u32, source: Arc<dyn ClockSource>) -> Self {
        Self { rate, frame: Frames(0), follower: ClockFollower::default(), source }
    }

    /// Returns the mapping, and the first frame of the period that is being processed.
    pub fn observe(&mut self, scope: &ProcessScope) -> (OutputClock, f64) {
        self.frame.0 += u64::from(scope.last_frame_time().wrapping_sub(self.frame.0 as u32));
        let clock =
            self.follower.observe(self.frame, 0, self.rate, self.source.now(), Duration::ZERO);
        (clock, self.frame.0 as f64)
    }
}

/// The process callback. It runs on JACK's real-time thread, so it neither locks nor allocates.
struct Reader {
    port: jack::Port<MidiIn>,
    clock: PeriodClock,
    sender: RelaySender,
}

#[deny(clippy::disallowed_types, clippy::disallowed_methods)]
impl ProcessHandler for Reader {
    fn process(&mut self, _: &Client, scope: &ProcessScope) -> Control {
        let (clock, first) = self.clock.observe(scope);
        let (declared, _) = self.port.get_latency_range(LatencyType::Capture);
        for event in self.port.iter(scope) {
            // Each period delivers what a player did during the previous one. But a sequencer makes its
            // clock for this very period, so a clock is only as late as its port declares.
            let is_clock = matches!(event.bytes, [0xf2 | 0xf8..=0xfc, ..]);
            let first = first - f64::from(if is_clock { declared } else { scope.n_frames() });
            if let Ok(bytes) = event.bytes.try_into() {
                self.sender.send(bytes, clock.time_of(first + f64::from(event.time)));
            }
        }
        Control::Continue
    }
}
