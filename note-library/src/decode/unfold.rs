//! Turns a loop that plays backwards, or back and forth, into one that only plays forwards.
//!
//! A reversed copy of the loop is inserted after the loop's last frame, so a sampler only ever
//! needs to play forwards.

use std::ops::Range;

use super::{Blocks, Header, LoopDirection, Opened, Result, SampleReader, header::check_length};

/// Blocks are large because each reversed block needs a backward seek, which is slow in a
/// compressed file.
const BLOCK_FRAMES: usize = 1 << 15;

/// Opens the unfolded sample. `header` and `reader` belong to the original sample, and `looped` is
/// its loop.
pub(super) fn open(
    mut header: Header,
    looped: Range<usize>,
    reader: SampleReader,
) -> Result<Opened> {
    let Range { start, end } = looped;
    let (mirrored, loop_start) = match header.loop_direction {
        LoopDirection::Forward => (end..end, start),
        // The first and last frames of the loop are not repeated when the direction changes.
        LoopDirection::Alternating => (start + 1..end - 1, start),
        LoopDirection::Backward => (start..end, end),
    };
    header.frames += mirrored.len();
    check_length(header.channels, header.frames as u64)?;
    header.sustain_loop = Some(loop_start..end + mirrored.len());
    header.loop_direction = LoopDirection::Forward;
    Ok((header, Box::new(Unfolded { reader, turn: end, mirrored })))
}

struct Unfolded {
    reader: SampleReader,
    /// The frame at which the reversed copy is inserted.
    turn: usize,
    /// The file's frames that the reversed copy plays, from the last to the first.
    mirrored: Range<usize>,
}

impl Unfolded {
    fn read(&mut self, start: usize, frames: usize, block: &mut [Vec<f32>]) -> Result<()> {
        let read = self.reader.seek(start).and_then(|()| self.reader.read(frames, block));
        Ok(read.map(drop).map_err(|problem| problem.cause)?)
    }
}

impl Blocks for Unfolded {
    fn decode(&mut self, frame: usize, block: &mut [Vec<f32>]) -> Result<usize> {
        let inserted = self.mirrored.len();
        match frame.checked_sub(self.turn) {
            None => self.read(frame, BLOCK_FRAMES.min(self.turn - frame), block)?,
            Some(past) if past < inserted => {
                let frames = BLOCK_FRAMES.min(inserted - past);
                self.read(self.mirrored.end - past - frames, frames, block)?;
                block.iter_mut().for_each(|channel| channel.reverse());
            }
            Some(_) => self.read(frame - inserted, BLOCK_FRAMES, block)?,
        }
        Ok(frame)
    }
}
