//! Plays an engine from MIDI controllers. A thread watches the system's ports, and gives each port
//! a `Player` that turns its messages into calls on the engine. `output` sends to a port.

#[cfg(target_os = "linux")]
mod departures;
#[cfg(feature = "midi-jack")]
mod jack;
mod map;
mod output;
mod player;
mod ports;
#[cfg(feature = "midi-jack")]
mod relay;
#[cfg(target_os = "macos")]
mod run_loop;
mod system;
#[cfg(test)]
mod tests;
mod watcher;

use std::{
    io,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use parking_lot::Mutex;

use self::watcher::Watcher;
pub use self::{
    map::{Footswitch, MidiMap},
    output::{MidiOutput, MidiOutputError},
};
use super::system::{ANSWER_TIMEOUT, with_timeout};
use crate::handles::Engine;

/// The map that the players of all ports share.
type SharedMap = Arc<Mutex<MidiMap>>;

/// The interval at which the ports are listed, to find what has been plugged in or unplugged.
const SCAN_INTERVAL: Duration = Duration::from_millis(200);

/// Plays an engine from MIDI ports.
///
/// ```no_run
/// use loop_audio::{Config, Engine, Preset, midi::{MidiInput, MidiMap}};
///
/// let (engine, renderer) = Engine::new(Config::default())?;
/// let keys = engine.add_instrument(Preset::builtin("triangle")?)?;
/// let kit = engine.add_instrument(Preset::builtin("kit")?)?;
///
/// // Listen to every port that has "piano" in its name. This fails if there is none.
/// let input = MidiInput::open(&engine, Some("piano"), MidiMap::new(keys).channel(10, kit))?;
/// assert!(!input.connected().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Dropping the input closes the ports and releases their notes.
///
/// Ports are read through midir, and are listed five times a second. With the `midi-jack` feature,
/// JACK's ports are read instead if a server is running when the input is opened. After a JACK
/// server stops, the input waits two seconds and then looks for a new server.
///
/// On macOS, the first listing or opening of ports starts one thread that lasts until the process
/// ends, through which Core MIDI reports new ports.
///
/// A note is recorded at its port's timestamp, however late it reaches the engine. On JACK the
/// timestamp is the message's frame. midir gives only the time of JACK's callback, so JACK is read
/// through the `jack` crate.
#[derive(Debug)]
#[must_use = "dropping this closes the ports"]
pub struct MidiInput {
    connected: Arc<Mutex<Vec<String>>>,
    stop: mpsc::Sender<()>,
    map: SharedMap,
    /// Receives the result of opening the ports, and disconnects once they are closed.
    reports: Mutex<mpsc::Receiver<Result<(), MidiInputError>>>,
}

/// The reason that MIDI input could not be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MidiInputError {
    /// No MIDI service, such as ALSA's sequencer, answers.
    #[error("MIDI input is not available: the system has no MIDI service")]
    Unavailable,
    /// No port has the name.
    #[error("no MIDI input is called {name:?}; {}", describe("inputs", ports))]
    NoSuchPort {
        /// The name that was asked for.
        name: String,
        /// The names of the available ports.
        ports: Vec<String>,
    },
    /// The named port could not be opened, for example because another program is using it.
    #[error("cannot open the MIDI input {port:?}: {cause}")]
    Refused {
        /// The port's name.
        port: String,
        /// The system's error message.
        cause: String,
    },
    /// The [`MidiMap`] has a channel, controller or note number outside MIDI's range.
    #[error("a MIDI {what}, not {number}")]
    OutOfRange {
        /// The kind of number, and its range.
        what: &'static str,
        /// The number in the map.
        number: u8,
    },
    /// The system would not start a thread.
    #[error("cannot start MIDI input: {0}")]
    Thread(#[from] io::Error),
}

fn describe(kind: &str, ports: &[String]) -> String {
    let quoted: Vec<_> = ports.iter().map(|port| format!("{port:?}")).collect();
    match quoted.is_empty() {
        true => "none is plugged in".into(),
        false => format!("the {kind} are {}", quoted.join(", ")),
    }
}

impl MidiInput {
    /// Listens to the port whose name is exactly `port`. If there is none, listens to the ports
    /// whose names contain `port`, in any letter case. If no port matches, the error lists the
    /// ports.
    ///
    /// With `None`, listens to every port except loopback ports, including any that is plugged in
    /// later. Loopback ports are recognised by their names.
    ///
    /// Unplugging a port releases its held and pedalled notes. The port plays again when it is
    /// plugged back in.
    pub fn open(engine: &Engine, port: Option<&str>, map: MidiMap) -> Result<Self, MidiInputError> {
        map.check()?;
        let (engine, wanted) = (engine.clone(), port.map(String::from));
        let connected = Arc::new(Mutex::new(vec![]));
        let map = Arc::new(Mutex::new(map));
        let (names, shared) = (Arc::clone(&connected), Arc::clone(&map));
        let ((stop, stopped), (report, opened)) = (mpsc::channel(), mpsc::channel());
        thread::Builder::new().name("loopwood-midi".into()).spawn(move || {
            let started =
                ports::open().and_then(|ports| Watcher::start(ports, wanted, engine, shared));
            let mut watcher = match started {
                Ok(watcher) => watcher,
                Err(error) => return drop(report.send(Err(error))),
            };
            *names.lock() = watcher.connected();
            drop(report.send(Ok(())));
            while stopped.recv_timeout(SCAN_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                // A port that fails to open is tried again in the next scan.
                let _ = watcher.scan();
                *names.lock() = watcher.connected();
            }
        })?;
        opened.recv_timeout(ANSWER_TIMEOUT).unwrap_or(Err(MidiInputError::Unavailable))?;
        Ok(Self { connected, stop, map, reports: Mutex::new(opened) })
    }

    /// Replaces the map from the next message on. Keys that are down stay down.
    pub fn set_map(&self, map: MidiMap) -> Result<(), MidiInputError> {
        map.check().map(|()| *self.map.lock() = map)
    }

    /// Returns the names of the ports that are connected at present.
    pub fn connected(&self) -> Vec<String> {
        self.connected.lock().clone()
    }

    /// Returns the names of all the available ports, including loopback ports.
    pub fn ports() -> Result<Vec<String>, MidiInputError> {
        let listing = with_timeout(|| Ok(ports::names(&ports::open()?.list())));
        listing.unwrap_or(Err(MidiInputError::Unavailable))
    }
}

impl Drop for MidiInput {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.reports.get_mut().recv_timeout(ANSWER_TIMEOUT);
    }
}
