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

use super::{BLOCK, Kernel, Row, StereoBlock};

const LINES: usize = 16;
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

#[repr(C, align(64))]
struct Lines([Row; LINES]);

impl Reverb {
    pub fn new(rate: u32) -> Self {
        let (rate, mut random) = (rate as f32, Random::new(1));
        let loss = |_| [0.0, TREBLE_LOSS_IN_DIFFUSION];
        let diffusion = DIFFUSION_SECONDS.map(|it| Stage::new(it, 0, loss, rate, &mut random));
        let loss = |seconds| [60.0 / DECAY_SECONDS, TREBLE_LOSS_A_SECOND].map(|it| it * seconds);
        let feedback = Stage::new(LOOP_SECONDS, BLOCK, loss, rate, &mut random);
        Self { sum: Lines([[0.0; _]; _]), diffused: Lines([[0.0; _]; _]), diffusion, feedback }
    }

    /// Replaces a block with its reverberation.
    #[inline(always)]
    pub fn process(&mut self, kernel: impl Kernel, block: &mut StereoBlock) {
        let Self { sum: Lines(sum), diffused: Lines(diffused), diffusion, feedback } = self;
        for [left, right] in diffused.as_chunks_mut().0 {
            (*left, *right) = (block.left, block.right);
        }
        for stage in diffusion {
            stage.process(kernel, diffused);
        }
        feedback.process(kernel, sum);
        for (sum, new) in sum.as_flattened_mut().iter_mut().zip(diffused.as_flattened()) {
            *sum += new;
        }
        // Every line now holds all the echoes, each with a different pattern of signs.
        for (out, line) in [(&mut block.left, &sum[5]), (&mut block.right, &sum[10])] {
            out.iter_mut().zip(line).for_each(|(out, frame)| *out = OUTPUT_GAIN * frame);
        }
    }
}

struct Stage {
    lines: [DelayLine; LINES],
    /// The frames between a line's two taps. It keeps their effect the same at high rates.
    spacing: usize,
}

/// A delay with two taps, which together dull the treble.
struct DelayLine {
    /// A ring of frames. Its first two blocks are repeated after its end, so that no read wraps.
    frames: Box<[f32]>,
    /// The place at which the next block is written.
    head: usize,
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
            // Evenly spaced delays would ring together, so each is moved by chance.
            let (jitter, sign) = (random.next_u64() >> 40, random.next_u64() & 1);
            let share = (index as f32 + jitter as f32 / (1 << 24) as f32) / LINES as f32;
            let seconds = shortest + share * (longest - shortest);
            let [bass, treble] = loss(seconds).map(|decibels| 10_f32.powf(-decibels / 10.0));
            // At 12 kHz the taps are a quarter of a period apart, so their powers add.
            let later = 0.5 - (0.5 * treble - 0.25).max(0.0).sqrt();
            // Mixing the lines multiplies their level by four.
            let gain = bass.sqrt() * if sign == 0 { 0.25 } else { -0.25 };
            let delay = (seconds * rate) as usize - latency;
            let length = (delay + spacing).next_multiple_of(BLOCK) + 2 * BLOCK;
            let frames = vec![0.0; length + 2 * BLOCK].into();
            DelayLine { frames, head: 0, delay, gains: [gain * (1.0 - later), gain * later] }
        };
        Self { lines: std::array::from_fn(line), spacing }
    }

    #[inline(always)]
    fn process<K: Kernel>(&mut self, kernel: K, rows: &mut [Row; LINES]) {
        for (line, row) in self.lines.iter_mut().zip(&mut *rows) {
            line.process(kernel, self.spacing, row);
        }
        // This is the fast Hadamard transform, which mixes the lines and loses no energy.
        for at in (0..BLOCK).step_by(K::LANES) {
            let mut values = [kernel.splat(0.0); LINES];
            for (value, row) in values.iter_mut().zip(&*rows) {
                *value = kernel.load(&row[at..]);
            }
            for _ in 0..LINES.ilog2() {
                let before = values;
                for pair in 0..LINES / 2 {
                    let (a, b) = (before[2 * pair], before[2 * pair + 1]);
                    (values[pair], values[pair + LINES / 2]) = (kernel.add(a, b), kernel.sub(a, b));
                }
            }
            for (value, row) in values.into_iter().zip(&mut *rows) {
                kernel.store(value, &mut row[at..]);
            }
        }
    }
}

impl DelayLine {
    #[inline(always)]
    fn process<K: Kernel>(&mut self, kernel: K, spacing: usize, row: &mut Row) {
        let length = self.frames.len() - 2 * BLOCK;
        self.frames[self.head..][..BLOCK].copy_from_slice(row);
        if self.head < 2 * BLOCK {
            self.frames[length + self.head..][..BLOCK].copy_from_slice(row);
        }
        let wrapped = |at: usize| if at >= length { at - length } else { at };
        let read = &self.frames[wrapped(self.head + length - self.delay - spacing)..];
        let (recent, older) = (&read[spacing..][..BLOCK], &read[..BLOCK]);
        let (first, second) = (kernel.splat(self.gains[0]), kernel.splat(self.gains[1]));
        for at in (0..BLOCK).step_by(K::LANES) {
            let older = kernel.mul(second, kernel.load(&older[at..]));
            kernel.store(kernel.fma(first, kernel.load(&recent[at..]), older), &mut row[at..]);
        }
        self.head = wrapped(self.head + BLOCK);
    }
}
