use std::sync::Arc;

use loop_core::{Change, Command, Frames, Input, Replica, When};
use ringbuf::{
    HeapProd,
    traits::{Observer, Producer},
};

use crate::{
    Error,
    link::{Gauges, Heard, Message, Order},
    scene::HANDLES,
};

/// The queue to the audio thread. It is longer than its stated capacity, and the rest is kept for
/// releases and stops.
pub(super) struct Outbox {
    orders: HeapProd<Order>,
    capacity: usize,
    sent: u64,
    /// It is given all that is sent to the machine.
    pub replica: Replica,
    /// The halts sent since the queue last had room.
    urgent_halts: Vec<Change>,
    /// And the number of stops for the scene.
    urgent_stops: usize,
    pub gauges: Arc<Gauges>,
}

impl Outbox {
    pub fn new(
        orders: HeapProd<Order>,
        capacity: usize,
        replica: Replica,
        gauges: Arc<Gauges>,
    ) -> Self {
        Self { orders, capacity, sent: 0, replica, urgent_halts: vec![], urgent_stops: 0, gauges }
    }

    pub fn check_room(&mut self, orders: usize) -> Result<(), Error> {
        if !self.orders.read_is_held() {
            return Err(Error::NoRenderer);
        }
        if self.orders.occupied_len() + orders > self.capacity {
            return Err(Error::QueueFull);
        }
        self.urgent_halts.clear();
        self.urgent_stops = 0;
        Ok(())
    }

    /// A stop for the scene may use the room past a full queue.
    pub fn check_room_for_stop(&mut self) -> Result<(), Error> {
        match self.check_room(1) {
            Err(Error::QueueFull) if self.urgent_stops < HANDLES => self.urgent_stops += 1,
            room => room?,
        }
        Ok(())
    }

    /// Poses come in floods, so they get only half the queue, and never keep a note out.
    pub fn check_room_for_pose(&mut self) -> Result<(), Error> {
        self.check_room(1 + self.capacity / 2)
    }

    /// Whether a stop or a pause has to be sent. With the queue full, nothing can have started
    /// the loop since the last one, so one of each is enough.
    pub fn needs_halt(&mut self, halt: Change) -> bool {
        if self.check_room(1).is_ok() {
            return true;
        }
        let needed = !self.urgent_halts.contains(&halt);
        self.urgent_halts.extend(needed.then_some(halt));
        needed
    }

    /// Sends messages that land together. Room for them has been checked or reserved.
    pub fn send(
        &mut self,
        messages: impl Iterator<Item = Message>,
        due: Frames,
        heard: Heard,
        logged: bool,
    ) {
        let first = self.sent + 1;
        let likely_heard = heard.moment(due.max(self.replica.now()));
        self.orders.push_iter(messages.map(|message| {
            self.sent += 1;
            let input = match &message {
                Message::Command(command) => Some(Input::Command(*command)),
                Message::Snapshot(snapshot) => Some(Input::Snapshot(snapshot.clone())),
                _ => None,
            };
            input.into_iter().for_each(|input| self.replica.send(input, due, likely_heard));
            // A stop must not overtake the cue that it is meant for.
            let is_for_scene = matches!(message, Message::Scene(_));
            let after_triggers = if is_for_scene { self.gauges.triggers.queue.end() } else { 0 };
            Order { due, heard, logged: logged && self.sent == first, after_triggers, message }
        }));
        self.gauges.triggers.queue.note_orders_sent(self.sent);
    }

    /// Sends a message whose timing cannot be heard.
    pub fn send_untimed(&mut self, message: Message) {
        self.send([message].into_iter(), Frames(0), Heard::Earlier(0.0), false);
    }

    /// How many orders have been sent.
    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// Whether the audio thread has taken everything.
    pub fn is_taken(&self, taken: u64) -> bool {
        taken == self.sent
    }
}

pub(super) fn change(when: When, change: Change) -> Message {
    Message::Command(Command::Change(when, change))
}
