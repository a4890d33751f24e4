//! The messages that peers send each other.
//!
//! A packet is a [`Header`] and some [`Message`]s, in postcard's encoding. Anything that may be
//! large, or must keep its order with something large, is an [`Item`], which travels in pieces. So
//! a live note never waits for a whole take of audio.
//!
//! Instrument ids are the sender's, and times are on the host's clock.

use std::sync::Arc;

use loop_core::{Audio, Delta, InstrumentId, Player, PlayerNumber, Timeline};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::event::Departure;
use crate::action::{RemoteLive, SharedPreset};

/// The first byte of every packet. It changes whenever anything in this file is encoded otherwise.
pub const PROTOCOL_VERSION: u8 = 1;

/// The most bytes in a message that a session sends or accepts.
pub const MAX_MESSAGE_BYTES: usize = 16_384;

/// The most bytes in a player's [presence](super::Session::set_presence).
pub const MAX_PRESENCE_BYTES: usize = 256;

/// The most pieces of audio that a guest says it has, so that its greeting fits in one packet.
pub(super) const MOST_LISTED_AUDIO: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Header {
    /// A guest numbers its attempts to connect, so that packets from an earlier one are ignored.
    pub link: u8,
    /// The packets of a link are numbered from 0, so that a break in the channel is noticed.
    pub number: u16,
}

impl Header {
    pub fn bytes(self) -> Vec<u8> {
        [[PROTOCOL_VERSION, self.link], self.number.to_le_bytes()].concat()
    }

    /// Reads a whole packet.
    pub fn decode(packet: &[u8]) -> Result<(Self, Vec<Message>), Departure> {
        let (header, mut rest) = match *packet {
            [version, ..] if version != PROTOCOL_VERSION => {
                return Err(Departure::Version(version));
            }
            [_, link, low, high, ref rest @ ..] if packet.len() <= MAX_MESSAGE_BYTES => {
                (Self { link, number: u16::from_le_bytes([low, high]) }, rest)
            }
            _ => return Err(Departure::broken("a message is too short or too long")),
        };
        let mut messages = vec![];
        while !rest.is_empty() {
            let (message, after) = postcard::take_from_bytes(rest).map_err(unreadable)?;
            messages.push(message);
            rest = after;
        }
        Ok((header, messages))
    }
}

pub(super) fn unreadable(_: postcard::Error) -> Departure {
    Departure::broken("a message cannot be read")
}

/// Microseconds since the session began.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Micros(i64);

impl Micros {
    pub fn of(seconds: f64) -> Self {
        Self((seconds * 1e6).round() as i64)
    }

    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e6
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Message {
    /// A guest's first message on a link.
    Hello(Box<Hello>),
    /// The last message on a link.
    Goodbye(Departure),
    /// The next bytes of an item, and whether they are its last.
    Piece(Bytes, bool),
    /// The receiver has dealt with this many bytes of pieces, so more may be sent.
    Taken(u64),
    /// A guest asks for the host's time.
    Ping(u8),
    /// The host gives the time at which that ping arrived, and how long it then waited.
    Pong(u8, Micros, Micros),
    /// The host's loop, as it is heard at a time. It includes this many of the guest's requests.
    Timeline(Box<Timeline>, Micros, u64),
    /// What a player did, in time with what they heard then. The flag says that a take may keep it.
    Live(PlayerNumber, Micros, RemoteLive, bool),
    Presence(PlayerNumber, Bytes),
    /// Releases a player's keys, because their link has ended. The list of players would miss a quick
    /// reconnection.
    Silence(PlayerNumber),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Hello {
    pub name: Arc<str>,
    pub token: [u64; 2],
    /// The song that the guest has shared before, and its number in that song.
    pub earlier: Option<(u64, PlayerNumber)>,
    /// The fingerprints of the audio that need not be sent again.
    pub audio: Vec<u128>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Item {
    /// From now on, this id stands for this instrument with this preset.
    Sound(InstrumentId, Arc<str>, SharedPreset),
    /// A part of some audio that the next sound or change needs, and whether it is the last part.
    Audio(#[serde(serialize_with = "write_audio", deserialize_with = "read_audio")] Audio, bool),
    /// A guest's changes.
    Request(Box<Request>),
    /// The host's changes, which include those of its guests.
    Update(Box<Update>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Request {
    /// Each guest numbers its requests from 1.
    pub number: u64,
    pub delta: Delta,
    /// The start of the guest's take, if that has changed. It is empty once the take has ended.
    pub preview: Option<Delta>,
    pub transport: Option<TransportRequest>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct TransportRequest {
    /// The timeline that the guest started from.
    pub seen: Timeline,
    pub wanted: Timeline,
    pub time: Micros,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Update {
    /// The song's id and the guest's number, in the first update on a link. That update's delta
    /// starts from the default song.
    pub welcome: Option<(u64, PlayerNumber)>,
    pub delta: Delta,
    /// The last request that has been dealt with, for each player for whom that has changed.
    pub applied: Vec<(PlayerNumber, u64)>,
    pub previews: Vec<(PlayerNumber, Delta)>,
    /// The players who are present, with the host first, if they or their rights have changed.
    pub players: Option<Vec<Player>>,
}

/// Bytes that are encoded in one copy, and not one by one.
#[derive(Clone, Debug, Default)]
pub(super) struct Bytes(pub Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(input).map(|bytes| Self(bytes.into()))
    }
}

fn write_audio<S: Serializer>(audio: &Audio, out: S) -> Result<S::Ok, S::Error> {
    let bytes = |it: Vec<f32>| Bytes(it.into_iter().flat_map(f32::to_le_bytes).collect());
    let mut channels = audio.to_channels().into_iter().map(bytes);
    (audio.rate(), channels.next().unwrap_or_default(), channels.next()).serialize(out)
}

fn read_audio<'de, D: Deserializer<'de>>(input: D) -> Result<Audio, D::Error> {
    let (rate, left, right) = <(u32, &[u8], Option<&[u8]>)>::deserialize(input)?;
    let samples = |it: &[u8]| it.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    Audio::new(rate, [left].into_iter().chain(right).map(samples).collect())
        .map_err(D::Error::custom)
}
