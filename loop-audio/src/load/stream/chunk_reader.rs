use std::ops::Range;

use note_library::{Problem, SampleReader};

use crate::{
    dsp::{Chunk, Layout},
    load::chunks::{Channels, ChunkMaker, copy_frames},
    prepared::{SampleFormat, Stream},
};

/// Makes a stream's chunks from its open file. It is quickest when it makes them in order.
pub(super) struct ChunkReader {
    reader: SampleReader,
    maker: ChunkMaker,
    /// The loop and its frames, if it is short enough to have been read at once.
    short_loop: Option<(Range<usize>, Channels)>,
}

impl ChunkReader {
    /// Opens a stream's file again.
    pub fn open(stream: &Stream) -> Result<Self, Problem> {
        let reader = stream.source.open()?;
        if SampleFormat::of(&reader) != stream.format {
            return Err(stream.source.problem("the file has changed since it was loaded"));
        }
        Ok(Self { maker: ChunkMaker::new(reader.channels().min(2)), reader, short_loop: None })
    }

    /// Returns an estimate of the memory that the reader takes. Most of a Vorbis decoder's is its
    /// codebooks.
    pub fn bytes(&self) -> usize {
        if self.reader.format() == "Ogg Vorbis" { 1_600_000 } else { 150_000 }
    }

    pub fn chunk(
        &mut self,
        stream: &Stream,
        layout: &Layout,
        number: usize,
    ) -> Result<Chunk, Problem> {
        let Self { reader, maker, short_loop } = self;
        maker.make((layout, number), (&stream.source, &stream.limiter), |frames, out| {
            // A short loop is written out many times, and a seek for each would cost too much.
            if let Some((held, channels)) = short_loop
                && held.start == frames.start
                && held.end >= frames.end
            {
                copy_frames(channels, 0..frames.len(), out);
                return Ok(());
            }
            let first = out[0].len();
            reader.seek(frames.start)?;
            reader.read(frames.len(), out)?;
            if layout.is_whole_loop(&frames) {
                *short_loop = Some((frames, out.iter().map(|it| it[first..].to_vec()).collect()));
            }
            Ok(())
        })
    }
}
