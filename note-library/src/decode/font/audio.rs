//! Decodes a font's samples: 16 or 24 bits in SF2, and Ogg Vorbis in SF3.

use super::{FontFile, SampleHeader};
use crate::{
    SampleReader,
    decode::{Blocks, Header, Input, Opened, Result, Slice, ogg, read_at, reader::catch_panic},
};

const BLOCK_FRAMES: usize = 2048;

/// A sample in a font, or two that are played as the sides of one stereo sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FontSample {
    /// The sample's place in the font's list, counted from 0.
    pub number: u16,
    pub right: Option<u16>,
}

impl FontSample {
    pub fn numbers(self) -> impl Iterator<Item = u16> {
        [self.number].into_iter().chain(self.right)
    }
}

/// Opens a sample. A stereo sample has the loop of its left side.
pub(in crate::decode) fn open(input: Input, sample: FontSample) -> Result<Opened> {
    let font = FontFile::open(input)?;
    let (_, left) = font.open_sample(sample.number)?;
    let Some(number) = sample.right else { return Ok(left) };
    let (_, right) = font.open_sample(number)?;
    let Header { format, rate, frames, .. } = left.0;
    if (rate, frames) != (right.0.rate, right.0.frames) {
        return Err(format!("{} and {number} differ in rate or in length", sample.number).into());
    }
    let sustain_loop = left.0.sustain_loop.clone();
    let header = Header { sustain_loop, ..Header::new(format, rate, 2, frames as u64)? };
    Ok((header, Box::new(Sides([left, right].map(SampleReader::unnamed)))))
}

impl FontFile {
    /// The fewest frames in a loop. A shorter loop is not played.
    pub const SHORTEST_LOOP: usize = 2;

    /// Returns a sample's header and its length in frames, if the sample can be played.
    pub fn describe_sample(&self, number: u16) -> Result<(SampleHeader, usize)> {
        let (stated, (header, _)) = catch_panic(|| self.open_sample(number))?;
        Ok((stated, header.frames))
    }

    fn open_sample(&self, number: u16) -> Result<(SampleHeader, Opened)> {
        let open = || -> Result<_> {
            let stated = SampleHeader::parse(&self.sample_record(number)?)?;
            let (format, frames, blocks) = self.decoder(&stated)?;
            let mut header = Header::new(format, stated.rate.into(), 1, frames)?;
            let looped = stated.loop_within(header.frames);
            header.sustain_loop = (looped.len() >= Self::SHORTEST_LOOP).then_some(looped);
            Ok((stated, (header, blocks)))
        };
        open().map_err(|cause| format!("sample {number}: {cause}").into())
    }

    /// Returns a sample's format, its length in frames, and its decoder.
    fn decoder(&self, sample: &SampleHeader) -> Result<(&'static str, u64, Box<dyn Blocks>)> {
        let stored = self.stored(sample)?;
        if !sample.is_compressed {
            return Ok(("SF2", stored.main.len() / 2, Box::new(stored)));
        }
        match ogg::open(stored.main)? {
            (Header { channels: 1, frames, .. }, blocks) => Ok(("SF3", frames as u64, blocks)),
            _ => Err("it has more than one channel".into()),
        }
    }

    /// Finds a sample's bytes.
    pub(super) fn stored(&self, sample: &SampleHeader) -> Result<Stored> {
        let (all, place) = (self.audio.chunk("smpl")?, &sample.stored);
        let unit = if sample.is_compressed { 1 } else { 2 };
        if place.end * unit > all.len() {
            return Err("damaged: it ends after the font's audio does".into());
        }
        // The format says to ignore low bytes that do not cover all the audio.
        let fits = |low: &Slice| !sample.is_compressed && low.len() >= all.len() / 2;
        let low_bytes = self.audio.chunk("sm24").ok().filter(fits);
        Ok(Stored {
            main: all.slice(place.start * unit..place.end * unit),
            low_bytes: low_bytes.map(|all| all.slice(place.clone())),
        })
    }
}

/// The bytes of one sample.
pub(super) struct Stored {
    /// An Ogg stream, or the highest 16 bits of each frame.
    pub main: Slice,
    /// The lowest 8 bits of each frame, if the font has 24.
    pub low_bytes: Option<Slice>,
}

impl Blocks for Stored {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        let (start, length) = (frame as u64, BLOCK_FRAMES as u64);
        let words = read_at(&mut self.main, 2 * start, 2 * length)?;
        let low_bytes = self.low_bytes.as_mut().map(|bytes| read_at(bytes, start, length));
        let low_bytes = low_bytes.transpose()?.into_iter().flatten().chain(std::iter::repeat(0));
        block[0].extend(words.as_chunks().0.iter().zip(low_bytes).map(|(&[middle, high], low)| {
            i32::from_le_bytes([0, low, middle, high]) as f32 / 2_f32.powi(31)
        }));
        Ok(frame)
    }
}

/// Two samples as the channels of one. Each has its own reader, because the packets of two Ogg
/// streams do not end on the same frames.
struct Sides([SampleReader; 2]);

impl Blocks for Sides {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        for (side, channel) in self.0.iter_mut().zip(block.chunks_mut(1)) {
            let read = side.seek(frame).and_then(|()| side.read(BLOCK_FRAMES, channel));
            read.map_err(|problem| problem.cause)?;
        }
        Ok(frame)
    }
}
