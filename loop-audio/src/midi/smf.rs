//! The bytes of a standard MIDI file.
//!
//! Real files carry running status across meta and system events. midly ends the track there, so
//! this reads them itself.

use super::{
    LOOP_END,
    channel::{ChannelMessage, channel_of},
};

pub(super) struct Smf {
    /// Whether the tracks play one after another, as in type 2.
    pub sequential: bool,
    pub division: Division,
    pub tracks: Vec<Track>,
}

/// Each message with its tick, counted from the start of the track.
pub(super) type Track = Vec<(u64, Message)>;

#[derive(Clone, Copy)]
pub(super) enum Division {
    TicksPerQuarter(f64),
    TicksPerSecond(f64),
}

#[derive(Clone, Copy)]
pub(super) enum Message {
    Channel(u8, ChannelMessage),
    Tempo { seconds_per_quarter: f64 },
    Meter(u8, u8),
    LoopEnd,
    EndOfTrack,
}

/// The unread part of a file or of a chunk.
struct Reader<'a> {
    bytes: &'a [u8],
    offset: usize,
}

pub(super) fn read(bytes: &[u8]) -> Result<Smf, String> {
    if !bytes.starts_with(b"MThd") {
        return Err("not a MIDI file: it does not begin with \"MThd\"".into());
    }
    let mut file = Reader { bytes, offset: 0 };
    let (_, mut header) = file.chunk()?;
    let format = u16::from_be_bytes(header.array()?);
    if format > 2 {
        return Err(header.fault(format!("the type must be 0, 1 or 2, not {format}")));
    }
    let declared = usize::from(u16::from_be_bytes(header.array()?));
    let division = header.division()?;

    // Some files declare too few tracks, and some are padded after the last.
    let mut tracks = vec![];
    while tracks.len() < declared || file.bytes.starts_with(b"MTrk") {
        if let ([b'M', b'T', b'r', b'k'], mut chunk) = file.chunk()? {
            tracks.push(chunk.track()?);
        }
    }
    Ok(Smf { sequential: format == 2, division, tracks })
}

impl<'a> Reader<'a> {
    fn chunk(&mut self) -> Result<([u8; 4], Reader<'a>), String> {
        let name = self.array()?;
        let length = u32::from_be_bytes(self.array()?) as usize;
        let offset = self.offset;
        Ok((name, Reader { bytes: self.take(length)?, offset }))
    }

    fn division(&mut self) -> Result<Division, String> {
        let [high, low] = self.array()?;
        let ticks = f64::from(low);
        match high as i8 {
            0.. if (high, low) != (0, 0) => {
                Ok(Division::TicksPerQuarter(u16::from_be_bytes([high, low]).into()))
            }
            -29 if low > 0 => Ok(Division::TicksPerSecond(ticks * 30_000.0 / 1001.0)),
            fps @ (-24 | -25 | -30) if low > 0 => {
                Ok(Division::TicksPerSecond(ticks * f64::from(-fps)))
            }
            _ => Err(self.fault("the time division is neither ticks in a beat nor SMPTE time")),
        }
    }

    fn track(&mut self) -> Result<Track, String> {
        let (mut track, mut tick, mut running) = (vec![], 0, None);
        while !self.bytes.is_empty() && !matches!(track.last(), Some((_, Message::EndOfTrack))) {
            tick += u64::from(self.number()?);
            let status = match self.bytes.first() {
                Some(..0x80) => running.ok_or_else(|| self.fault("an event has no status"))?,
                _ => self.array::<1>()?[0],
            };
            let message = match status {
                ..0xf0 => self.channel_message(*running.insert(status))?,
                0xff => self.meta_message()?,
                0xf0 | 0xf7 => self.counted_bytes().map(|_| None)?,
                // Live messages, which recorders let slip into files.
                0xf2 => self.take(2).map(|_| None)?,
                0xf1 | 0xf3 => self.take(1).map(|_| None)?,
                _ => None,
            };
            track.extend(message.map(|message| (tick, message)));
        }
        Ok(track)
    }

    fn channel_message(&mut self, status: u8) -> Result<Option<Message>, String> {
        let data = self.take(if matches!(status >> 4, 0xc | 0xd) { 1 } else { 2 })?;
        let message = ChannelMessage::parse(status, data).map_err(|cause| self.fault(cause))?;
        Ok(message.map(|message| Message::Channel(channel_of(status), message)))
    }

    fn meta_message(&mut self) -> Result<Option<Message>, String> {
        let [kind] = self.array()?;
        Ok(match (kind, self.counted_bytes()?) {
            (0x07, LOOP_END) => Some(Message::LoopEnd),
            (0x2f, _) => Some(Message::EndOfTrack),
            (0x51, [0, 0, 0, ..]) => return Err(self.fault("a tempo gives a beat no length")),
            (0x51, &[a, b, c, ..]) => {
                let microseconds = f64::from(u32::from_be_bytes([0, a, b, c]));
                Some(Message::Tempo { seconds_per_quarter: microseconds / 1e6 })
            }
            (0x58, &[beats, power, ..]) => Some(Message::Meter(beats, power)),
            _ => None,
        })
    }

    fn counted_bytes(&mut self) -> Result<&'a [u8], String> {
        let length = self.number()?;
        self.take(length as usize)
    }

    /// A number of variable length: seven bits a byte, with the top bit set on all but the last.
    fn number(&mut self) -> Result<u32, String> {
        let mut number = 0;
        for _ in 0..4 {
            let [byte] = self.array()?;
            number = number << 7 | u32::from(byte & 0x7f);
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(self.fault("a number is longer than four bytes"))
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], String> {
        self.take(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    fn take(&mut self, count: usize) -> Result<&'a [u8], String> {
        let left = self.bytes.len();
        let taken = self.bytes.split_off(..count).ok_or_else(|| {
            self.fault(format!("the data is cut short: {left} bytes are left of {count}"))
        })?;
        self.offset += count;
        Ok(taken)
    }

    fn fault(&self, cause: impl std::fmt::Display) -> String {
        format!("at byte {}: {cause}", self.offset)
    }
}
