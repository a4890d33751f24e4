//! MIDI controllers: a thread watches the ports, and gives each one a player.

#[cfg(target_os = "linux")]
mod departures;
#[cfg(feature = "midi-jack")]
mod jack;
mod map;
mod player;
mod ports;
#[cfg(feature = "midi-jack")]
mod relay;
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

pub use self::map::{Footswitch, MidiMap};
use self::watcher::Watcher;
use super::system::{ANSWER_TIME, patiently};
use crate::handles::Engine;

/// One map for every port's player.
type SharedMap = Arc<Mutex<MidiMap>>;

/// How often the ports are listed, to see what has been plugged in or pulled out.
const SCAN_INTERVAL: Duration = Duration::from_millis(200);

/// Plays an engine from MIDI ports. Dropping it closes them and releases their notes.
///
/// ```no_run
/// use loop_audio::{Config, Engine, Preset, midi::{MidiInput, MidiMap}};
///
/// let (engine, renderer) = Engine::new(Config::default())?;
/// let keys = engine.add_instrument(Preset::builtin("triangle")?)?;
/// let kit = engine.add_instrument(Preset::builtin("kit")?)?;
/// let input = MidiInput::open(&engine, None, MidiMap::new(keys).channel(10, kit))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "dropping this closes the ports"]
pub struct MidiInput {
    connected: Arc<Mutex<Vec<String>>>,
    stop: mpsc::Sender<()>,
    map: SharedMap,
    /// Says whether the ports opened, and disconnects once they are closed.
    reports: Mutex<mpsc::Receiver<Result<(), MidiInputError>>>,
}

/// Why MIDI input could not be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MidiInputError {
    /// No MIDI service, such as ALSA's sequencer, answers.
    #[error("MIDI input is not available: the system has no MIDI service")]
    Unavailable,
    /// No port has the name.
    #[error("no MIDI input is called {name:?}; {}", describe(ports))]
    NoSuchPort {
        /// What was asked for.
        name: String,
        /// The ports that there are.
        ports: Vec<String>,
    },
    /// The port that was named would not open, as when another program has it.
    #[error("cannot open the MIDI input {port:?}: {cause}")]
    Refused {
        /// Its name.
        port: String,
        /// What the system said.
        cause: String,
    },
    /// The [`MidiMap`] has a number that MIDI does not.
    #[error("a MIDI {what}, not {number}")]
    OutOfRange {
        /// Which number, and its range.
        what: &'static str,
        /// What the map has.
        number: u8,
    },
    /// The system would not start a thread.
    #[error("cannot start MIDI input: {0}")]
    Thread(#[from] io::Error),
}

fn describe(ports: &[String]) -> String {
    let quoted: Vec<_> = ports.iter().map(|port| format!("{port:?}")).collect();
    match quoted.is_empty() {
        true => "none is plugged in".into(),
        false => format!("the inputs are {}", quoted.join(", ")),
    }
}

impl MidiInput {
    /// Listens to the port called `port`, or else to those with that in their name, in any case.
    /// With `None` it listens to every port but loopback ones, whenever they are plugged in.
    ///
    /// A port that is unplugged has its notes released, and plays again when it is back.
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
                // A port that refuses is tried again in the next scan.
                let _ = watcher.scan();
                *names.lock() = watcher.connected();
            }
        })?;
        opened.recv_timeout(ANSWER_TIME).unwrap_or(Err(MidiInputError::Unavailable))?;
        Ok(Self { connected, stop, map, reports: Mutex::new(opened) })
    }

    /// Plays by another map from the next message on. Keys that are down stay down.
    pub fn set_map(&self, map: MidiMap) -> Result<(), MidiInputError> {
        map.check().map(|()| *self.map.lock() = map)
    }

    /// The names of the ports that it is listening to now.
    pub fn connected(&self) -> Vec<String> {
        self.connected.lock().clone()
    }

    /// The names of all the ports that there are, loopback ones included.
    pub fn ports() -> Result<Vec<String>, MidiInputError> {
        let listing = patiently(|| Ok(ports::names(&ports::open()?.list())));
        listing.unwrap_or(Err(MidiInputError::Unavailable))
    }
}

impl Drop for MidiInput {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        let _ = self.reports.get_mut().recv_timeout(ANSWER_TIME);
    }
}
