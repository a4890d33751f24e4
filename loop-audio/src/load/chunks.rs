//! Makes a wave's chunks from its sample's frames.

use std::ops::Range;

use note_library::{Problem, SampleSource};

use crate::dsp::{BandLimiter, Chunk, Layout, Run};

/// One or two channels of frames.
pub(super) type Channels = Vec<Vec<f32>>;

/// Makes the chunks of one wave. Neighbouring chunks share some of their input, so making them in
/// order reads each frame once.
pub(super) struct ChunkMaker {
    input: Channels,
    /// The frames, in playing order, that `input` holds.
    held: Range<i64>,
}

impl ChunkMaker {
    pub fn new(channels: usize) -> Self {
        Self { input: vec![vec![]; channels], held: 0..0 }
    }

    /// Makes a chunk. `read` must append a range of the sample's frames to each channel.
    pub fn make(
        &mut self,
        (layout, number): (&Layout, usize),
        (source, limiter): (&SampleSource, &BandLimiter),
        mut read: impl FnMut(Range<usize>, &mut Channels) -> Result<(), Problem>,
    ) -> Result<Chunk, Problem> {
        let wanted = layout.input(number);
        let held = std::mem::replace(&mut self.held, 0..0);
        let shared = if held.contains(&wanted.start) { held.end - wanted.start } else { 0 };
        for channel in &mut self.input {
            channel.drain(..channel.len() - shared as usize);
            channel.reserve_exact((wanted.end - wanted.start - shared) as usize);
        }
        for run in layout.runs(wanted.start + shared..wanted.end) {
            match run {
                Run::Frames(frames) => read(frames, &mut self.input)?,
                Run::Silence(count) => {
                    self.input.iter_mut().for_each(|it| it.resize(it.len() + count, 0.0));
                }
            }
        }
        self.held = wanted;
        Chunk::new(&self.input, layout.points_to_end(number), limiter)
            .ok_or_else(|| too_loud(source))
    }
}

/// Appends some frames of `channels` to `out`.
pub(super) fn copy_frames(channels: &Channels, frames: Range<usize>, out: &mut Channels) {
    out.iter_mut().zip(channels).for_each(|(out, it)| out.extend_from_slice(&it[frames.clone()]));
}

pub(super) fn too_loud(source: &SampleSource) -> Problem {
    source.problem("the sample holds values far beyond full scale")
}
