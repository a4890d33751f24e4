//! Streamed samples, which are read from their source as they play.

use std::{ops::Range, sync::Arc};

use note_library::{SampleReader, SampleSource};

use crate::dsp::{Chunk, Upsampler};

/// A long sample of which only the start is in memory.
pub(crate) struct Stream {
    /// The first chunks, which stay in memory. There is at least one, and never the whole sample.
    pub head: Box<[Chunk]>,
    pub file: StreamFile,
}

/// Everything that is needed to make a stream's chunks.
pub(crate) struct StreamFile {
    pub source: SampleSource,
    pub format: SampleFormat,
    pub repeat: Option<Range<usize>>,
    pub upsampler: Arc<Upsampler>,
}

/// A sample's rate, channels, length and loop, as its file's header gives them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SampleFormat {
    pub rate: f64,
    pub channels: usize,
    pub frames: usize,
    pub sustain_loop: Option<Range<usize>>,
}

impl SampleFormat {
    pub fn of(reader: &SampleReader) -> Self {
        Self {
            rate: reader.rate(),
            channels: reader.channels(),
            frames: reader.frames(),
            sustain_loop: reader.sustain_loop(),
        }
    }
}

impl Stream {
    /// Returns the length in frames, or `None` if the stream loops.
    pub fn length(&self) -> Option<usize> {
        self.file.length()
    }

    /// Returns the number of chunks. A loop is unrolled into endless chunks, so a looping stream
    /// returns `usize::MAX`.
    pub fn chunks(&self) -> usize {
        self.length().map_or(usize::MAX, Chunk::count)
    }
}

impl StreamFile {
    pub fn length(&self) -> Option<usize> {
        self.repeat.is_none().then_some(self.format.frames)
    }
}
