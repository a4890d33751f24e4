use std::ops::Range;

use super::{
    FlushToZero, Playhead, Resampler, StereoBlock, Upsampler, Wave,
    half_band::HalfBand,
    kernel::POINT,
    upsampler::{FRAME, POINTS_A_FRAME, points_in},
    wave::RINGING,
};

/// The silent points on each side of a chunk's own: more than the six that a frame reads.
const PADDING: usize = 8;
/// How far apart chunks begin, as a position.
const SPAN: i64 = Chunk::FRAMES as i64 * FRAME;

/// A stretch of the points that a whole sample's [`Wave`] would hold, with a scale of its own.
///
/// Chunks do not overlap. Interpolating and filtering are linear, so a frame that reads across an
/// edge is the sum of what each side gives with the other silent, and there is no seam at any pitch.
pub(crate) struct Chunk(Wave);

impl Chunk {
    pub const FRAMES: usize = 8192;
    /// The most that a playhead needs at once, counting the one that it is in.
    pub const MOST_NEEDED: usize = 4;

    /// How many chunks a sample of `frames` has, if it does not loop.
    pub fn count(frames: usize) -> usize {
        (frames + 2 * RINGING).div_ceil(Self::FRAMES)
    }

    /// The frames that a chunk is made from. Those outside the sample are silent.
    pub fn input(number: usize, upsampler: &Upsampler) -> Range<i64> {
        let start = number as i64 * Self::FRAMES as i64 - RINGING as i64;
        let reach = upsampler.reach() as i64;
        start - reach..start + Self::FRAMES as i64 + reach
    }

    /// Prepares the [`input`](Self::input) of one channel or two. `length` is the sample's, unless
    /// it loops.
    pub fn new(
        number: usize,
        input: &[Vec<f32>],
        length: Option<usize>,
        upsampler: &Upsampler,
    ) -> Self {
        // Any thread may make it, and each must get the same bits.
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

    /// Its greatest level.
    pub fn peak(&self) -> f32 {
        self.0.scale() * f32::from(i16::MAX)
    }
}

/// A playhead in a streamed sample counts from the start of the chunk that it is in.
impl Playhead {
    /// How many chunks its next `frames` read, counting the one that it is in.
    pub fn chunks_read(&self, frames: usize) -> usize {
        let frames = frames + if self.filtered { 2 * HalfBand::MAX_WEIGHTS } else { 0 };
        let last = self.position + frames as i64 * self.step + PADDING as i64 * POINT;
        (last.max(0) / SPAN) as usize + 1
    }

    /// Whether, in chunk `number`, it is past the end of a sample of `frames`.
    pub fn has_passed(&self, number: usize, frames: usize) -> bool {
        let frames_left = (frames + 2 * RINGING) as i64 - number as i64 * Chunk::FRAMES as i64;
        self.position.div_euclid(FRAME) >= frames_left
    }

    /// Moves on, and counts the chunks that it has left behind.
    pub fn advance_in_chunks(&mut self, frames: usize) -> usize {
        self.position += frames as i64 * self.step;
        let passed = self.position.max(0) / SPAN;
        self.position -= passed * SPAN;
        passed as usize
    }

    /// The frames of its sample that it passes for each frame of output.
    pub fn speed(&self) -> f64 {
        self.step as f64 / FRAME as f64
    }
}

impl Resampler {
    /// A playhead on the first frame of a streamed sample. It moves no faster than lets `horizon`
    /// frames fit in [`Chunk::MOST_NEEDED`], which at 48 kHz is six octaves up.
    pub fn chunk_playhead(&self, first: &Chunk, pitch: f64, horizon: usize) -> Playhead {
        let room = (Chunk::MOST_NEEDED - 1) * Chunk::FRAMES - PADDING;
        let fastest = room as f64 / (horizon + 2 * HalfBand::MAX_WEIGHTS) as f64;
        self.playhead(&first.0, pitch.min(fastest * POINTS_A_FRAME * self.rate / first.0.rate))
    }

    /// Like [`play`](Self::play), for the share of the chunk that is `ahead` of the playhead's own.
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
