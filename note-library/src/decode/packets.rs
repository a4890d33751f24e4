//! Reads the packets of a FLAC, Ogg or MP3 file.
//!
//! Frames are numbered by adding up packet lengths from the start of the file, even when seeking. A
//! seek therefore reads the skipped bytes, without decoding them, but it is always exact.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use symphonia::{
    core::{
        errors::Error,
        formats::{FormatReader, probe::Hint},
        io::{MediaSource, MediaSourceStream},
        packet::Packet,
        units::Duration,
    },
    default::get_probe,
};

use super::{CUT_SHORT, Result, Slice, header::check_length};

/// One track's packets, each with the number of its first frame.
pub(super) struct Packets {
    /// The container's reader. It is `None` after a rewind has failed.
    format: Option<Box<dyn FormatReader>>,
    track: u32,
    is_ogg: bool,
    first: i64,
    pub next: i64,
}

/// The total length of a track's complete packets.
#[derive(Default)]
pub(super) struct Count {
    pub frames: u64,
    pub bytes: u64,
}

impl Packets {
    pub fn new(format: Box<dyn FormatReader>, track: u32, is_ogg: bool) -> Self {
        Self { format: Some(format), track, is_ogg, first: 0, next: 0 }
    }

    pub fn start_at(&mut self, frame: i64) {
        (self.first, self.next) = (frame, frame);
    }

    pub fn take(&mut self) -> Result<Option<(i64, Packet)>> {
        let format = self.format.as_mut().ok_or(REWIND_FAILED)?;
        loop {
            let packet = match format.next_packet() {
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => None,
                packet => packet.map_err(cause)?,
            };
            match packet {
                Some(packet) if packet.track_id != self.track || packet.data.is_empty() => {}
                Some(packet) => {
                    let (start, packet) = (self.next, self.untrimmed(packet));
                    self.next = start.saturating_add_unsigned(packet.dur.get());
                    return Ok(Some((start, packet)));
                }
                None => return Ok(None),
            }
        }
    }

    /// Removes symphonia's trimming from a packet. That trimming follows the container's
    /// timestamps, which can be wrong in the middle of a file. The reader does not need it, because
    /// it asks only for frames from 0 to the sample's length.
    fn untrimmed(&self, mut packet: Packet) -> Packet {
        if self.is_ogg {
            // The trim at the start stays, since the first Vorbis packet gives no frames at all.
            packet.dur = packet.dur.saturating_add(packet.trim_end);
        } else {
            packet.trim_start = Duration::ZERO;
        }
        packet.trim_end = Duration::ZERO;
        packet
    }

    pub fn rewind(&mut self) -> Result<()> {
        let mut stream = self.format.take().ok_or(REWIND_FAILED)?.into_inner();
        stream.rewind()?;
        self.format = Some(probe(stream)?);
        self.next = self.first;
        Ok(())
    }

    pub fn count(&mut self, channels: usize) -> Result<Count> {
        let mut count = Count::default();
        while let Some((_, packet)) = self.take()? {
            count.frames = self.next.max(0) as u64;
            count.bytes += packet.data.len() as u64;
            check_length(channels, count.frames)?;
        }
        Ok(count)
    }
}

const REWIND_FAILED: &str = "it could not be read again from its start";

/// Opens a stream's container.
pub(super) fn open(mut input: Slice, is_ogg: bool) -> Result<Box<dyn FormatReader>> {
    input.rewind()?;
    probe(MediaSourceStream::new(Box::new(Source { input, is_ogg }), Default::default()))
}

fn probe(stream: MediaSourceStream<'static>) -> Result<Box<dyn FormatReader>> {
    let format = get_probe().probe(&Hint::new(), stream, Default::default(), Default::default());
    Ok(format.map_err(cause)?)
}

pub(super) fn cause(error: Error) -> String {
    match error {
        Error::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => CUT_SHORT.into(),
        error => format!("cannot be decoded ({error})"),
    }
}

struct Source {
    input: Slice,
    is_ogg: bool,
}

impl Read for Source {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.input.read(bytes)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.input.seek(to)
    }
}

impl MediaSource for Source {
    /// Lets symphonia seek only in Ogg, which stores its length at the end of the file. If
    /// symphonia can seek in an MP3 that states no length, it guesses a length from the bit rate
    /// and drops the audio after that.
    fn is_seekable(&self) -> bool {
        self.is_ogg
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.input.len())
    }
}
