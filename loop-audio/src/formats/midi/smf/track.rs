//! Parses the events of one track.

use super::reader::Reader;
use crate::formats::midi::{
    LOOP_END,
    drums::DrumMessage,
    message::{ChannelMessage, channel_of},
};

/// Each message with its tick, counted from the start of the track.
pub(crate) type Track = Vec<(u64, Message)>;

#[derive(Clone, Copy)]
pub(crate) enum Message {
    Channel(u8, ChannelMessage),
    /// A press of a key above 127, which no instrument has.
    KeyOutOfRange,
    /// A program change: the channel and the program's number.
    Program(u8, u8),
    /// The port that the track's channels belong to.
    Port(u8),
    Drums(DrumMessage),
    Tempo {
        seconds_per_quarter: f64,
    },
    Meter(u8, u8),
    LoopEnd,
    EndOfTrack,
}

/// Reads up to the end-of-track event, or else to the end of the bytes.
pub(super) fn read(events: &mut Reader) -> Result<Track, String> {
    let (mut track, mut tick, mut running) = (vec![], 0, None);
    while !events.bytes.is_empty() && !has_ended(&track) {
        tick += u64::from(events.number()?);
        let status = match events.bytes.first() {
            Some(..0x80) => running.ok_or_else(|| events.fault("an event has no status"))?,
            _ => events.array::<1>()?[0],
        };
        let message = match status {
            ..0xf0 => channel_message(events, *running.insert(status))?,
            0xff => meta_message(events)?,
            0xf0 | 0xf7 => DrumMessage::from_sysex(events.counted_bytes()?).map(Message::Drums),
            // These system messages belong on a live connection, but some recorders write them to
            // files.
            0xf2 => events.take(2).map(|_| None)?,
            0xf1 | 0xf3 => events.take(1).map(|_| None)?,
            _ => None,
        };
        track.extend(message.map(|message| (tick, message)));
    }
    Ok(track)
}

pub(super) fn has_ended(track: &Track) -> bool {
    matches!(track.last(), Some((_, Message::EndOfTrack)))
}

/// Reads a channel message. A data byte above 127 affects only the one message, which is left out
/// if that byte is its key, controller or program.
fn channel_message(events: &mut Reader, status: u8) -> Result<Option<Message>, String> {
    let channel = channel_of(status);
    let data = events.take(if matches!(status >> 4, 0xc | 0xd) { 1 } else { 2 })?;
    Ok(match (status >> 4, data) {
        (0x9, &[0x80..=0xff, 1..=0xff]) => Some(Message::KeyOutOfRange),
        (0xc, &[number @ ..0x80]) => Some(Message::Program(channel, number)),
        _ => ChannelMessage::parse(status, data).map(|it| Message::Channel(channel, it)),
    })
}

fn meta_message(events: &mut Reader) -> Result<Option<Message>, String> {
    let [kind] = events.array()?;
    Ok(match (kind, events.counted_bytes()?) {
        (0x07, LOOP_END) => Some(Message::LoopEnd),
        (0x21, &[port]) => Some(Message::Port(port)),
        (0x2f, _) => Some(Message::EndOfTrack),
        (0x51, [0, 0, 0, ..]) => return Err(events.fault("a tempo gives a beat no length")),
        (0x51, &[a, b, c, ..]) => {
            let microseconds = f64::from(u32::from_be_bytes([0, a, b, c]));
            Some(Message::Tempo { seconds_per_quarter: microseconds / 1e6 })
        }
        (0x58, &[beats, power, ..]) => Some(Message::Meter(beats, power)),
        _ => None,
    })
}
