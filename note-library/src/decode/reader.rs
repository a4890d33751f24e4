use std::{
    fmt,
    io::Cursor,
    ops::Range,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
};

use loop_core::Audio;

use super::{Blocks, Header, Input, Member, Opened, Trim, memory, unfold};
use crate::{LoopDirection, Problem, RootKey, Sample, open_file};

/// Turns the cause of an error into a [`Problem`] that names the file.
type ToProblem = Box<dyn Fn(&dyn fmt::Display) -> Problem + Send>;

/// Decodes a sample piece by piece. A frame decodes to exactly the same value wherever reading
/// started.
///
/// ```
/// use note_library::Preset;
///
/// let source = Preset::builtin("kit")?.zones()[0].samples[0].clone();
/// let mut reader = source.open()?;
/// let mut channels = vec![Vec::new(); reader.channels()];
/// reader.seek(100)?;
/// assert_eq!(reader.read(50, &mut channels)?, 50);
/// assert_eq!(channels[0], source.load()?.channels[0][100..150]);
/// # Ok::<(), note_library::Problem>(())
/// ```
///
/// Opening reads only headers, with two exceptions. An 8SVX file is decoded whole, and an MP3 or
/// FLAC file is scanned if its header does not give the length of the whole file. A header that
/// exceeds a limit is refused on opening. A seek in FLAC, Ogg or MP3 reads the bytes that it passes
/// without decoding them, and a backward seek reads from the start of the file.
///
/// # Formats and irregular files
///
/// - A WAV or AIFF file that was written to a pipe or never closed, so that its sizes are 0 or
///   placeholders, is read to its end.
/// - 24-bit samples in four bytes may sit at either end of the four bytes, and the audio shows
///   which.
/// - A `smpl` chunk with root key 0 gives the sample no root key.
/// - AIFF and AIFC are read in either byte order. The loop is the `INST` chunk's sustain loop.
/// - ID3 tags before a file are skipped. So are ID3, APE and Lyrics3 tags after a FLAC, Ogg or MP3
///   stream.
/// - Ogg Vorbis is read to its exact last frame, and a page with no granule position is read whole.
///   A WAV file may hold a whole Ogg Vorbis stream.
/// - An MP3 with stray bytes between its frames is read whole.
/// - If an MP3 has one frame more than its header counts, only the counted frames are read.
/// - MP3 files that are joined end to end play in turn, and must share one rate and channel count.
/// - If an MP3 or FLAC file states no length and ends inside a frame, its whole frames are read,
///   with a warning.
/// - Only the first of an 8SVX file's octaves is read. The volume field is ignored, because many
///   files store a value that would mean silence.
/// - Nothing is trimmed from a DMX lump. PC speaker lumps (`DP*`) and empty stubs are refused.
///
/// `loopwood sample decode`, `preset check`, `preset scan` and `preset import` print the
/// [`warnings`](Self::warnings).
pub struct SampleReader {
    header: Header,
    blocks: Box<dyn Blocks>,
    /// The most recently decoded block. `buffered` is the range of the sample's frames that it
    /// holds.
    block: Vec<Vec<f32>>,
    buffered: Range<usize>,
    position: usize,
    to_problem: ToProblem,
}

impl SampleReader {
    /// Opens an audio file, or the sound called `lump` in a WAD.
    pub fn from_file(path: impl AsRef<Path>, lump: Option<&str>) -> Result<Self, Problem> {
        let path = path.as_ref().to_path_buf();
        let file = open_file(&path).map_err(|error| Problem::in_file(&path, error))?;
        let to_problem: ToProblem = Box::new(move |cause| Problem::in_file(&path, cause));
        Self::decoding(Box::new(file), lump.map(Member::lump).as_ref(), to_problem)
    }

    /// Opens an audio file that is in memory, or the sound called `lump` in a WAD that is in
    /// memory.
    pub fn from_bytes(
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
        lump: Option<&str>,
    ) -> Result<Self, Problem> {
        let to_problem: ToProblem = Box::new(|cause| Problem::in_file("sample", cause));
        Self::decoding(Box::new(Cursor::new(bytes)), lump.map(Member::lump).as_ref(), to_problem)
    }

    pub(crate) fn decoding(
        input: Input,
        member: Option<&Member>,
        to_problem: ToProblem,
    ) -> Result<Self, Problem> {
        let opened =
            catch_panic(|| super::open(input, member)).map_err(|cause| to_problem(&cause))?;
        Ok(Self::new(opened, to_problem))
    }

    pub(crate) fn in_memory(sample: Arc<Sample>, to_problem: ToProblem) -> Result<Self, Problem> {
        sample.check().map_err(|cause| to_problem(&cause))?;
        Ok(Self::new(memory::open(sample), to_problem))
    }

    pub(crate) fn trimmed(self, trim: Trim) -> Result<Self, Problem> {
        let opened =
            trim.apply((self.header, self.blocks)).map_err(|cause| (self.to_problem)(&cause))?;
        Ok(Self::new(opened, self.to_problem))
    }

    /// Converts a backward or alternating loop to a forward loop, by inserting the reversed frames
    /// into the sample.
    pub(crate) fn unfolded(self) -> Result<Self, Problem> {
        let turns = self.loop_direction() != LoopDirection::Forward;
        let Some(looped) = self.sustain_loop().filter(|_| turns) else { return Ok(self) };
        let Self { header, blocks, to_problem, .. } = self;
        let folded = Self::unnamed((header.clone(), blocks));
        let opened = unfold::open(header, looped, folded).map_err(|cause| to_problem(&cause))?;
        Ok(Self::new(opened, to_problem))
    }

    /// Makes a reader for use inside another, which adds the file's name to its errors.
    pub(super) fn unnamed(opened: Opened) -> Self {
        Self::new(opened, Box::new(|cause| Problem::in_file("", cause)))
    }

    fn new((header, blocks): Opened, to_problem: ToProblem) -> Self {
        let block = vec![Vec::new(); header.channels];
        Self { header, blocks, block, buffered: 0..0, position: 0, to_problem }
    }

    /// Returns the name of the file's format, such as "Ogg Vorbis", or "memory" if there is no
    /// file.
    pub fn format(&self) -> &'static str {
        self.header.format
    }

    /// Returns the sample rate, in frames a second.
    pub fn rate(&self) -> f64 {
        self.header.rate
    }

    /// Returns the number of channels, which is at least one.
    pub fn channels(&self) -> usize {
        self.header.channels
    }

    /// Returns the exact length in frames, which is at least one. Reading fails if the file turns
    /// out to hold fewer.
    pub fn frames(&self) -> usize {
        self.header.frames
    }

    /// Returns the loop stored in the sample: the frames that repeat while a key is held.
    pub fn sustain_loop(&self) -> Option<Range<usize>> {
        self.header.sustain_loop.clone()
    }

    /// Returns the direction in which the [loop](Self::sustain_loop) is meant to be played.
    pub fn loop_direction(&self) -> LoopDirection {
        self.header.loop_direction
    }

    /// Returns the faults in the file that do not stop its audio from being read. Examples are an
    /// MP3 that ends inside a frame, and a stored loop that does not fit.
    pub fn warnings(&self) -> &[String] {
        &self.header.warnings
    }

    /// Returns the pitch stored in the sample.
    pub fn root_key(&self) -> Option<RootKey> {
        self.header.root_key
    }

    /// Moves to a frame, or to the end. Nothing is decoded until the next [`read`](Self::read).
    pub fn seek(&mut self, frame: usize) -> Result<(), Problem> {
        let frames = self.frames();
        if frame > frames {
            return Err((self.to_problem)(&format!("frame {frame} is past its {frames} frames")));
        }
        self.position = frame;
        Ok(())
    }

    /// Appends `frames` frames to `channels`, or as many as are left, and returns the number
    /// appended. Every value is finite.
    ///
    /// If `channels` has fewer lists than the sample has channels, only the first channels are
    /// read.
    pub fn read(&mut self, frames: usize, channels: &mut [Vec<f32>]) -> Result<usize, Problem> {
        let count = frames.min(self.frames() - self.position);
        let end = self.position + count;
        while self.position < end {
            if !self.buffered.contains(&self.position) {
                catch_panic(|| self.decode_block()).map_err(|cause| (self.to_problem)(&cause))?;
            }
            let stop = end.min(self.buffered.end);
            let wanted = self.position - self.buffered.start..stop - self.buffered.start;
            for (to, from) in channels.iter_mut().zip(&self.block) {
                to.extend_from_slice(&from[wanted.clone()]);
            }
            self.position = stop;
        }
        Ok(count)
    }

    /// Decodes the whole sample, from its start.
    pub fn load(mut self) -> Result<Sample, Problem> {
        // The lists grow as frames are decoded, because the length in the header may be false.
        let mut channels = vec![Vec::new(); self.channels()];
        self.position = 0;
        self.read(usize::MAX, &mut channels)?;
        channels.iter_mut().for_each(Vec::shrink_to_fit);
        let Header { rate, sustain_loop, root_key, .. } = self.header;
        Ok(Sample { rate, channels, sustain_loop, root_key })
    }

    /// Decodes the whole sample as audio for a recording. A rate that is not whole is rounded.
    pub fn load_audio(mut self) -> Result<Audio, Problem> {
        Audio::check_size(self.rate(), self.channels(), self.frames())
            .map_err(|it| (self.to_problem)(&it))?;
        let mut channels = vec![Vec::new(); self.channels()];
        self.position = 0;
        self.read(usize::MAX, &mut channels)?;
        Audio::new(self.rate().round() as u32, channels).map_err(|it| (self.to_problem)(&it))
    }

    fn decode_block(&mut self) -> super::Result<()> {
        self.buffered = 0..0;
        self.block.iter_mut().for_each(Vec::clear);
        let start = self.blocks.decode(self.position, &mut self.block)?;
        let buffered = start..start + self.block.iter().map(Vec::len).min().unwrap_or(0);
        if !buffered.contains(&self.position) {
            let (at, frames) = (self.position, self.frames());
            return Err(format!("cut short or damaged: frame {at} of {frames} is missing").into());
        }
        for channel in &self.block {
            // Unlike a search, a test of every value vectorises.
            let is_finite = channel.iter().fold(true, |all, value| all & value.is_finite());
            if !is_finite && let Some(offset) = channel.iter().position(|value| !value.is_finite())
            {
                return Err(format!("frame {} is not a finite number", start + offset).into());
            }
        }
        self.buffered = buffered;
        Ok(())
    }
}

impl fmt::Debug for SampleReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SampleReader").field(&self.header).field(&self.position).finish()
    }
}

/// Turns a panic in a codec library into an error, so that one bad sample cannot crash the game.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> super::Result<T>) -> super::Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err("cannot be decoded (damaged)".into()))
}
