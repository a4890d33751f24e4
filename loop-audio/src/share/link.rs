//! One connection between a host and a guest: its packets, their order and their limits.

use std::{collections::VecDeque, mem::take};

use super::{
    allowance::Allowance,
    event::Departure,
    wire::{Bytes, Header, Item, MAX_MESSAGE_BYTES, Message, unreadable},
};

/// A link on which nothing has arrived for this long counts as lost.
const TIMEOUT_SECONDS: f64 = 5.0;

/// The most bytes of an item in one piece. The rest of a packet holds the header.
const PIECE_BYTES: usize = MAX_MESSAGE_BYTES - 16;

/// The most bytes of pieces that may be on their way. A song of 20,000 notes fits, so joining it
/// takes one round trip.
const WINDOW_BYTES: u64 = 512 << 10;

/// The rate at which pieces are sent. A receiver accepts twice this.
const BYTES_A_SECOND: f64 = 8e6;

/// The most messages that may wait for the session's next poll.
const MOST_WAITING: usize = 32_768;

/// The limits on what one side of a link sends.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    item_bytes: usize,
    messages_a_second: f64,
}

impl Limits {
    pub const OF_GUEST: Self = Self { item_bytes: 16 << 20, messages_a_second: 4000.0 };
    /// A host passes on the messages of all its guests.
    pub const OF_HOST: Self = Self { item_bytes: 64 << 20, messages_a_second: 70_000.0 };
}

/// A message, or an item whose last piece has come.
pub(super) enum Incoming {
    Message(Message),
    Item(Item),
}

pub(super) struct Link {
    number: u8,
    sender: Sender,
    receiver: Receiver,
}

struct Sender {
    limits: Limits,
    packets: u16,
    messages: Vec<Message>,
    items: VecDeque<Item>,
    /// The bytes of the item that is being sent, and how many of them have gone.
    current: (Vec<u8>, usize),
    bytes: u64,
    /// The bytes that the other side has dealt with.
    taken: u64,
    pace: Allowance,
}

struct Receiver {
    limits: Limits,
    packets: u16,
    /// The messages that the session has yet to deal with, each with the time of its arrival.
    waiting: VecDeque<(Message, f64)>,
    /// The pieces so far of the item that is arriving.
    current: Vec<u8>,
    bytes: u64,
    taken: u64,
    /// The value of `taken` that the other side has been told.
    reported: u64,
    last_arrival: f64,
    message_rate: Allowance,
    byte_rate: Allowance,
}

impl Link {
    pub fn new(number: u8, (own, other): (Limits, Limits), now: f64) -> Self {
        let sender = Sender {
            limits: own,
            packets: 0,
            messages: vec![],
            items: VecDeque::new(),
            current: (vec![], 0),
            bytes: 0,
            taken: 0,
            pace: Allowance::new(BYTES_A_SECOND, 1.0),
        };
        let receiver = Receiver {
            limits: other,
            packets: 0,
            waiting: VecDeque::new(),
            current: vec![],
            bytes: 0,
            taken: 0,
            reported: 0,
            last_arrival: now,
            // All that was held up in a stall arrives at once.
            message_rate: Allowance::new(other.messages_a_second, TIMEOUT_SECONDS),
            byte_rate: Allowance::new(2.0 * BYTES_A_SECOND, TIMEOUT_SECONDS),
        };
        Self { number, sender, receiver }
    }

    /// Returns whether a packet belongs to this link, and not to an earlier one.
    pub fn owns(&self, header: Header) -> bool {
        header.link == self.number
    }

    /// Accepts a packet of `size` bytes. Its messages wait for [`next`](Self::next).
    pub fn receive(
        &mut self,
        (header, messages): (Header, Vec<Message>),
        size: usize,
        now: f64,
    ) -> Result<(), Departure> {
        let it = &mut self.receiver;
        let is_in_order = header.number == it.packets;
        // A goodbye waits its turn, so that the last changes before it are not lost.
        if let Some(Message::Goodbye(reason)) = messages.last().filter(|_| !is_in_order) {
            return Err(reason.made_safe());
        }
        if !is_in_order || it.waiting.len() > MOST_WAITING {
            return Err(Departure::Lost);
        }
        (it.packets, it.last_arrival) = (it.packets.wrapping_add(1), it.last_arrival.max(now));
        if !it.message_rate.spend(messages.len().max(1), now) || !it.byte_rate.spend(size, now) {
            return Err(Departure::broken("messages came too fast"));
        }
        for message in messages {
            match &message {
                Message::Taken(bytes) => self.sender.taken = self.sender.bytes.min(*bytes),
                Message::Piece(Bytes(bytes), _) => it.bytes += bytes.len() as u64,
                _ => {}
            }
            if !matches!(message, Message::Taken(_)) {
                it.waiting.push_back((message, now));
            }
        }
        match it.bytes - it.reported <= WINDOW_BYTES {
            true => Ok(()),
            false => Err(Departure::broken("more was sent than had been asked for")),
        }
    }

    /// Returns the next message or item, with the time of its arrival.
    pub fn next(&mut self) -> Result<Option<(Incoming, f64)>, Departure> {
        let it = &mut self.receiver;
        while let Some((message, time)) = it.waiting.pop_front() {
            let (bytes, is_last) = match message {
                Message::Piece(Bytes(bytes), is_last) => (bytes, is_last),
                Message::Goodbye(reason) => return Err(reason.made_safe()),
                message => return Ok(Some((Incoming::Message(message), time))),
            };
            check_size(it.current.len() + bytes.len(), it.limits)?;
            it.taken += bytes.len() as u64;
            it.current.extend(bytes);
            if is_last {
                let item = postcard::from_bytes(&take(&mut it.current)).map_err(unreadable)?;
                return Ok(Some((Incoming::Item(item), time)));
            }
        }
        Ok(None)
    }

    /// Returns the bytes of the item that is arriving.
    pub fn buffered_bytes(&self) -> usize {
        self.receiver.current.len()
    }

    pub fn send(&mut self, message: Message) {
        self.sender.messages.push(message);
    }

    pub fn send_item(&mut self, item: Item) {
        self.sender.items.push_back(item);
    }

    /// Returns whether the other side has dealt with every item.
    pub fn is_answered(&self) -> bool {
        self.sender.items.is_empty() && !self.is_clogged() && self.sender.taken == self.sender.bytes
    }

    /// Returns whether an item had to wait at the last flush. Changes are gathered meanwhile, so that
    /// nothing piles up behind a slow channel.
    pub fn is_clogged(&self) -> bool {
        !self.sender.current.0.is_empty()
    }

    /// Returns the packets that are due.
    pub fn flush(&mut self, now: f64) -> Result<Vec<Vec<u8>>, Departure> {
        let it = &mut self.receiver;
        if now - it.last_arrival > TIMEOUT_SECONDS {
            return Err(Departure::Lost);
        }
        // Pieces go first, because a live note may need the sound that they define.
        let mut messages = self.sender.take_pieces(now)?;
        if it.taken > it.reported {
            it.reported = it.taken;
            messages.push(Message::Taken(it.taken));
        }
        messages.append(&mut self.sender.messages);
        let mut packets = Vec::<Vec<u8>>::new();
        for message in &messages {
            let bytes = encode(message)?;
            match packets.last_mut().filter(|it| it.len() + bytes.len() <= MAX_MESSAGE_BYTES) {
                Some(packet) => packet.extend(bytes),
                None => packets.push([self.next_header(), bytes].concat()),
            }
        }
        Ok(packets)
    }

    /// Returns the link's last packet.
    pub fn close(mut self, reason: Departure) -> Vec<u8> {
        [self.next_header(), encode(&Message::Goodbye(reason)).unwrap_or_default()].concat()
    }

    fn next_header(&mut self) -> Vec<u8> {
        let number = self.sender.packets;
        self.sender.packets = number.wrapping_add(1);
        Header { link: self.number, number }.bytes()
    }
}

impl Sender {
    fn take_pieces(&mut self, now: f64) -> Result<Vec<Message>, Departure> {
        let mut pieces = vec![];
        loop {
            if self.current.0.is_empty() {
                let Some(item) = self.items.pop_front() else { return Ok(pieces) };
                self.current = (encode(&item)?, 0);
                check_size(self.current.0.len(), self.limits)?;
            }
            let (bytes, start) = &mut self.current;
            let piece = &bytes[*start..bytes.len().min(*start + PIECE_BYTES)];
            let fits = self.bytes + piece.len() as u64 - self.taken <= WINDOW_BYTES;
            if !fits || !self.pace.spend(piece.len(), now) {
                return Ok(pieces);
            }
            (self.bytes, *start) = (self.bytes + piece.len() as u64, *start + piece.len());
            let is_last = *start == bytes.len();
            pieces.push(Message::Piece(Bytes(piece.into()), is_last));
            if is_last {
                self.current.0 = vec![];
            }
        }
    }
}

fn encode(value: &impl serde::Serialize) -> Result<Vec<u8>, Departure> {
    postcard::to_stdvec(value).map_err(Departure::broken)
}

fn check_size(bytes: usize, limits: Limits) -> Result<(), Departure> {
    match bytes <= limits.item_bytes {
        true => Ok(()),
        false => Err(Departure::broken(format!("a change is over {} MB", limits.item_bytes >> 20))),
    }
}
