use std::ops::Range;

use super::{
    BLOCK, StereoBlock, Wave,
    half_band::HalfBand,
    kernel::{GROUP, Group, InstructionSet, Kernel, POINT, Task, polynomial},
};

/// Keeps the position of a block's last frame far from overflow.
const MAX_STEP: i64 = POINT << 16;

/// A place in a wave, and how fast it moves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Playhead {
    /// The earliest position that the next frame reads. It is negative before the wave begins.
    position: i64,
    step: i64,
    /// Whether it moves fast enough to need the half-band filter.
    filtered: bool,
}

impl Playhead {
    pub fn has_finished(&self, wave: &Wave) -> bool {
        self.position >= wave.end
    }

    /// The greatest level still to come, before `Wave::scale`.
    pub fn peak_ahead(&self, wave: &Wave) -> f32 {
        wave.peak_from(self.position)
    }
}

/// Plays waves at any pitch into a block. It keeps nothing between calls, so voices share one.
pub(crate) struct Resampler {
    rate: f64,
    instruction_set: InstructionSet,
    half_band: HalfBand,
    scratch: Scratch,
}

#[repr(C, align(64))]
struct Scratch {
    frames: [Group; BLOCK / GROUP],
    halfway: [Group; (BLOCK + 2 * HalfBand::MAX_WEIGHTS) / GROUP],
}

impl Resampler {
    pub fn new(rate: u32) -> Self {
        Self {
            rate: rate.into(),
            instruction_set: InstructionSet::best(),
            half_band: HalfBand::new(rate.into()),
            scratch: Scratch { frames: [[0.0; _]; _], halfway: [[0.0; _]; _] },
        }
    }

    /// A playhead on the first frame of `wave`, to play it at `pitch` times its own frequency.
    pub fn playhead(&self, wave: &Wave, pitch: f64) -> Playhead {
        let step = ((pitch * wave.rate / self.rate * POINT as f64) as i64).clamp(1, MAX_STEP);
        let filtered = wave.top * pitch > self.half_band.aliases_from;
        let behind = if filtered { look_behind(&self.half_band, step) } else { 0 };
        Playhead { position: Wave::START - behind, step, filtered }
    }

    /// Adds the next frames of `wave` to `frames` of `out`. The left and right gains move in a
    /// straight line from `gains.start` on the first frame to `gains.end` just after the last.
    #[inline]
    pub fn play(
        &mut self,
        wave: &Wave,
        playhead: &mut Playhead,
        gains: Range<[f32; 2]>,
        frames: Range<usize>,
        out: &mut StereoBlock,
    ) {
        let (start, count) = (*playhead, frames.len() as i64);
        playhead.position = wave.wrap(start.position + start.step * count);
        let instruction_set = self.instruction_set;
        instruction_set.run(Play { resampler: self, wave, playhead: start, gains, frames, out });
    }

    /// Resamples `count` frames of one of the wave's channels into `scratch.frames`.
    #[inline(always)]
    fn resample(
        &mut self,
        kernel: impl Kernel,
        (wave, points): (&Wave, &[i16]),
        Playhead { position, step, filtered }: Playhead,
        count: usize,
    ) {
        let frames = &mut self.scratch.frames[..count.div_ceil(GROUP)];
        if !filtered {
            return read(kernel, wave, points, position, step, frames);
        }
        let weights = &self.half_band.weights;
        let halfway =
            &mut self.scratch.halfway[..frames.len() + (2 * weights.len()).div_ceil(GROUP)];
        read(kernel, wave, points, position, step, halfway);
        read(kernel, wave, points, position + look_behind(&self.half_band, step), step, frames);
        for (index, group) in frames.iter_mut().enumerate() {
            decimate(kernel, weights, &halfway.as_flattened()[index * GROUP..], group);
        }
    }
}

/// How far before a frame the half-band filter starts to read.
fn look_behind(half_band: &HalfBand, step: i64) -> i64 {
    half_band.weights.len() as i64 * step - step / 2
}

/// The arguments of [`Resampler::play`].
struct Play<'a> {
    resampler: &'a mut Resampler,
    wave: &'a Wave,
    playhead: Playhead,
    gains: Range<[f32; 2]>,
    frames: Range<usize>,
    out: &'a mut StereoBlock,
}

impl Task for Play<'_> {
    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        let Self { resampler, wave, playhead, gains, frames, out } = self;
        let channels = [(Some(&wave.left), &mut out.left), (wave.right.as_ref(), &mut out.right)];
        for (side, (points, out)) in channels.into_iter().enumerate() {
            // A mono wave leaves its frames in the scratch block for the right side too.
            if let Some(points) = points {
                resampler.resample(kernel, (wave, points), playhead, frames.len());
            }
            let source = resampler.scratch.frames.as_flattened();
            let gains = gains.start[side]..gains.end[side];
            // The same call twice: with its length known, the usual one is unrolled.
            if frames.len() == BLOCK {
                mix(kernel, source, gains, out);
            } else {
                mix(kernel, source, gains, &mut out[frames.clone()]);
            }
        }
    }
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

/// For a group that reaches outside the stored points.
#[cold]
fn read_frame_by_frame(wave: &Wave, points: &[i16], mut position: i64, step: i64, out: &mut Group) {
    for frame in out {
        *frame = polynomial::interpolate(points, wave.wrap(position)).unwrap_or(0.0);
        position += step;
    }
}

/// Filters a group of frames, given the points halfway between them and the frames around them.
#[inline(always)]
fn decimate<K: Kernel>(_: K, weights: &[f32], halfway: &[f32], frames: &mut Group) {
    let before = halfway[..weights.len() + GROUP - 1].windows(GROUP).rev();
    let after = halfway[weights.len()..].windows(GROUP);
    let mut sums = frames.map(|frame| 0.5 * frame);
    for ((&weight, before), after) in weights.iter().zip(before).zip(after) {
        for i in 0..GROUP {
            sums[i] = K::mul_add(weight, before[i] + after[i], sums[i]);
        }
    }
    *frames = sums;
}

#[inline(always)]
fn mix<K: Kernel>(_: K, source: &[f32], gains: Range<f32>, out: &mut [f32]) {
    let slope = (gains.end - gains.start) / out.len() as f32;
    for (i, (out, &frame)) in out.iter_mut().zip(source).enumerate() {
        *out = K::mul_add(K::mul_add(slope, i as i32 as f32, gains.start), frame, *out);
    }
}
