//! Decodes MP3. Files that were joined end to end play one after another, and each has its own
//! encoder delay and padding removed.

mod frame;
mod split;

use self::split::{Split, split};
use super::{Blocks, ENDS_INSIDE_A_FRAME, Header, Opened, Result, Slice, coded::Stream, tags};

pub(super) fn open(file: Slice) -> Result<Opened> {
    let file = tags::without_trailing(file)?;
    let Split { streams, ends_inside_a_frame } = split(file.clone())?;
    let mut streams = streams.into_iter().map(|bytes| file.slice(bytes));
    // If no stream was found, symphonia gets the whole file so that it can report what is wrong.
    let first = streams.next().unwrap_or_else(|| file.clone());
    let (mut header, blocks) = open_stream(first.clone(), None)?;

    let mut parts = vec![Part { bytes: first, start: 0, frames: header.frames }];
    for bytes in streams {
        let (Header { rate, channels, frames, .. }, _) = open_stream(bytes.clone(), None)?;
        if (rate, channels) != (header.rate, header.channels) {
            return Err("it holds several MP3 streams that differ in rate or channels".into());
        }
        parts.push(Part { bytes, start: header.frames, frames });
        header = Header::new(header.format, rate, channels, (header.frames + frames) as u64)?;
    }
    header.warnings.extend(ends_inside_a_frame.then(|| ENDS_INSIDE_A_FRAME.into()));
    Ok((header, Box::new(Joined { parts, current: 0, blocks })))
}

fn open_stream(bytes: Slice, known_frames: Option<u64>) -> Result<Opened> {
    let mut stream = Stream::probe(bytes, false)?;
    stream.start_at(-i64::from(stream.track.delay.unwrap_or(0)));
    // An encoder that writes to a pipe cannot seek back, so it leaves the count in its header at 0.
    let frames = match known_frames.or(stream.track.num_frames) {
        Some(frames @ 1..) => frames,
        _ => stream.count()?.frames,
    };
    stream.open(frames)
}

/// One stream, and the range of the whole sample's frames that it holds.
struct Part {
    bytes: Slice,
    start: usize,
    frames: usize,
}

/// Several streams that are decoded as one. Only the current part has a decoder, so memory use does
/// not grow with the number of parts.
struct Joined {
    parts: Vec<Part>,
    current: usize,
    blocks: Box<dyn Blocks>,
}

impl Blocks for Joined {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        let index = self.parts.partition_point(|part| part.start <= frame) - 1;
        let part = &self.parts[index];
        if index != self.current {
            self.blocks = open_stream(part.bytes.clone(), Some(part.frames as u64))?.1;
            self.current = index;
        }
        let start = self.blocks.decode(frame - part.start, block)?;
        block.iter_mut().for_each(|channel| channel.truncate(part.frames - start));
        Ok(part.start + start)
    }
}
