//! Finds the streams in an MP3 file, which may be several files joined end to end.

use std::ops::Range;

use super::frame::{Frame, Layout, START_BYTES, Summary};
use crate::decode::{Result, Slice, read_at, tags::id3v2_length};

const BUFFER_BYTES: u64 = 1 << 15;

#[derive(Default)]
pub(super) struct Split {
    /// The bytes of each stream.
    pub streams: Vec<Range<u64>>,
    pub ends_inside_a_frame: bool,
}

/// The stream that the walk is in.
struct Current {
    start: u64,
    layout: Layout,
    /// How many more frames its header promises.
    frames_left: Option<u64>,
}

/// Walks from frame to frame, and stops early at a header that accounts for the rest of the file.
pub(super) fn split(file: Slice) -> Result<Split> {
    let end = file.len();
    let mut bytes = Buffer { file, start: 0, bytes: Vec::new() };
    let (mut split, mut current) = (Split::default(), None::<Current>);
    let mut at = 0;
    while at < end {
        // The layout of the frame that ends here, if one does.
        let follows = split.streams.last().is_some_and(|stream| stream.end == at);
        let expected = current.as_ref().filter(|_| follows).map(|stream| stream.layout);
        let Some(frame) = bytes.frame_at(at, expected)? else {
            let here = bytes.at(at)?;
            split.ends_inside_a_frame |= follows && here.len() < 4 && here.starts_with(&[0xff]);
            at += id3v2_length(here).unwrap_or(1);
            continue;
        };
        if at + frame.bytes > end {
            split.ends_inside_a_frame = true;
            break;
        }

        match current.as_mut().filter(|stream| stream.goes_on_with(&frame, follows)) {
            Some(stream) => {
                stream.frames_left = stream.frames_left.map(|left| left - 1);
                split.streams.pop();
                split.streams.push(stream.start..at + frame.bytes);
            }
            None => {
                let Summary { frames, bytes } = frame.summary.unwrap_or_default();
                if bytes == Some(end - at) {
                    split.streams.push(at..end);
                    break;
                }
                current = Some(Current { start: at, layout: frame.layout, frames_left: frames });
                split.streams.push(at..at + frame.bytes);
            }
        }
        at += frame.bytes;
    }
    Ok(split)
}

impl Current {
    /// A stream of a stated length ends at a gap, so that one that was cut short is found to be
    /// short and is not made up with the next one's frames.
    fn goes_on_with(&self, frame: &Frame, follows_directly: bool) -> bool {
        let has_room = self.frames_left.is_none_or(|left| left > 0 && follows_directly);
        has_room && frame.summary.is_none() && frame.layout == self.layout
    }
}

/// Reads ahead, since the walk looks at a few bytes at a time.
struct Buffer {
    file: Slice,
    start: u64,
    bytes: Vec<u8>,
}

impl Buffer {
    /// The first bytes from a position on.
    fn at(&mut self, position: u64) -> Result<&[u8]> {
        let end = (position + START_BYTES as u64).min(self.file.len()).max(position);
        if position < self.start || end > self.start + self.bytes.len() as u64 {
            self.bytes = read_at(&mut self.file, position, BUFFER_BYTES)?;
            self.start = position;
        }
        let range = (position - self.start) as usize..(end - self.start) as usize;
        Ok(self.bytes.get(range).unwrap_or_default())
    }

    /// Other bytes can look like a frame by chance, so one counts only next to another like it.
    fn frame_at(&mut self, position: u64, before: Option<Layout>) -> Result<Option<Frame>> {
        let Some(frame) = Frame::parse(self.at(position)?) else { return Ok(None) };
        let is_alike = |layout: Option<Layout>| layout == Some(frame.layout);
        let is_real = is_alike(before)
            || is_alike(Frame::parse(self.at(position + frame.bytes)?).map(|next| next.layout));
        Ok(is_real.then_some(frame))
    }
}
