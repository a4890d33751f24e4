//! Decides which samples stream, and how much of each stays in memory.
//!
//! The choice depends only on the preset and its files, so that a song always renders the same.

use super::SECONDS_AHEAD;
use crate::{
    dsp::{Band, Chunk},
    prepared::SampleFormat,
};

/// A preset whose samples fit in this many bytes holds them all in memory, except very long ones.
const SMALL_PRESET: u64 = 32 << 20;
/// A sample longer than this streams in any preset.
const VERY_LONG_SECONDS: f64 = 20.0;

/// The size of the part of a file that a zone plays.
pub(crate) struct Extent {
    rate: f64,
    channels: usize,
    frames: usize,
    band: Band,
}

impl Extent {
    /// Creates an extent. `frames` counts up to the end of the loop or, with no loop, of the file.
    pub fn new(format: &SampleFormat, frames: usize, band: Band) -> Self {
        Self { rate: format.rate, channels: format.channels.min(2), frames, band }
    }

    /// Returns whether these samples together are too big to hold in memory. It stops reading
    /// `extents` as soon as the limit is passed.
    pub fn exceed_small_preset(extents: impl Iterator<Item = Self>) -> bool {
        let mut total = 0;
        extents.map(|it| 4 * it.channels as u64 * it.frames as u64).any(|bytes| {
            total += bytes;
            total > SMALL_PRESET
        })
    }

    /// Returns the number of chunks to hold in memory, or `None` if the sample should not stream.
    pub fn head(&self, in_big_preset: bool) -> Option<usize> {
        // A zone that is pitched up plays through those chunks faster, so it needs more of them.
        let seconds = SECONDS_AHEAD * if self.band == Band::Narrow { 2.0 } else { 1.0 };
        let head = ((seconds * self.rate) as usize).div_ceil(Chunk::FRAMES).max(Chunk::MAX_NEEDED);
        let saves_memory = self.frames > 2 * head * Chunk::FRAMES;
        let very_long = self.frames as f64 > VERY_LONG_SECONDS * self.rate;
        (saves_memory && (in_big_preset || very_long)).then_some(head)
    }
}
