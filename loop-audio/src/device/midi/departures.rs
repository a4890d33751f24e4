//! Watches ALSA's announcements of ports that have been removed.
//!
//! A port that is removed and added again between two listings has the same name and address in
//! both, but its connection has been cut. Only the sequencer's announcement reveals that.

use alsa::{
    Direction,
    seq::{Addr, EventType, PortCap, PortSubscribe, PortType, Seq},
};

pub(super) struct Departures(Seq);

impl Departures {
    pub fn watch() -> alsa::Result<Self> {
        let non_blocking = true;
        let sequencer = Seq::open(None, Some(Direction::Capture), non_blocking)?;
        sequencer.set_client_name(c"loopwood-ports")?;
        let private = PortCap::WRITE | PortCap::NO_EXPORT;
        let port = sequencer.create_simple_port(c"in", private, PortType::APPLICATION)?;
        let subscription = PortSubscribe::empty()?;
        subscription.set_sender(Addr::system_announce());
        subscription.set_dest(Addr { client: sequencer.client_id()?, port });
        sequencer.subscribe_port(&subscription)?;
        Ok(Self(sequencer))
    }

    /// Returns the ids of the ports that have been removed since the last call, in midir's format.
    pub fn take(&self) -> Vec<String> {
        let (mut input, mut ids) = (self.0.input(), vec![]);
        while let Ok(event) = input.event_input() {
            let gone = event.get_data().filter(|_| event.get_type() == EventType::PortExit);
            ids.extend(gone.map(|Addr { client, port }| format!("{client}:{port}")));
        }
        ids
    }
}
