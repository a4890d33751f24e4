use std::ops::Range;

use note_library::{Problem, SampleReader};

use crate::{
    dsp::Chunk,
    prepared::{SampleFormat, StreamFile},
};

/// A loop of up to this many frames is read once and cached, because a seek for each pass would
/// cost too much.
const MAX_CACHED_LOOP: usize = 2 * Chunk::FRAMES;

type Channels = Vec<Vec<f32>>;

/// Reads a file in playback order, repeating its loop, and cuts the audio into chunks.
pub(super) struct ChunkReader {
    reader: SampleReader,
    /// The end of the previous chunk's input, which is also the start of the next chunk's input.
    overlap: Channels,
    cached_loop: Option<Channels>,
}

impl ChunkReader {
    pub fn new(reader: SampleReader) -> Self {
        let overlap = vec![vec![]; reader.channels().min(2)];
        Self { reader, overlap, cached_loop: None }
    }

    /// Opens a stream's file again.
    pub fn open(file: &StreamFile) -> Result<Self, Problem> {
        let reader = file.source.open()?;
        if SampleFormat::of(&reader) != file.format {
            return Err(file.source.problem("the file has changed since it was loaded"));
        }
        Ok(Self::new(reader))
    }

    /// Makes the chunk of this number. The first call may ask for any chunk, and each later call
    /// must ask for the next.
    pub fn chunk(&mut self, file: &StreamFile, number: usize) -> Result<Chunk, Problem> {
        let wanted = Chunk::input(number, &file.upsampler);
        let length = (wanted.end - wanted.start) as usize;
        let mut input = std::mem::take(&mut self.overlap);
        input.iter_mut().for_each(|channel| channel.reserve_exact(length - channel.len()));
        while input[0].len() < length {
            self.append(file, wanted.start + input[0].len() as i64..wanted.end, &mut input)?;
        }
        self.overlap = input.iter().map(|channel| channel[Chunk::FRAMES..].to_vec()).collect();

        let chunk = Chunk::new(number, &input, file.length(), &file.upsampler);
        if !chunk.peak().is_finite() {
            return Err(file.source.problem("the sample holds values far beyond full scale"));
        }
        Ok(chunk)
    }

    /// Appends frames from the start of `played`, a range in playback order. It stops at the first
    /// boundary: the start or the end of the sample, or the end of a pass through the loop.
    fn append(
        &mut self,
        file: &StreamFile,
        played: Range<i64>,
        out: &mut Channels,
    ) -> Result<(), Problem> {
        let end = file.repeat.as_ref().map_or(file.format.frames, |repeat| repeat.end) as i64;
        let count_to = |limit: i64| (played.end.min(limit) - played.start) as usize;
        let mut silence = |count| out.iter_mut().for_each(|it| it.resize(it.len() + count, 0.0));
        match &file.repeat {
            _ if played.start < 0 => silence(count_to(0)),
            _ if played.start < end => self.read(played.start as usize, count_to(end), out)?,
            None => silence(count_to(played.end)),
            Some(repeat) => {
                let into = ((played.start - end) % repeat.len() as i64) as usize;
                let count = count_to(played.start + (repeat.len() - into) as i64);
                if self.cached_loop.is_none() && repeat.len() <= MAX_CACHED_LOOP {
                    let mut whole = vec![vec![]; out.len()];
                    self.read(repeat.start, repeat.len(), &mut whole)?;
                    self.cached_loop = Some(whole);
                }
                let Some(cached) = &self.cached_loop else {
                    return self.read(repeat.start + into, count, out);
                };
                out.iter_mut()
                    .zip(cached)
                    .for_each(|(out, cached)| out.extend(&cached[into..][..count]));
            }
        }
        Ok(())
    }

    fn read(&mut self, first: usize, count: usize, out: &mut Channels) -> Result<(), Problem> {
        self.reader.seek(first)?;
        self.reader.read(count, out).map(drop)
    }
}
