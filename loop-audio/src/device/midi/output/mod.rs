//! Sends the loop's clock and notes to a MIDI port.

#[cfg(feature = "midi-jack")]
mod jack;
mod system;

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::Duration,
};

use parking_lot::Mutex;

use super::{
    SCAN_INTERVAL, describe,
    ports::{Port, choose, names},
};
use crate::{
    Error,
    device::system::{ANSWER_TIMEOUT, with_timeout},
    handles::{Engine, MidiMessage, MidiRouting, MidiSender},
    link::ClockSource,
};

/// The interval at which the engine is asked for new messages.
const POLL: Duration = Duration::from_micros(500);

/// A MIDI service's ports that take messages.
trait Destinations {
    fn list(&mut self) -> Vec<Port>;

    fn connect(
        &self,
        port: &Port,
        clock: Arc<dyn ClockSource>,
    ) -> Result<Box<dyn Destination>, String>;
}

/// An open port.
trait Destination {
    /// Sends these messages, each at its time. This is called at every poll, even with none.
    fn send(&mut self, messages: Vec<MidiMessage>);

    /// Returns whether every message has gone.
    fn is_drained(&self) -> bool;

    fn is_broken(&self) -> bool;
}

/// Plays a synthesiser or a DAW through a MIDI port.
///
/// ```no_run
/// use loop_audio::{Config, Engine, midi::{MidiOutput, MidiRouting}};
///
/// let (engine, renderer) = Engine::new(Config::default())?;
/// let routing = MidiRouting { clock: true, instruments: vec![("bass".into(), 2)] };
/// let output = MidiOutput::open(&engine, "volca", routing)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Each message leaves as its moment is heard from the engine's own output. With the `midi-jack`
/// feature and a running server, it is placed on its frame. Otherwise a thread sends it within
/// about a millisecond. A port that is unplugged is opened again when it returns.
///
/// Dropping the output releases its notes, and stops the clock.
#[derive(Debug)]
#[must_use = "dropping this closes the port"]
pub struct MidiOutput {
    is_closing: Arc<AtomicBool>,
    /// Receives the result of opening the port, and disconnects once that is closed.
    reports: Mutex<mpsc::Receiver<Result<(), MidiOutputError>>>,
}

/// The reason that MIDI output could not be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MidiOutputError {
    /// No MIDI service, such as ALSA's sequencer, answers.
    #[error("MIDI output is not available: the system has no MIDI service")]
    Unavailable,
    /// No port has the name.
    #[error("no MIDI output is called {name:?}; {}", describe("outputs", ports))]
    NoSuchPort {
        /// The name that was asked for.
        name: String,
        /// The names of the available ports.
        ports: Vec<String>,
    },
    /// The port could not be opened.
    #[error("cannot open the MIDI output {port:?}: {cause}")]
    Refused {
        /// The port's name.
        port: String,
        /// The system's error message.
        cause: String,
    },
    /// The engine has refused the routing.
    #[error(transparent)]
    Engine(#[from] Error),
    /// The system would not start a thread.
    #[error("cannot start MIDI output: {0}")]
    Thread(#[from] io::Error),
}

impl MidiOutput {
    /// Opens the port whose name is exactly `port`, or else the first whose name contains it, in any
    /// letter case. If no port matches, the error lists the ports.
    pub fn open(
        engine: &Engine,
        port: &str,
        routing: MidiRouting,
    ) -> Result<Self, MidiOutputError> {
        let (sender, clock, name) =
            (MidiSender::new(engine, routing)?, engine.clock().clone(), port.to_owned());
        let (is_closing, (report, opened)) = (Arc::<AtomicBool>::default(), mpsc::channel());
        let flag = Arc::clone(&is_closing);
        thread::Builder::new().name("loopwood-midi-out".into()).spawn(move || {
            let started = open_service().and_then(|service| Worker::start(service, name, clock));
            match started {
                Ok(worker) => {
                    drop(report.send(Ok(())));
                    worker.run(sender, &flag);
                }
                Err(error) => drop(report.send(Err(error))),
            }
        })?;
        let output = Self { is_closing, reports: Mutex::new(opened) };
        let outcome = output.reports.lock().recv_timeout(ANSWER_TIMEOUT);
        outcome.unwrap_or(Err(MidiOutputError::Unavailable)).map(|()| output)
    }

    /// Returns the names of all the available ports.
    pub fn ports() -> Result<Vec<String>, MidiOutputError> {
        let listing = with_timeout(|| Ok(names(&open_service()?.list())));
        listing.unwrap_or(Err(MidiOutputError::Unavailable))
    }
}

impl Drop for MidiOutput {
    fn drop(&mut self) {
        self.is_closing.store(true, Relaxed);
        let _ = self.reports.get_mut().recv_timeout(ANSWER_TIMEOUT);
    }
}

/// The output's thread.
struct Worker {
    /// This field is dropped first, so that the port closes before its service.
    port: Option<Box<dyn Destination>>,
    service: Box<dyn Destinations>,
    name: String,
    clock: Arc<dyn ClockSource>,
}

impl Worker {
    fn start(
        service: Box<dyn Destinations>,
        name: String,
        clock: Arc<dyn ClockSource>,
    ) -> Result<Self, MidiOutputError> {
        let mut worker = Self { port: None, service, name, clock };
        worker.connect().map(|()| worker)
    }

    fn connect(&mut self) -> Result<(), MidiOutputError> {
        let ports = self.service.list();
        let Some(port) = choose(ports.clone(), Some(&self.name)).into_iter().next() else {
            return Err(MidiOutputError::NoSuchPort {
                name: self.name.clone(),
                ports: names(&ports),
            });
        };
        let opened = self.service.connect(&port, self.clock.clone());
        self.port =
            Some(opened.map_err(|cause| MidiOutputError::Refused { port: port.name, cause })?);
        Ok(())
    }

    fn run(mut self, mut sender: MidiSender, is_closing: &AtomicBool) {
        let mut scanned = self.clock.now();
        while !is_closing.load(Relaxed) {
            let messages = sender.poll();
            if let Some(port) = &mut self.port {
                port.send(messages);
            }
            if self.clock.now().duration_since(scanned) >= SCAN_INTERVAL {
                self.port.take_if(|port| port.is_broken());
                if self.port.is_none() && self.connect().is_ok() {
                    sender.forget_gear();
                }
                scanned = self.clock.now();
            }
            thread::sleep(POLL);
        }
        let (Some(port), closed) = (&mut self.port, self.clock.now()) else { return };
        port.send([sender.poll(), sender.finish()].concat());
        while !port.is_drained() && self.clock.now().duration_since(closed) < ANSWER_TIMEOUT / 2 {
            thread::sleep(POLL);
            port.send(vec![]);
        }
    }
}

/// Opens JACK's ports if a server is running, and otherwise the system's ports.
fn open_service() -> Result<Box<dyn Destinations>, MidiOutputError> {
    #[cfg(feature = "midi-jack")]
    if let Some(ports) = super::jack::JackPorts::open() {
        return Ok(Box::new(ports));
    }
    Ok(Box::new(system::SystemDestinations::open().ok_or(MidiOutputError::Unavailable)?))
}
