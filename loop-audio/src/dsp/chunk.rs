use std::ops::Range;

use super::{
    FlushToZero, Playhead, Resampler, StereoBlock, Upsampler, Wave,
    half_band::HalfBand,
    kernel::POINT,
    upsampler::{FRAME, POINTS_A_FRAME, points_in},
    wave::RINGING,
};

/// The number of silent points that pad each end of a chunk. It exceeds the six points that the
/// interpolator reads for one frame.
const PADDING: usize = 8;
/// The distance between the starts of two neighbouring chunks, in the units of a position.
const SPAN: i64 = Chunk::FRAMES as i64 * FRAME;

/// One piece of a streamed sample. It holds a run of the points that the whole sample's [`Wave`]
/// would hold, quantised with its own scale.
///
/// Chunks do not overlap. Interpolation and filtering are linear, so a frame that reads across a
/// boundary is the sum of both chunks' outputs, each computed as if the other were silent. The join
/// is therefore seamless at any pitch.
pub(crate) struct Chunk(Wave);

impl Chunk {
    pub const FRAMES: usize = 8192;
    /// The most chunks that a playhead needs at once, including its current chunk.
    pub const MAX_NEEDED: usize = 4;

    /// Returns the number of chunks in a sample that is `frames` long and does not loop.
    pub fn count(frames: usize) -> usize {
        (frames + 2 * RINGING).div_ceil(Self::FRAMES)
    }

    /// Returns the range of sample frames that chunk `number` is made from. Frames outside the
    /// sample count as silence.
    pub fn input(number: usize, upsampler: &Upsampler) -> Range<i64> {
        let start = number as i64 * Self::FRAMES as i64 - RINGING as i64;
        let reach = upsampler.reach() as i64;
        start - reach..start + Self::FRAMES as i64 + reach
    }

    /// Makes a chunk from one or two channels of its [`input`](Self::input) frames. `length` is the
    /// sample's length in frames, or `None` if the sample loops.
    pub fn new(
        number: usize,
        input: &[Vec<f32>],
        length: Option<usize>,
        upsampler: &Upsampler,
    ) -> Self {
        // Any thread may make a chunk, and every thread must compute exactly the same bits.
        let _flush_to_zero = FlushToZero::new();
        let frames = length.map_or(Self::FRAMES, |length| {
            (length + 2 * RINGING - number * Self::FRAMES).min(Self::FRAMES)
        });
        let upsample = |channel: &Vec<f32>| {
            let points = upsampler.run(channel, upsampler.reach() + frames);
            [&[0.0; PADDING], &points[points_in(upsampler.reach())..], &[0.0; PADDING]].concat()
        };
        let (left, right) = (upsample(&input[0]), input.get(1).map(upsample));
        Self(Wave::from_points(&left, right.as_deref(), frames + PADDING, None, upsampler))
    }

    pub fn is_stereo(&self) -> bool {
        self.0.is_stereo()
    }

    /// Returns the chunk's peak level.
    pub fn peak(&self) -> f32 {
        self.0.scale() * f32::from(i16::MAX)
    }
}

/// In a streamed sample, a playhead's position is relative to the start of its current chunk.
impl Playhead {
    /// Returns how many chunks the next `frames` frames read from, including the current chunk.
    pub fn chunks_read(&self, frames: usize) -> usize {
        let frames = frames + if self.filtered { 2 * HalfBand::MAX_WEIGHTS } else { 0 };
        let last = self.position + frames as i64 * self.step + PADDING as i64 * POINT;
        (last.max(0) / SPAN) as usize + 1
    }

    /// Returns whether a playhead in chunk `number` is past the end of a sample that is `frames`
    /// long.
    pub fn has_passed(&self, number: usize, frames: usize) -> bool {
        let frames_left = (frames + 2 * RINGING) as i64 - number as i64 * Chunk::FRAMES as i64;
        self.position.div_euclid(FRAME) >= frames_left
    }

    /// Advances by `frames` output frames, and returns how many chunk boundaries were crossed.
    pub fn advance_in_chunks(&mut self, frames: usize) -> usize {
        self.position += frames as i64 * self.step;
        let passed = self.position.max(0) / SPAN;
        self.position -= passed * SPAN;
        passed as usize
    }

    /// Returns the playback speed, in frames of the sample for each frame of output.
    pub fn speed(&self) -> f64 {
        self.step as f64 / FRAME as f64
    }
}

impl Resampler {
    /// Returns a playhead on the first frame of a streamed sample. Its speed is capped so that
    /// `horizon` output frames read at most [`Chunk::MAX_NEEDED`] chunks. At 48 kHz the cap is six
    /// octaves up.
    pub fn chunk_playhead(&self, first: &Chunk, pitch: f64, horizon: usize) -> Playhead {
        let room = (Chunk::MAX_NEEDED - 1) * Chunk::FRAMES - PADDING;
        let fastest = room as f64 / (horizon + 2 * HalfBand::MAX_WEIGHTS) as f64;
        self.playhead(&first.0, pitch.min(fastest * POINTS_A_FRAME * self.rate / first.0.rate))
    }

    /// Adds one chunk's contribution to `out`, as [`play`](Self::play) does for a whole wave.
    /// `ahead` is the number of chunks by which this chunk follows the playhead's current chunk.
    pub fn play_chunk(
        &mut self,
        (ahead, Chunk(wave)): (usize, &Chunk),
        mut playhead: Playhead,
        gains: Range<[f32; 2]>,
        frames: Range<usize>,
        out: &mut StereoBlock,
    ) {
        playhead.position += PADDING as i64 * POINT - ahead as i64 * SPAN;
        let scaled = |gains: [f32; 2]| gains.map(|gain| gain * wave.scale());
        self.play(wave, &playhead, scaled(gains.start)..scaled(gains.end), frames, out);
    }
}
