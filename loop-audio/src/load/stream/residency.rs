//! Which samples stream, and how much of them stays in memory.
//!
//! The choice rests on the preset and its files alone, so that a song always renders the same.

use super::SECONDS_AHEAD;
use crate::{
    dsp::{Band, Chunk},
    prepared::Shape,
};

/// A preset whose samples fit in this many bytes keeps them all, apart from very long ones.
const SMALL_PRESET: u64 = 32 << 20;
/// A sample longer than this streams in any preset.
const VERY_LONG_SECONDS: f64 = 20.0;

/// A file, as far as a zone plays it.
pub(crate) struct Extent {
    rate: f64,
    channels: usize,
    frames: usize,
    band: Band,
}

impl Extent {
    /// `frames` end with the file, or with its loop.
    pub fn new(shape: &Shape, frames: usize, band: Band) -> Self {
        Self { rate: shape.rate, channels: shape.channels.min(2), frames, band }
    }

    /// Whether a preset of these is too big to keep whole. It takes no more than it needs to tell.
    pub fn make_a_big_preset(extents: impl Iterator<Item = Self>) -> bool {
        let mut total = 0;
        extents.map(|it| 4 * it.channels as u64 * it.frames as u64).any(|bytes| {
            total += bytes;
            total > SMALL_PRESET
        })
    }

    /// The chunks to keep in memory, if it is to stream.
    pub fn head(&self, in_big_preset: bool) -> Option<usize> {
        // A zone that rises gets through its head sooner.
        let seconds = SECONDS_AHEAD * if self.band == Band::Narrow { 2.0 } else { 1.0 };
        let head = ((seconds * self.rate) as usize).div_ceil(Chunk::FRAMES).max(Chunk::MOST_NEEDED);
        let saves_memory = self.frames > 2 * head * Chunk::FRAMES;
        let very_long = self.frames as f64 > VERY_LONG_SECONDS * self.rate;
        (saves_memory && (in_big_preset || very_long)).then_some(head)
    }
}
