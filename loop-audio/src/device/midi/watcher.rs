//! Opens and closes connections as ports are plugged in and unplugged.

use super::{
    MidiInputError, SharedMap,
    player::Player,
    ports::{Connection, Port, Ports, choose, names},
};
use crate::handles::Engine;

pub(super) struct Watcher {
    connections: Vec<(Port, Box<dyn Connection>)>,
    ports: Box<dyn Ports>,
    wanted: Option<String>,
    engine: Engine,
    map: SharedMap,
}

impl Watcher {
    /// Connects to the ports. If a port is asked for by name, this fails unless that port exists
    /// and opens.
    pub fn start(
        ports: Box<dyn Ports>,
        wanted: Option<String>,
        engine: Engine,
        map: SharedMap,
    ) -> Result<Self, MidiInputError> {
        let mut watcher = Self { connections: vec![], ports, wanted, engine, map };
        let scanned = watcher.scan();
        if watcher.connections.is_empty()
            && let Some(name) = watcher.wanted.take()
        {
            scanned?;
            return Err(MidiInputError::NoSuchPort { name, ports: names(&watcher.ports.list()) });
        }
        Ok(watcher)
    }

    /// Closes the ports that have been removed, and opens the new ones. A port that fails to open
    /// does not stop the others.
    pub fn scan(&mut self) -> Result<(), MidiInputError> {
        let mut chosen = choose(self.ports.list(), self.wanted.as_deref());
        self.connections.retain(|(port, link)| chosen.contains(port) && !link.is_broken());
        chosen.retain(|port| self.connections.iter().all(|(open, _)| open != port));
        let mut outcome = Ok(());
        for port in chosen {
            match self.ports.connect(&port, Player::new(self.engine.clone(), self.map.clone())) {
                Ok(connection) => self.connections.push((port, connection)),
                Err(cause) => outcome = Err(MidiInputError::Refused { port: port.name, cause }),
            }
        }
        outcome
    }

    pub fn connected(&self) -> Vec<String> {
        self.connections.iter().map(|(port, _)| port.name.clone()).collect()
    }
}
