//! Sends to the system's MIDI ports through midir, which has no timestamps.

use std::{collections::VecDeque, sync::Arc};

use super::{Destination, Destinations, POLL};
use crate::{
    device::midi::{
        ports::{CLIENT_NAME, Port, is_loopback},
        system::prepare,
    },
    handles::MidiMessage,
    link::ClockSource,
};

pub(super) struct SystemDestinations(midir::MidiOutput);

impl SystemDestinations {
    pub fn open() -> Option<Self> {
        client().ok().map(Self)
    }
}

fn client() -> Result<midir::MidiOutput, midir::InitError> {
    prepare();
    midir::MidiOutput::new(CLIENT_NAME)
}

fn describe(client: &midir::MidiOutput, port: &midir::MidiOutputPort) -> Option<Port> {
    let name = client.port_name(port).ok()?;
    Some(Port { id: port.id(), loopback: is_loopback(&name), name })
}

fn find(client: &midir::MidiOutput, port: &Port) -> Option<midir::MidiOutputPort> {
    client.ports().into_iter().find(|it| describe(client, it).as_ref() == Some(port))
}

impl Destinations for SystemDestinations {
    fn list(&mut self) -> Vec<Port> {
        self.0.ports().iter().filter_map(|port| describe(&self.0, port)).collect()
    }

    fn connect(
        &self,
        port: &Port,
        clock: Arc<dyn ClockSource>,
    ) -> Result<Box<dyn Destination>, String> {
        let [client, watcher] =
            [client(), client()].map(|it| it.map_err(|error| error.to_string()));
        let (client, watcher) = (client?, watcher?);
        let target = find(&client, port).ok_or("it has been unplugged")?;
        let connection = client.connect(&target, "out").map_err(|error| error.to_string())?;
        let (port, waiting) = (port.clone(), VecDeque::new());
        Ok(Box::new(SystemPort { connection, watcher, port, clock, waiting, has_failed: false }))
    }
}

struct SystemPort {
    connection: midir::MidiOutputConnection,
    /// A second client, which lists the ports. ALSA reports no error for sending to one that has gone.
    watcher: midir::MidiOutput,
    port: Port,
    clock: Arc<dyn ClockSource>,
    waiting: VecDeque<MidiMessage>,
    has_failed: bool,
}

impl Destination for SystemPort {
    fn send(&mut self, messages: Vec<MidiMessage>) {
        self.waiting.extend(messages);
        // A message goes in the poll that is nearest to its time.
        let soon = Some(self.clock.now() + POLL / 2);
        while let Some(message) = self.waiting.pop_front_if(|it| it.time <= soon) {
            self.has_failed |= self.connection.send(message.bytes()).is_err();
        }
    }

    fn is_drained(&self) -> bool {
        self.waiting.is_empty()
    }

    fn is_broken(&self) -> bool {
        self.has_failed || find(&self.watcher, &self.port).is_none()
    }
}
