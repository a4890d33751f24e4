//! A long sample of which only the start is in memory.

use std::{ops::Range, sync::Arc};

use note_library::{SampleReader, SampleSource};

use crate::dsp::{Chunk, Upsampler};

/// A sample of which only the start is in memory.
pub(crate) struct Stream {
    /// Its first chunks. Never empty, and never all of them.
    pub head: Box<[Chunk]>,
    pub track: Track,
}

/// All that a stream's chunks depend on.
pub(crate) struct Track {
    pub source: SampleSource,
    pub shape: Shape,
    pub repeat: Option<Range<usize>>,
    pub upsampler: Arc<Upsampler>,
}

/// What a file's header says.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shape {
    pub rate: f64,
    pub channels: usize,
    pub frames: usize,
    pub sustain_loop: Option<Range<usize>>,
}

impl Shape {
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
    /// Its frames, unless it loops.
    pub fn length(&self) -> Option<usize> {
        self.track.length()
    }

    /// How many chunks it has. A loop is unrolled, so with one they never end.
    pub fn chunks(&self) -> usize {
        self.length().map_or(usize::MAX, Chunk::count)
    }
}

impl Track {
    pub fn length(&self) -> Option<usize> {
        self.repeat.is_none().then_some(self.shape.frames)
    }
}
