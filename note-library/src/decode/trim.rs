//! Plays a range of a file's frames as if it were the whole file.

use std::ops::Range;

use super::{Blocks, Opened, Result};

/// The frames of a file that are played.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Trim {
    pub offset: usize,
    /// The frame after the last one played, or `None` to play to the end of the file.
    pub end: Option<usize>,
}

impl Trim {
    /// Converts a range of the file's frames to be relative to `offset`. Returns `None` if any of
    /// the range is trimmed away.
    pub fn renumber(self, frames: &Range<usize>) -> Option<Range<usize>> {
        let renumbered =
            frames.start.checked_sub(self.offset)?..frames.end.checked_sub(self.offset)?;
        self.end.is_none_or(|end| frames.end <= end).then_some(renumbered)
    }

    pub(super) fn apply(self, (mut header, blocks): Opened) -> Result<Opened> {
        if self == Self::default() {
            return Ok((header, blocks));
        }
        let (offset, frames) = (self.offset, header.frames);
        let end = self.end.unwrap_or(frames).min(frames);
        if offset >= end {
            return Err(format!("`offset` and `end` leave none of its {frames} frames").into());
        }
        header.frames = end - offset;
        header.sustain_loop = header.sustain_loop.and_then(|frames| self.renumber(&frames));
        Ok((header, Box::new(Trimmed { blocks, offset })))
    }
}

struct Trimmed {
    blocks: Box<dyn Blocks>,
    offset: usize,
}

impl Blocks for Trimmed {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        let start = self.blocks.decode(self.offset + frame, block)?;
        let early = self.offset.saturating_sub(start);
        block.iter_mut().for_each(|channel| drop(channel.drain(..early.min(channel.len()))));
        Ok(start.saturating_sub(self.offset))
    }
}
