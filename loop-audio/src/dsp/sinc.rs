//! The high-quality resampler: a long windowed sinc, applied directly to a sample's original
//! floats.
//!
//! The filter has to run at the lower of two rates, the sample's and the output's. Its taps are then
//! one frame apart at that rate, and lie side by side in a table, which suits vectors:
//!
//! - When a sample is slowed down, each output frame gathers from a run of the sample's frames.
//! - When it is sped up, each of the sample's frames scatters into a run of output frames.

use std::{ops::Range, sync::LazyLock};

use super::{BLOCK, InstructionSet, Kernel, Row, Task, kernel::MAX_LANES, low_pass::LowPass};

const ATTENUATION_DB: f64 = 140.0;
/// The width of the transition band, as a fraction of the rate. At 44.1 kHz it spans 20 to
/// 24.1 kHz.
const TRANSITION_WIDTH: f64 = 0.093;
/// The number of frames that the filter reaches on each side.
const REACH: usize = 50;
const TAPS: usize = 2 * REACH + 1;
/// The filter is stored as a piecewise cubic, with this many pieces for each frame of its length.
const PIECES: usize = 32;
/// Above this speed some of the sample's frames are skipped, to bound the cost.
const MAX_FILTERED_STEP: f64 = 32.0;
/// The greatest playback speed. It keeps positions far from overflow.
const MAX_STEP: f64 = 32_768.0;

/// The cubics of every tap within one piece: their constants, then their linear terms, and so on.
/// There are zeros on both sides of the taps, so that any vector which overlaps them can be loaded.
#[repr(C, align(64))]
struct Piece([[f32; (TAPS + 2 * MAX_LANES).next_multiple_of(MAX_LANES)]; 4]);

static FILTER: LazyLock<Box<[Piece]>> = LazyLock::new(|| {
    // These places within a piece are the Chebyshev nodes, at which a cubic fits best.
    let [inner, outer] =
        [3.0, 1.0].map(|eighths| 0.5 * (eighths * std::f64::consts::FRAC_PI_8).cos());
    let filter = LowPass::attenuating(ATTENUATION_DB, 0.5, TRANSITION_WIDTH);
    let cubic = |centre: f64| {
        let at = |x: f64| filter.at(centre - x / PIECES as f64);
        let even = [inner, outer].map(|x| (at(x) + at(-x)) / 2.0);
        let odd = [inner, outer].map(|x| (at(x) - at(-x)) / (2.0 * x));
        let [c, d] = [even, odd].map(|it| (it[1] - it[0]) / (outer * outer - inner * inner));
        [even[0] - c * inner * inner, odd[0] - d * inner * inner, c, d]
    };
    let piece = |index: usize| {
        let mut terms = [[0.0; _]; 4];
        for tap in 0..TAPS {
            let centre = tap as f64 - REACH as f64 - (index as f64 + 0.5) / PIECES as f64;
            if centre.abs() < filter.reach() as f64 {
                terms
                    .iter_mut()
                    .zip(cubic(centre))
                    .for_each(|(it, term)| it[MAX_LANES + tap] = term as f32);
            }
        }
        Piece(terms)
    };
    (0..PIECES).map(piece).collect()
});

/// The filter, centred on one place.
struct CentredFilter<'a, K: Kernel> {
    kernel: K,
    piece: &'a Piece,
    x: K::Floats,
    /// The frame that the first tap falls on.
    first: i64,
}

impl<'a, K: Kernel> CentredFilter<'a, K> {
    #[inline(always)]
    fn around(kernel: K, filter: &'a [Piece], place: f64) -> Self {
        // The offset makes the place positive, so that a cast rounds it down.
        const OFFSET: i64 = 2 * TAPS as i64;
        let scaled = (place + OFFSET as f64) * PIECES as f64;
        let (pieces, x) = (scaled as i64, (scaled - scaled as i64 as f64) as f32 - 0.5);
        let first = pieces / PIECES as i64 - OFFSET - REACH as i64;
        Self { kernel, piece: &filter[pieces as usize % PIECES], x: kernel.splat(x), first }
    }

    /// Returns a vector of taps, from `tap` on.
    #[inline(always)]
    fn from(&self, tap: i64) -> K::Floats {
        let (kernel, x) = (self.kernel, self.x);
        let term =
            |power: usize| kernel.load(&self.piece.0[power][(MAX_LANES as i64 + tap) as usize..]);
        kernel.fma(kernel.fma(kernel.fma(term(3), x, term(2)), x, term(1)), x, term(0))
    }
}

/// Reads any frames at any speed.
#[derive(Clone, Copy)]
pub(crate) struct Sinc(&'static [Piece]);

impl Sinc {
    /// Returns the resampler. The first call in a process builds the filter, and so allocates.
    pub fn new() -> Self {
        Self(&FILTER)
    }

    /// Returns how many of the source's frames a read needs on each side of a position.
    pub fn reach(step: f64) -> f64 {
        REACH as f64 * step.max(1.0)
    }

    /// Overwrites `out` with the frames at `position`, `position + step` and so on. `frame` returns
    /// the source's frame of any number.
    #[inline(always)]
    pub fn read(
        self,
        kernel: impl Kernel,
        frame: impl Fn(i64) -> f32,
        (position, step): (f64, f64),
        out: &mut Row,
    ) {
        if step <= 1.0 {
            self.gather(kernel, frame, position, step, out);
        } else {
            self.scatter(kernel, frame, position, step, out);
        }
    }

    #[inline(always)]
    fn gather<K: Kernel>(
        &self,
        kernel: K,
        frame: impl Fn(i64) -> f32,
        position: f64,
        step: f64,
        out: &mut Row,
    ) {
        let (mut near, first) = ([0.0; BLOCK + TAPS + MAX_LANES], position as i64 - REACH as i64);
        near.iter_mut().zip(first..).for_each(|(value, at)| *value = frame(at));
        let start = position - first as f64;
        for (index, out) in out.iter_mut().enumerate() {
            let taps = CentredFilter::around(kernel, self.0, start + index as f64 * step);
            let (near, mut sums) = (&near[taps.first as usize..], kernel.splat(0.0));
            for tap in (0..TAPS).step_by(K::LANES) {
                sums = kernel.fma(taps.from(tap as i64), kernel.load(&near[tap..]), sums);
            }
            let mut lanes = [0.0; MAX_LANES];
            kernel.store(sums, &mut lanes);
            *out = lanes[..K::LANES].iter().sum();
        }
    }

    #[inline(always)]
    fn scatter<K: Kernel>(
        &self,
        kernel: K,
        frame: impl Fn(i64) -> f32,
        position: f64,
        step: f64,
        out: &mut Row,
    ) {
        let stride = (step / MAX_FILTERED_STEP).ceil();
        let [first, last] = [-(REACH as f64), (BLOCK + REACH) as f64]
            .map(|frames| ((position + frames * step) / stride) as i64);
        let (per_frame, gain) = (step.recip(), (stride / step) as f32);
        // Each vector of output frames has its own sum, so that they stay in registers.
        let mut sums = [kernel.splat(0.0); BLOCK];
        for at in (first.max(0)..=last).map(|it| it * stride as i64) {
            let taps = CentredFilter::around(kernel, self.0, (at as f64 - position) * per_frame);
            let value = kernel.splat(gain * frame(at));
            for (index, sum) in sums[..BLOCK / K::LANES].iter_mut().enumerate() {
                let tap = (index * K::LANES) as i64 - taps.first;
                if (1 - K::LANES as i64..TAPS as i64).contains(&tap) {
                    *sum = kernel.fma(taps.from(tap), value, *sum);
                }
            }
        }
        for (sum, first) in sums.into_iter().zip((0..BLOCK).step_by(K::LANES)) {
            kernel.store(sum, &mut out[first..]);
        }
    }
}

/// One call of [`Sinc::read`], for a caller that has no kernel at hand.
pub(crate) struct SincRead<'a, F> {
    pub sinc: Sinc,
    pub frame: F,
    pub at: (f64, f64),
    pub out: &'a mut Row,
}

impl<F: Fn(i64) -> f32> Task for SincRead<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run(self, kernel: impl Kernel) {
        self.sinc.read(kernel, self.frame, self.at, self.out);
    }
}

/// Returns a whole channel, read `step` times as fast.
pub(crate) fn resample(channel: &[f32], step: f64) -> Vec<f32> {
    let (sinc, instruction_set) = (Sinc::new(), InstructionSet::best());
    let frames = ((channel.len() as f64 / step).round() as usize).max(1);
    let mut rows = vec![[0.0; BLOCK]; frames.div_ceil(BLOCK)];
    for (index, out) in rows.iter_mut().enumerate() {
        let frame = |at: i64| channel.get(at as usize).copied().unwrap_or(0.0);
        instruction_set.run(SincRead {
            sinc,
            frame,
            at: ((index * BLOCK) as f64 * step, step),
            out,
        });
    }
    let mut resampled = rows.into_flattened();
    resampled.truncate(frames);
    resampled
}

/// A sample's original frames, with no band limiting or quantising.
pub(crate) struct ExactWave {
    /// One or two channels. If the sample loops, they end where the loop ends.
    channels: Vec<Vec<f32>>,
    repeat: Option<Range<usize>>,
    rate: f64,
    peak: f32,
    sinc: Sinc,
}

impl ExactWave {
    pub fn new(channels: Vec<Vec<f32>>, repeat: Option<Range<usize>>, rate: f64) -> Self {
        let peak = channels.iter().flatten().fold(0.0, |peak, frame| frame.abs().max(peak));
        Self { channels, repeat, rate, peak, sinc: Sinc::new() }
    }

    /// Returns the frames of the sample for each output frame, at `pitch` times its own frequency.
    pub fn step(&self, pitch: f64, rate: f32) -> f64 {
        (pitch * self.rate / f64::from(rate)).min(MAX_STEP)
    }

    pub fn peak(&self) -> f32 {
        self.peak
    }

    pub fn frames(&self) -> usize {
        self.channels[0].len()
    }

    pub fn is_stereo(&self) -> bool {
        self.channels.len() > 1
    }

    pub fn loops(&self) -> bool {
        self.repeat.is_some()
    }

    /// Returns whether the sample and the filter's ringing have both ended at `position`, which
    /// counts frames of the sample.
    pub fn has_finished(&self, position: f64, step: f64) -> bool {
        !self.loops() && position >= self.frames() as f64 + Sinc::reach(step)
    }

    /// Overwrites one row for each channel with the frames at `position`, `position + step` and so
    /// on.
    #[inline(always)]
    pub fn read(&self, kernel: impl Kernel, position: f64, step: f64, rows: &mut [Row]) {
        for (channel, row) in self.channels.iter().zip(rows) {
            self.sinc.read(kernel, |at| self.frame(channel, at), (position, step), row);
        }
    }

    /// Returns a frame of a channel, in playing order.
    #[inline(always)]
    fn frame(&self, channel: &[f32], at: i64) -> f32 {
        let stored = usize::try_from(at).map(|at| self.stored_frame(at));
        stored.ok().and_then(|at| channel.get(at)).copied().unwrap_or(0.0)
    }

    #[inline(always)]
    fn stored_frame(&self, frame: usize) -> usize {
        match &self.repeat {
            Some(repeat) if frame >= repeat.end => {
                repeat.start + (frame - repeat.end) % repeat.len()
            }
            _ => frame,
        }
    }

    /// Returns the place in the sample as it was recorded, for a position in any pass of its loop.
    pub fn leave_loop(&self, position: f64) -> f64 {
        self.stored_frame(position as usize) as f64 + position.fract()
    }

    /// Wraps a position back by whole loops, but never so far that the filter would reach the
    /// frames before the loop.
    pub fn wrapped(&self, position: f64) -> f64 {
        let Some(repeat) = &self.repeat else { return position };
        let clear = repeat.start as f64 + REACH as f64 * MAX_FILTERED_STEP;
        if position > clear { clear + (position - clear) % repeat.len() as f64 } else { position }
    }
}
