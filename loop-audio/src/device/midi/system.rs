//! Reads the system's MIDI ports through midir: ALSA's sequencer, Core MIDI or Windows MIDI.

use std::time::Duration;

use loop_core::Frames;

use super::{
    player::Player,
    ports::{CLIENT_NAME, Connection, Port, Ports, is_loopback},
};
use crate::{
    device::system::quieten_alsa,
    link::{ClockFollower, HostTime},
};

const MICROS_A_SECOND: u32 = 1_000_000;
/// After a gap this long, the two clocks may have drifted apart by more than a message's delay, so
/// the mapping starts afresh.
const STALE_MICROS: u64 = 5_000_000;

pub(super) struct SystemPorts {
    client: midir::MidiInput,
    #[cfg(target_os = "linux")]
    departures: Option<super::departures::Departures>,
}

impl SystemPorts {
    pub fn open() -> Option<Self> {
        Some(Self {
            client: client().ok()?,
            #[cfg(target_os = "linux")]
            departures: super::departures::Departures::watch().ok(),
        })
    }

    /// Returns the ids of the ports that have been removed since the last call. Only ALSA reports
    /// these.
    fn departed(&self) -> Vec<String> {
        #[cfg(target_os = "linux")]
        if let Some(departures) = &self.departures {
            return departures.take();
        }
        vec![]
    }
}

/// Does what must come before a client is made.
pub(super) fn prepare() {
    quieten_alsa();
    #[cfg(target_os = "macos")]
    super::run_loop::start();
}

fn client() -> Result<midir::MidiInput, midir::InitError> {
    prepare();
    midir::MidiInput::new(CLIENT_NAME)
}

fn describe(client: &midir::MidiInput, port: &midir::MidiInputPort) -> Option<Port> {
    let name = client.port_name(port).ok()?;
    Some(Port { id: port.id(), loopback: is_loopback(&name), name })
}

impl Ports for SystemPorts {
    fn list(&mut self) -> Vec<Port> {
        // A port that was removed and added again is left out of one listing, so that it gets a new
        // connection.
        let (ports, departed) = (self.client.ports(), self.departed());
        let described = ports.iter().filter_map(|port| describe(&self.client, port));
        described.filter(|port| !departed.contains(&port.id)).collect()
    }

    fn connect(&self, port: &Port, mut player: Player) -> Result<Box<dyn Connection>, String> {
        let mut client = client().map_err(|error| error.to_string())?;
        client.ignore(midir::Ignore::SysexAndActiveSense);
        // On Windows all the ports of one device have the same id, so the name must match too.
        let is_wanted = |source: &_| describe(&client, source).as_ref() == Some(port);
        let source = client.ports().into_iter().find(is_wanted).ok_or("it has been unplugged")?;
        let (mut clock, source_clock) = (PortClock::default(), player.clock());
        let receive = move |micros, bytes: &[u8], _: &mut ()| {
            player.receive(bytes, clock.time_of(micros, source_clock.now()));
        };
        let connection = client.connect(&source, "in", receive, ());
        Ok(Box::new(connection.map_err(|error| error.to_string())?))
    }
}

impl Connection for midir::MidiInputConnection<()> {}

/// Maps a port's timestamps to the game's clock. Like an audio callback, a message can arrive late
/// but never early, so the same clock follower works for both.
#[derive(Default)]
pub(super) struct PortClock {
    follower: ClockFollower,
    last_micros: u64,
}

impl PortClock {
    pub fn time_of(&mut self, micros: u64, arrived: HostTime) -> HostTime {
        let gap = micros.checked_sub(std::mem::replace(&mut self.last_micros, micros));
        if gap.is_none_or(|gap| gap > STALE_MICROS) {
            self.follower = ClockFollower::default();
        }
        let clock =
            self.follower.observe(Frames(micros), 0, MICROS_A_SECOND, arrived, Duration::ZERO);
        clock.time_of(micros as f64)
    }
}
