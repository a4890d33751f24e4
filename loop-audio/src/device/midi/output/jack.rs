//! Sends to JACK's MIDI ports, and places each message on its frame.

use std::{collections::VecDeque, sync::Arc};

use jack::{Client, Control, MidiOut, PortFlags, ProcessHandler, ProcessScope, RawMidi, Unowned};
use ringbuf::{
    HeapCons, HeapProd, HeapRb,
    traits::{Consumer, Observer, Producer, Split},
};

use super::{Destination, Destinations};
use crate::{
    device::midi::{
        jack::{JackPorts, PeriodClock, Session, new_client},
        ports::Port,
    },
    handles::MidiMessage,
    link::ClockSource,
};

const QUEUE_LENGTH: usize = 4096;

impl Destinations for JackPorts {
    fn list(&mut self) -> Vec<Port> {
        self.list_by(PortFlags::IS_INPUT)
    }

    fn connect(
        &self,
        port: &Port,
        clock: Arc<dyn ClockSource>,
    ) -> Result<Box<dyn Destination>, String> {
        Ok(Box::new(Link::open(&port.id, clock).map_err(|error| error.to_string())?))
    }
}

/// A client with one port, connected to one destination.
struct Link {
    session: Session<Writer>,
    port: jack::Port<Unowned>,
    rate: u32,
    queue: HeapProd<MidiMessage>,
    /// The messages that the queue has had no room for. One may be a release, so none is dropped.
    waiting: VecDeque<MidiMessage>,
}

impl Link {
    fn open(destination: &str, clock_source: Arc<dyn ClockSource>) -> Result<Self, jack::Error> {
        let client = new_client()?;
        let (own, rate) = (client.register_port("out", MidiOut::default())?, client.sample_rate());
        let (port, name) = (own.clone_unowned(), own.name()?);
        let (queue, messages) = HeapRb::new(QUEUE_LENGTH).split();
        let session = Session::start(
            client,
            Writer { port: own, clock: PeriodClock::new(rate, clock_source), messages },
        )?;
        let client = session.client().ok_or(jack::Error::ClientIsNoLongerAlive)?;
        client.connect_ports_by_name(&name, destination)?;
        Ok(Self { session, port, rate, queue, waiting: VecDeque::new() })
    }
}

impl Destination for Link {
    fn send(&mut self, messages: Vec<MidiMessage>) {
        self.waiting.extend(messages);
        let count = self.waiting.len().min(self.queue.vacant_len());
        self.queue.push_iter(self.waiting.drain(..count));
    }

    fn is_drained(&self) -> bool {
        self.waiting.is_empty() && self.queue.is_empty()
    }

    fn is_broken(&self) -> bool {
        self.session.is_cut(&self.port, self.rate)
    }
}

/// The process callback. It runs on JACK's real-time thread, so it neither locks nor allocates.
struct Writer {
    port: jack::Port<MidiOut>,
    clock: PeriodClock,
    messages: HeapCons<MidiMessage>,
}

#[deny(clippy::disallowed_types, clippy::disallowed_methods)]
impl ProcessHandler for Writer {
    fn process(&mut self, _: &Client, scope: &ProcessScope) -> Control {
        let (clock, first) = self.clock.observe(scope);
        let (mut writer, mut offset) = (self.port.writer(scope), 0);
        while let Some(message) = self.messages.first() {
            // JACK needs a period's messages in order, and one that is late goes at once.
            let due = message.time.map_or(0.0, |time| (clock.frame_at(time) - first).round());
            offset = offset.max(due as u32);
            if offset >= scope.n_frames()
                || writer.write(&RawMidi { time: offset, bytes: message.bytes() }).is_err()
            {
                break;
            }
            self.messages.skip(1);
        }
        Control::Continue
    }
}
