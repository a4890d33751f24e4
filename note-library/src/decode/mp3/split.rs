//! Finds the streams in an MP3 file, which may be several files joined end to end.

use std::ops::Range;

use super::frame::{Frame, Layout, START_BYTES, Summary};
use crate::decode::{
    Result, Slice, read_at,
    tags::{begins_with_tag, id3v2_length},
};

const BUFFER_BYTES: u64 = 1 << 15;

#[derive(Default)]
pub(super) struct Split {
    /// The byte range of each stream. A single frame with no summary header is left out. Symphonia
    /// cannot probe such a frame, which usually belongs to the previous stream and was missed by
    /// that stream's frame count.
    pub streams: Vec<Range<u64>>,
    pub ends_inside_a_frame: bool,
}

/// The stream that is being scanned.
struct Current {
    start: u64,
    last_frame: Range<u64>,
    layout: Layout,
    /// The number of frames still to come, according to the stream's summary header.
    frames_left: Option<u64>,
}

/// Scans the file frame by frame to find its streams. The scan stops early at a summary header that
/// covers the rest of the file.
pub(super) fn split(file: Slice) -> Result<Split> {
    let end = file.len();
    let mut bytes = Buffer { file, start: 0, bytes: Vec::new() };
    let (mut split, mut current) = (Split::default(), None::<Current>);
    let mut at = 0;
    while at < end {
        let follows = current.as_ref().is_some_and(|stream| stream.last_frame.end == at);
        let unfinished = current.as_ref().filter(|stream| matches!(stream.frames_left, Some(1..)));
        let expected = if follows { current.as_ref() } else { unfinished };
        let Some(frame) = bytes.frame_at(at, expected.map(|stream| stream.layout))? else {
            let here = bytes.at(at)?;
            split.ends_inside_a_frame |= follows && here.len() < 4 && here.starts_with(&[0xff]);
            at += id3v2_length(here).unwrap_or(1);
            continue;
        };
        if at + frame.bytes > end {
            split.ends_inside_a_frame = true;
            break;
        }

        // A tag between frames marks the end of a joined file. If the stream still lacks frames, it
        // was cut short and must not continue into the next file. The cut may be inside its last
        // frame, so the search for a tag starts there.
        let is_cut = match unfinished {
            Some(stream) if !follows => bytes.has_tag_in(stream.last_frame.start..at)?,
            _ => false,
        };
        let last_frame = at..at + frame.bytes;
        match current.as_mut().filter(|stream| !is_cut && stream.goes_on_with(&frame)) {
            Some(stream) => {
                stream.frames_left = stream.frames_left.map(|left| left - 1);
                split.streams.pop_if(|last| last.start == stream.start);
                split.streams.push(stream.start..last_frame.end);
                stream.last_frame = last_frame;
            }
            None => {
                let Summary { frames, bytes } = frame.summary.unwrap_or_default();
                if bytes == Some(end - at) {
                    split.streams.push(at..end);
                    break;
                }
                split.streams.extend(frame.summary.map(|_| last_frame.clone()));
                current = Some(Current {
                    start: at,
                    last_frame,
                    layout: frame.layout,
                    frames_left: frames,
                });
            }
        }
        at += frame.bytes;
    }
    Ok(split)
}

impl Current {
    fn goes_on_with(&self, frame: &Frame) -> bool {
        self.frames_left != Some(0) && frame.summary.is_none() && frame.layout == self.layout
    }
}

/// A read-ahead buffer, which is needed because the scan looks at only a few bytes at a time.
struct Buffer {
    file: Slice,
    start: u64,
    bytes: Vec<u8>,
}

impl Buffer {
    /// Returns up to `START_BYTES` bytes from `position`.
    fn at(&mut self, position: u64) -> Result<&[u8]> {
        let end = (position + START_BYTES as u64).min(self.file.len()).max(position);
        if position < self.start || end > self.start + self.bytes.len() as u64 {
            self.bytes = read_at(&mut self.file, position, BUFFER_BYTES)?;
            self.start = position;
        }
        let range = (position - self.start) as usize..(end - self.start) as usize;
        Ok(self.bytes.get(range).unwrap_or_default())
    }

    fn has_tag_in(&mut self, positions: Range<u64>) -> Result<bool> {
        for position in positions {
            if begins_with_tag(self.at(position)?) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the frame at `position`. Other bytes can look like a frame by chance, so a frame is
    /// accepted only if its layout is `expected` or a frame with the same layout follows it.
    fn frame_at(&mut self, position: u64, expected: Option<Layout>) -> Result<Option<Frame>> {
        let Some(frame) = Frame::parse(self.at(position)?) else { return Ok(None) };
        let is_alike = |layout: Option<Layout>| layout == Some(frame.layout);
        let is_real = is_alike(expected)
            || is_alike(Frame::parse(self.at(position + frame.bytes)?).map(|next| next.layout));
        Ok(is_real.then_some(frame))
    }
}
