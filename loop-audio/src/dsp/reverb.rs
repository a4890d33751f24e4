//! The reverb: a feedback delay network of sixteen lines, after two stages of diffusion.
//!
//! ```text
//! in ─► stage ─► stage ─► + ─┬─► out
//!                         ▲  │
//!                         └─ stage
//! ```
//!
//! A stage delays each line by a different time, and then mixes every line into every other. So each
//! stage multiplies the number of echoes by sixteen. No loop is shorter than a block, which lets all
//! the work run across time, a vector of frames at once.

use loop_core::Random;

use super::{
    BLOCK, Kernel, StereoBlock,
    delay_line::{DelayLine, LINES, Lines, scatter},
};

/// The range of the delays in each stage of diffusion, and in the feedback loop.
const DIFFUSION_SECONDS: [(f32, f32); 2] = [(0.0, 0.011), (0.002, 0.034)];
const LOOP_SECONDS: (f32, f32) = (0.023, 0.072);
/// The time in which low frequencies fall by 60 dB.
const DECAY_SECONDS: f32 = 2.3;
/// The further decibels by which 12 kHz falls in a second.
const TREBLE_LOSS_A_SECOND: f32 = 40.0;
/// The decibels that 12 kHz loses in each stage of diffusion.
const TREBLE_LOSS_IN_DIFFUSION: f32 = 2.6;
/// This gain gives the reverb about as much energy in the bass as its input has.
const OUTPUT_GAIN: f32 = 0.45;

pub(super) struct Reverb {
    /// The lines' sum in the last block, which the feedback loop takes in next.
    sum: Lines,
    diffused: Lines,
    diffusion: [Stage; 2],
    feedback: Stage,
}

impl Reverb {
    pub fn new(rate: u32) -> Self {
        let (rate, mut random) = (rate as f32, Random::new(1));
        let loss = |_| [0.0, TREBLE_LOSS_IN_DIFFUSION];
        let diffusion = DIFFUSION_SECONDS.map(|it| Stage::new(it, 0, loss, rate, &mut random));
        let loss = |seconds| [60.0 / DECAY_SECONDS, TREBLE_LOSS_A_SECOND].map(|it| it * seconds);
        let feedback = Stage::new(LOOP_SECONDS, BLOCK, loss, rate, &mut random);
        Self { sum: Lines::SILENT, diffused: Lines::SILENT, diffusion, feedback }
    }

    /// Replaces a block with its reverberation.
    #[inline(always)]
    pub fn process(&mut self, kernel: impl Kernel, block: &mut StereoBlock) {
        let Self { sum, diffused, diffusion, feedback } = self;
        for [left, right] in diffused.0.as_chunks_mut().0 {
            (*left, *right) = (block.left, block.right);
        }
        for stage in diffusion {
            stage.process(kernel, diffused);
        }
        feedback.process(kernel, sum);
        sum.add(diffused);
        // Every line now holds all the echoes, each with a different pattern of signs.
        for (out, line) in [(&mut block.left, &sum.0[5]), (&mut block.right, &sum.0[10])] {
            out.iter_mut().zip(line).for_each(|(out, frame)| *out = OUTPUT_GAIN * frame);
        }
    }
}

struct Stage {
    lines: [DullingLine; LINES],
    /// The frames between a line's two taps. It keeps their effect the same at high rates.
    spacing: usize,
}

/// A delay with two taps, which together dull the treble.
struct DullingLine {
    line: DelayLine,
    delay: usize,
    gains: [f32; 2],
}

impl Stage {
    /// Makes a stage whose delays are spread over a range of seconds, less `latency` frames. Given a
    /// line's delay, `loss` returns the decibels that it takes from the bass, and the further
    /// decibels that it takes from 12 kHz.
    fn new(
        (shortest, longest): (f32, f32),
        latency: usize,
        loss: impl Fn(f32) -> [f32; 2],
        rate: f32,
        random: &mut Random,
    ) -> Self {
        let spacing = (rate / 48_000.0).round().max(1.0) as usize;
        let line = |index: usize| {
            let (share, sign) = scatter(index, random);
            let seconds = shortest + share * (longest - shortest);
            let [bass, treble] = loss(seconds).map(|decibels| 10_f32.powf(-decibels / 10.0));
            // At 12 kHz the taps are a quarter of a period apart, so their powers add.
            let later = 0.5 - (0.5 * treble - 0.25).max(0.0).sqrt();
            let gain = bass.sqrt() * sign * Lines::LOSSLESS;
            let delay = (seconds * rate) as usize - latency;
            let line = DelayLine::new(delay + spacing);
            DullingLine { line, delay, gains: [gain * (1.0 - later), gain * later] }
        };
        Self { lines: std::array::from_fn(line), spacing }
    }

    #[inline(always)]
    fn process<K: Kernel>(&mut self, kernel: K, rows: &mut Lines) {
        for (DullingLine { line, delay, gains }, row) in self.lines.iter_mut().zip(&mut rows.0) {
            line.write(kernel, row);
            let read = line.read(*delay + self.spacing);
            let (recent, older) = (&read[self.spacing..][..BLOCK], &read[..BLOCK]);
            let (first, second) = (kernel.splat(gains[0]), kernel.splat(gains[1]));
            for at in (0..BLOCK).step_by(K::LANES) {
                let older = kernel.mul(second, kernel.load(&older[at..]));
                kernel.store(kernel.fma(first, kernel.load(&recent[at..]), older), &mut row[at..]);
            }
        }
        rows.mix(kernel);
    }
}
