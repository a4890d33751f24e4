//! The packets of a FLAC, Ogg or MP3 file.
//!
//! Frames are numbered by adding up packet lengths from the start of the file, also when seeking.
//! That costs a pass over the skipped bytes, without decoding them, and cannot land a frame off.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};

use symphonia::{
    core::{
        errors::Error,
        formats::{FormatReader, probe::Hint},
        io::{MediaSource, MediaSourceStream},
        packet::Packet,
    },
    default::get_probe,
};

use super::{CUT_SHORT, Input, Result, header::check_length};

/// One track's packets, each with the number of its first frame.
pub(super) struct Packets {
    /// Lost if rewinding fails.
    format: Option<Box<dyn FormatReader>>,
    track: u32,
    /// The frames in every packet of an MP3, which is trimmed here and not by its decoder.
    length: Option<u64>,
    first: i64,
    pub next: i64,
}

impl Packets {
    pub fn new(format: Box<dyn FormatReader>, track: u32, length: Option<u64>, first: i64) -> Self {
        Self { format: Some(format), track, length, first, next: first }
    }

    pub fn take(&mut self) -> Result<Option<(i64, Packet)>> {
        let format = self.format.as_mut().ok_or(LOST)?;
        loop {
            let packet = match format.next_packet() {
                Err(Error::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => None,
                packet => packet.map_err(cause)?,
            };
            match packet {
                Some(packet) if packet.track_id != self.track || packet.data.is_empty() => {}
                Some(packet) => {
                    let start = self.next;
                    self.next =
                        start.saturating_add_unsigned(self.length.unwrap_or(packet.dur.get()));
                    return Ok(Some((start, packet)));
                }
                None => return Ok(None),
            }
        }
    }

    pub fn rewind(&mut self) -> Result<()> {
        let mut stream = self.format.take().ok_or(LOST)?.into_inner();
        stream.rewind()?;
        self.format = Some(probe(stream)?);
        self.next = self.first;
        Ok(())
    }

    /// Measures a file whose header gives no length.
    pub fn count_frames(&mut self, channels: usize) -> Result<u64> {
        let mut frames = 0;
        while self.take()?.is_some() {
            frames = self.next.max(0) as u64;
            check_length(channels, frames)?;
        }
        Ok(frames)
    }
}

const LOST: &str = "it could not be read again from its start";

/// Opens the container of a file of `length` bytes.
pub(super) fn open(mut input: Input, length: u64, is_ogg: bool) -> Result<Box<dyn FormatReader>> {
    input.rewind()?;
    probe(MediaSourceStream::new(Box::new(Source { input, length, is_ogg }), Default::default()))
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
    input: Input,
    length: u64,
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
    /// Ogg keeps its length at its end. Given the chance to seek in an MP3 that has no length,
    /// symphonia guesses one from the bit rate and drops the audio after it.
    fn is_seekable(&self) -> bool {
        self.is_ogg
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.length)
    }
}
