//! What a MIDI service offers, and which of its ports to listen to.

use super::{MidiInputError, player::Player, system::SystemPorts};

/// What other programs see this one as.
pub(super) const CLIENT_NAME: &str = "loopwood-midi";

/// Ports that repeat what is sent to them, which may be a controller that is already heard.
const LOOPBACKS: [&str; 6] =
    ["midi through", "iac driver", "loopmidi", "loopbe", "loopback", "virmidi"];

pub(super) trait Ports {
    fn list(&mut self) -> Vec<Port>;
    fn connect(&self, port: &Port, player: Player) -> Result<Box<dyn Connection>, String>;
}

/// Dropping it drops its player.
pub(super) trait Connection {
    /// Whether it has been cut, though a port of its name may be there again.
    fn is_broken(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Port {
    /// Two controllers of one make may differ only in this.
    pub id: String,
    pub name: String,
    pub loopback: bool,
}

/// JACK's ports if a server runs, and otherwise the system's.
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
            // "MIDI" is part of most names, and is not meant to bring in the loopback too.
            if ports.iter().any(|port| !port.loopback) {
                ports.retain(|port| !port.loopback);
            }
        }
    }
    ports
}

/// ALSA ends a name with an address such as `24:0`, which may be another after replugging.
fn without_address(name: &str) -> &str {
    let is_address = |word: &str| {
        word.split_once(':').is_some_and(|(client, port)| {
            client.parse::<u8>().is_ok() && port.parse::<u8>().is_ok()
        })
    };
    name.rsplit_once(' ').filter(|(_, last)| is_address(last)).map_or(name, |(rest, _)| rest)
}
