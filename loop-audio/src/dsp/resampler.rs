use std::ops::Range;

use super::{
    BLOCK, Row, StereoBlock, Wave,
    half_band::HalfBand,
    kernel::{self, GROUP, Group, InstructionSet, Kernel, MAX_STEP, POINT, Task, polynomial},
    upsampler::FRAME,
};

/// A playback position in a wave, and its speed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    /// The earliest position that the next frame reads. It is negative before the wave begins.
    pub(super) position: i64,
    pub(super) step: i64,
    /// True if the pitch is high enough to alias without the half-band filter.
    pub(super) filtered: bool,
}

impl Playhead {
    /// Advances by `frames` output frames in a wave that is wholly in memory, wrapping at its loop.
    #[inline(always)]
    pub fn advance_in_wave(&mut self, wave: &Wave, frames: usize) {
        self.position = wave.wrap(self.position + self.step * frames as i64);
    }

    /// Moves on by a number of the sample's own frames.
    pub fn skip(&mut self, frames: usize) {
        self.position += frames as i64 * FRAME;
    }

    /// Converts a position in the repeated loop to the matching position in the original sample.
    pub fn leave_loop(&mut self, wave: &Wave) {
        let Some(repeat) = &wave.repeat else { return };
        let start = Wave::START + repeat.start as i64 * FRAME;
        if self.position > start {
            self.position = start + (self.position - start) % (repeat.len() as i64 * FRAME);
        }
    }

    /// Prefetches the next block's points. This covers all of them at pitches of up to four
    /// semitones above the root.
    #[inline(always)]
    pub fn prefetch(&self, wave: &Wave) {
        const POINTS: usize = BLOCK * 5 / 2;
        let first = (self.position >> 32).max(0) as usize;
        kernel::prefetch(wave.left.as_ptr().wrapping_add(first), POINTS);
    }

    pub fn has_finished(&self, wave: &Wave) -> bool {
        self.position >= wave.end
    }

    /// Returns the peak level of the rest of the wave, before `Wave::scale` is applied.
    pub fn peak_ahead(&self, wave: &Wave) -> f32 {
        wave.peak_from(self.position)
    }
}

/// Plays waves at any pitch into a block. It holds no state between calls, so all voices share one
/// resampler.
pub(crate) struct Resampler {
    pub(super) rate: f64,
    /// The step at which one point is read in a second.
    unit_step: f64,
    instruction_set: InstructionSet,
    half_band: HalfBand,
    scratch: Scratch,
}

#[repr(C, align(64))]
struct Scratch {
    frames: Row,
    halfway: [Group; (BLOCK + 2 * HalfBand::MAX_WEIGHTS) / GROUP],
}

impl Resampler {
    pub fn new(rate: u32) -> Self {
        Self {
            rate: rate.into(),
            unit_step: POINT as f64 / f64::from(rate),
            instruction_set: InstructionSet::best(),
            half_band: HalfBand::new(rate.into()),
            scratch: Scratch { frames: [[0.0; _]; _], halfway: [[0.0; _]; _] },
        }
    }

    /// Returns a playhead on the first frame of `wave`, to play it at `pitch` times its frequency.
    pub fn playhead(&self, wave: &Wave, pitch: f64) -> Playhead {
        let step = ((pitch * wave.rate / self.rate * POINT as f64) as i64).clamp(1, MAX_STEP);
        let filtered = wave.top * pitch > self.half_band.aliases_from;
        let behind = if filtered { look_behind(&self.half_band, step) } else { 0 };
        Playhead { position: Wave::START - behind, step, filtered }
    }

    /// Gives a playhead the speed of `model`, without moving it in the sound.
    pub fn retune(&self, playhead: &mut Playhead, mut model: Playhead) {
        let behind =
            |it: &Playhead| if it.filtered { look_behind(&self.half_band, it.step) } else { 0 };
        let place = playhead.position + behind(playhead);
        // The filter reads behind the playhead, and a stream's previous chunk is no longer
        // available. So the filter turns on only once there are enough points behind.
        model.filtered &= playhead.filtered || place >= behind(&model);
        *playhead = Playhead { position: place - behind(&model), ..model };
    }

    /// Works like [`retune`](Self::retune), but is quick enough to call in every block.
    #[inline(always)]
    pub fn bend(&self, playhead: &mut Playhead, wave: &Wave, pitch: f64) {
        if playhead.filtered || wave.top * pitch > self.half_band.aliases_from {
            return self.retune(playhead, self.playhead(wave, pitch));
        }
        playhead.step = ((pitch * (wave.rate * self.unit_step)) as i64).clamp(1, MAX_STEP);
    }

    /// Turns a playhead's filter off, without moving the playhead in the sound.
    pub fn unfilter(&self, playhead: &mut Playhead) {
        self.retune(playhead, Playhead { filtered: false, ..*playhead });
    }

    /// Adds the next frames of `wave` to `frames` of `out`. The left and right gains move in a
    /// straight line from `gains.start` on the first frame to `gains.end` just after the last.
    #[inline(always)]
    pub fn play(
        &mut self,
        wave: &Wave,
        playhead: &Playhead,
        gains: Range<[f32; 2]>,
        frames: Range<usize>,
        out: &mut StereoBlock,
    ) {
        let Self { instruction_set, half_band, scratch, .. } = self;
        let whole_block = frames.len() == BLOCK;
        let play = &mut Play { half_band, scratch, wave, playhead, gains, frames, out };
        if whole_block && !playhead.filtered {
            instruction_set.run(WholeBlock(play));
        } else {
            instruction_set.run(play);
        }
    }

    /// Overwrites one row for each of the wave's channels with its next block, at unit gain.
    #[inline(always)]
    pub fn fill(&mut self, wave: &Wave, playhead: &Playhead, rows: &mut [Row]) {
        let Self { instruction_set, half_band, scratch, .. } = self;
        for (channel, row) in rows.iter_mut().enumerate() {
            let points = wave.right.as_ref().filter(|_| channel == 1).unwrap_or(&wave.left);
            let halfway = &mut scratch.halfway;
            if playhead.filtered {
                instruction_set.run(&mut Fill::<true> {
                    half_band,
                    halfway,
                    wave,
                    points,
                    playhead,
                    row,
                });
            } else {
                instruction_set.run(&mut Fill::<false> {
                    half_band,
                    halfway,
                    wave,
                    points,
                    playhead,
                    row,
                });
            }
        }
    }

    /// Adds `frames` of one row, or of two for a stereo sound, to `out`. The gains are as for
    /// [`play`](Self::play).
    #[inline(always)]
    pub fn mix(
        &self,
        rows: &[Row],
        gains: Range<[f32; 2]>,
        frames: Range<usize>,
        out: &mut StereoBlock,
    ) {
        self.instruction_set.run(&mut Mix { rows, gains, frames, out });
    }
}

/// Returns how far before a frame's position the half-band filter starts to read.
fn look_behind(half_band: &HalfBand, step: i64) -> i64 {
    half_band.weights.len() as i64 * step - step / 2
}

/// The arguments of [`Resampler::play`], as a [`Task`]. It is passed by reference, because a copy
/// would stall the processor until the previous voice had finished.
struct Play<'a> {
    half_band: &'a HalfBand,
    scratch: &'a mut Scratch,
    wave: &'a Wave,
    playhead: &'a Playhead,
    gains: Range<[f32; 2]>,
    frames: Range<usize>,
    out: &'a mut StereoBlock,
}

impl Task for &mut Play<'_> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let (frames, filtered) = (self.frames.clone(), self.playhead.filtered);
        self.resample_and_mix(kernel, frames, filtered);
    }
}

/// The usual case of a whole, unfiltered block. It is compiled separately so that its loops unroll.
struct WholeBlock<'a, 'b>(&'a mut Play<'b>);

impl Task for WholeBlock<'_, '_> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        self.0.resample_and_mix(kernel, 0..BLOCK, false);
    }
}

impl Play<'_> {
    #[inline(always)]
    fn resample_and_mix(&mut self, kernel: impl Kernel, frames: Range<usize>, filtered: bool) {
        let (Range { start, end }, groups) = (self.gains.clone(), frames.len().div_ceil(GROUP));
        let Scratch { frames: row, halfway } = self.scratch;
        let filter = filtered.then_some(self.half_band);
        let (wave, playhead) = (self.wave, self.playhead);
        resample(kernel, (wave, &wave.left), playhead, filter, halfway, row, groups);
        mix(kernel, row.as_flattened(), start[0]..end[0], &mut self.out.left[frames.clone()]);
        if let Some(right) = &wave.right {
            resample(kernel, (wave, right), playhead, filter, halfway, row, groups);
        }
        mix(kernel, row.as_flattened(), start[1]..end[1], &mut self.out.right[frames]);
    }
}

/// One channel of [`Resampler::fill`], as a [`Task`]. The usual case, with no half-band filter, is
/// compiled separately so that its loop unrolls.
struct Fill<'a, const FILTERED: bool> {
    half_band: &'a HalfBand,
    halfway: &'a mut [Group],
    wave: &'a Wave,
    points: &'a [i16],
    playhead: &'a Playhead,
    row: &'a mut Row,
}

impl<const FILTERED: bool> Task for &mut Fill<'_, FILTERED> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let (channel, filter) = ((self.wave, self.points), FILTERED.then_some(self.half_band));
        resample(kernel, channel, self.playhead, filter, self.halfway, self.row, BLOCK / GROUP);
    }
}

/// The arguments of [`Resampler::mix`], as a [`Task`].
struct Mix<'a> {
    rows: &'a [Row],
    gains: Range<[f32; 2]>,
    frames: Range<usize>,
    out: &'a mut StereoBlock,
}

impl Task for &mut Mix<'_> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        // A whole block has its own branch, so that its loops unroll.
        if self.frames == (0..BLOCK) {
            self.mix(kernel, 0..BLOCK);
        } else {
            self.mix(kernel, self.frames.clone());
        }
    }
}

impl Mix<'_> {
    #[inline(always)]
    fn mix(&mut self, kernel: impl Kernel, frames: Range<usize>) {
        let (Some(left), Some(right)) = (self.rows.first(), self.rows.last()) else { return };
        let (left, right) =
            (&left.as_flattened()[frames.clone()], &right.as_flattened()[frames.clone()]);
        let Range { start, end } = self.gains;
        mix(kernel, left, start[0]..end[0], &mut self.out.left[frames.clone()]);
        mix(kernel, right, start[1]..end[1], &mut self.out.right[frames]);
    }
}

/// Resamples one of a wave's channels into the first `groups` of `row`, through the half-band
/// filter if one is given.
#[inline(always)]
fn resample(
    kernel: impl Kernel,
    (wave, points): (&Wave, &[i16]),
    &Playhead { position, step, .. }: &Playhead,
    filter: Option<&HalfBand>,
    halfway: &mut [Group],
    row: &mut Row,
    groups: usize,
) {
    let frames = &mut row[..groups];
    let Some(half_band) = filter else { return read(kernel, wave, points, position, step, frames) };
    let weights = &half_band.weights;
    let needed = groups + (2 * weights.len()).div_ceil(GROUP);
    read(kernel, wave, points, position, step, &mut halfway[..needed]);
    read(kernel, wave, points, position + look_behind(half_band, step), step, frames);
    decimate(kernel, weights, row, halfway);
}

/// Interpolates `points`, following the wave's loop and giving silence outside it.
#[inline(always)]
fn read(
    kernel: impl Kernel,
    wave: &Wave,
    points: &[i16],
    mut position: i64,
    step: i64,
    mut out: &mut [Group],
) {
    while !out.is_empty() {
        position = wave.wrap(position);
        let done = match kernel.interpolate(points, position, step, out) {
            0 => {
                read_frame_by_frame(wave, points, position, step, &mut out[0]);
                1
            }
            groups => groups,
        };
        position += step * (done * GROUP) as i64;
        out = &mut out[done..];
    }
}

/// Interpolates one group with scalar code. This is for a group that reads outside the stored
/// points.
#[cold]
fn read_frame_by_frame(wave: &Wave, points: &[i16], mut position: i64, step: i64, out: &mut Group) {
    for frame in out {
        *frame = polynomial::interpolate(points, wave.wrap(position)).unwrap_or(0.0);
        position += step;
    }
}

/// Applies the half-band filter to the frames, given the points halfway between them. It always
/// filters a whole block, however few frames are needed, so that the sums stay in registers.
#[inline(always)]
fn decimate<K: Kernel>(_: K, weights: &[f32], row: &mut Row, halfway: &[Group]) {
    let (frames, halfway) = (row.as_flattened_mut(), halfway.as_flattened());
    let mut sums: [f32; BLOCK] = std::array::from_fn(|i| 0.5 * frames[i]);
    for (away, &weight) in weights.iter().enumerate() {
        let before = &halfway[weights.len() - 1 - away..][..BLOCK];
        let after = &halfway[weights.len() + away..][..BLOCK];
        for i in 0..BLOCK {
            sums[i] = K::mul_add(weight, before[i] + after[i], sums[i]);
        }
    }
    frames.copy_from_slice(&sums);
}

#[inline(always)]
fn mix<K: Kernel>(_: K, source: &[f32], gains: Range<f32>, out: &mut [f32]) {
    if gains.start == gains.end {
        let frames = out.iter_mut().zip(source);
        return frames.for_each(|(out, &frame)| *out = K::mul_add(gains.start, frame, *out));
    }
    let slope = (gains.end - gains.start) / out.len() as f32;
    for (i, (out, &frame)) in out.iter_mut().zip(source).enumerate() {
        *out = K::mul_add(K::mul_add(slope, i as i32 as f32, gains.start), frame, *out);
    }
}
