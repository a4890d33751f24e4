//! ALSA's reports of the ports that go.
//!
//! A port that goes and returns between two listings has the same name and address in both, but
//! its connection is cut. Only the sequencer's announcement tells of that.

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

    /// The ids of the ports that have gone since the last call, as midir spells them.
    pub fn take(&self) -> Vec<String> {
        let (mut input, mut ids) = (self.0.input(), vec![]);
        while let Ok(event) = input.event_input() {
            let gone = event.get_data().filter(|_| event.get_type() == EventType::PortExit);
            ids.extend(gone.map(|Addr { client, port }| format!("{client}:{port}")));
        }
        ids
    }
}
