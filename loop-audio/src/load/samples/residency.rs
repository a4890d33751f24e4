//! Decides which samples stream, and how much of each stays in memory. The choice changes the time
//! that a preset takes to load, but never its sound.

use crate::{
    dsp::Layout,
    prepared::{SECONDS_AHEAD, SampleFormat, SampleMemory},
};

/// A preset whose samples fit in this many bytes as floats is loaded whole, except for very long
/// samples.
const SMALL_PRESET: u64 = 32 << 20;
/// A sample longer than this streams in any preset.
const VERY_LONG_SECONDS: f64 = 20.0;
/// The fewest chunks in a head. They cover a note's first blocks at any speed, from any offset
/// up to [`MAX_STREAMED_OFFSET`].
const SHORTEST_HEAD: usize = 4;
/// The furthest into its sample that a note may start, if the sample is to stream.
pub(super) const MAX_STREAMED_OFFSET: f32 = 8192.0;

/// Returns whether samples of these formats and lengths are together too big to load whole. It stops
/// reading `samples` as soon as the limit is passed.
pub(super) fn is_big(
    mut samples: impl Iterator<Item = (SampleFormat, usize)>,
    memory: &SampleMemory,
) -> bool {
    // A sample's copies can take twice the memory of its floats.
    let limit = SMALL_PRESET.min(memory.budget().saturating_sub(memory.resident()) as u64 / 2);
    let mut total = 0;
    samples.any(|(format, frames)| {
        total += 4 * format.channels.min(2) as u64 * frames as u64;
        total > limit
    })
}

/// Returns the frames that a voice at `pitch` plays while its first read is under way.
pub(super) fn head_frames(format: &SampleFormat, pitch: f64) -> usize {
    (SECONDS_AHEAD * format.rate * pitch.max(1.0)) as usize
}

/// Returns the number of chunks that a wave keeps in memory if it streams.
pub(super) fn head_chunks(layout: &Layout, head_frames: usize) -> usize {
    let chunks = layout.chunks_before(layout.position_of(head_frames as f64));
    chunks.max(SHORTEST_HEAD).min(layout.chunks())
}

/// Returns whether a wave should stream. `frames` counts up to the end of the loop or, with no loop,
/// of the file.
pub(super) fn should_stream(format: &SampleFormat, frames: usize, head: usize, big: bool) -> bool {
    frames > 2 * head && (big || frames as f64 > VERY_LONG_SECONDS * format.rate)
}
