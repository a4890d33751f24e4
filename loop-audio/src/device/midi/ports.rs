//! The interface to a MIDI service, and the choice of which of its ports to listen to.

use super::{MidiInputError, player::Player, system::SystemPorts};

/// The client name that other programs see.
pub(super) const CLIENT_NAME: &str = "loopwood-midi";

/// Parts of the names of loopback ports. Such a port repeats what is sent to it, which may
/// duplicate a controller that is already connected.
const LOOPBACKS: [&str; 6] =
    ["midi through", "iac driver", "loopmidi", "loopbe", "loopback", "virmidi"];

pub(super) trait Ports {
    fn list(&mut self) -> Vec<Port>;
    fn connect(&self, port: &Port, player: Player) -> Result<Box<dyn Connection>, String>;
}

/// An open port. Dropping the connection drops its player.
pub(super) trait Connection {
    /// Returns whether the connection has been cut, even if a port of the same name exists again.
    fn is_broken(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Port {
    /// The system's id for the port. Two controllers of the same model may differ only in this.
    pub id: String,
    pub name: String,
    pub loopback: bool,
}

/// Opens JACK's ports if a server is running, and otherwise the system's ports.
pub(super) fn open() -> Result<Box<dyn Ports>, MidiInputError> {
    #[cfg(feature = "midi-jack")]
    if let Some(ports) = super::jack::JackPorts::open() {
        return Ok(Box::new(ports));
    }
    Ok(Box::new(SystemPorts::open().ok_or(MidiInputError::Unavailable)?))
}

pub(super) fn names(ports: &[Port]) -> Vec<String> {
    ports.iter().map(|port| port.name.clone()).collect()
}

pub(super) fn is_loopback(name: &str) -> bool {
    let name = name.to_lowercase().replace(['-', '_'], " ");
    LOOPBACKS.iter().any(|loopback| name.contains(loopback))
}

pub(super) fn choose(mut ports: Vec<Port>, wanted: Option<&str>) -> Vec<Port> {
    match wanted.map(str::trim) {
        None => ports.retain(|port| !port.loopback),
        Some(name) if ports.iter().any(|port| port.name == name) => {
            ports.retain(|port| port.name == name);
        }
        Some(name) => {
            let part = without_address(name).to_lowercase();
            ports.retain(|port| port.name.to_lowercase().contains(&part));
            // "MIDI" is part of most names, so loopback ports are chosen only if nothing else
            // matches.
            if ports.iter().any(|port| !port.loopback) {
                ports.retain(|port| !port.loopback);
            }
        }
    }
    ports
}

/// Removes the address, such as `24:0`, with which ALSA ends a name. The address may change when
/// the device is plugged in again.
fn without_address(name: &str) -> &str {
    let is_address = |word: &str| {
        word.split_once(':').is_some_and(|(client, port)| {
            client.parse::<u8>().is_ok() && port.parse::<u8>().is_ok()
        })
    };
    name.rsplit_once(' ').filter(|(_, last)| is_address(last)).map_or(name, |(rest, _)| rest)
}
