//! Long samples, read from their files as they play.
//!
//! A [`Stream`] keeps its first chunks in memory, so a note starts at once. Meanwhile the
//! [`Streamer`]'s worker makes the next ones, and passes them to the voice through a [`Feed`].
//! A chunk depends only on the file and on its number, so timing cannot change what is heard.

#![allow(clippy::disallowed_types, reason = "only the audio thread must not lock")]

mod feed;
mod residency;
mod streamer;
mod tape;
mod worker;

use std::{ops::Range, sync::Arc};

pub(crate) use feed::{Feed, Feeds};
use note_library::{Problem, SampleReader, SampleSource};
pub(crate) use residency::Extent;
pub(crate) use streamer::Streamer;

use self::tape::Tape;
use crate::dsp::{Chunk, Upsampler};

/// How much of a sample is ready ahead of its voice, and so how long a read may take.
const SECONDS_AHEAD: f64 = 0.65;

/// A sample of which only the start is in memory.
pub(crate) struct Stream {
    /// Its first chunks. Never empty, and never all of them.
    pub head: Box<[Chunk]>,
    track: Track,
}

/// All that a stream's chunks depend on.
struct Track {
    source: SampleSource,
    shape: Shape,
    repeat: Option<Range<usize>>,
    upsampler: Arc<Upsampler>,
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
    /// Prepares the first `head` chunks. `repeat` lies inside the sample and is not empty.
    pub fn new(
        source: SampleSource,
        reader: SampleReader,
        repeat: Option<Range<usize>>,
        upsampler: Arc<Upsampler>,
        head: usize,
    ) -> Result<Self, Problem> {
        let track = Track { source, shape: Shape::of(&reader), repeat, upsampler };
        let mut tape = Tape::new(reader);
        let head = (0..head).map(|number| tape.chunk(&track, number)).collect::<Result<_, _>>()?;
        Ok(Self { head, track })
    }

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
    fn length(&self) -> Option<usize> {
        self.repeat.is_none().then_some(self.shape.frames)
    }
}
