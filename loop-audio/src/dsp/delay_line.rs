//! The parts that every reverb is made of: delay lines, and a matrix that mixes them.

use super::{BLOCK, Kernel, Row, copy_row};

/// The number of lines in a feedback delay network.
pub(super) const LINES: usize = 16;
/// The frames that one read of a delay line can span.
const WINDOW: usize = 2 * BLOCK;

/// The recent past of one channel.
pub(crate) struct DelayLine {
    /// A ring of frames. Its start is repeated after its end, so that no read wraps.
    frames: Box<[f32]>,
    /// The place of the newest block.
    head: usize,
}

impl DelayLine {
    /// Makes a line that can delay by up to `longest` frames.
    pub fn new(longest: usize) -> Self {
        Self { frames: vec![0.0; longest.next_multiple_of(BLOCK) + 2 * WINDOW].into(), head: 0 }
    }

    pub fn clear(&mut self) {
        self.frames.fill(0.0);
    }

    #[inline(always)]
    pub fn write(&mut self, kernel: impl Kernel, row: &Row) {
        let length = self.frames.len() - WINDOW;
        self.head = if self.head + BLOCK == length { 0 } else { self.head + BLOCK };
        copy_row(kernel, row, &mut self.frames[self.head..]);
        if self.head < WINDOW {
            copy_row(kernel, row, &mut self.frames[length + self.head..]);
        }
    }

    /// Returns two blocks of frames, which begin `delay` frames before the newest block does.
    #[inline(always)]
    pub fn read(&self, delay: usize) -> &[f32] {
        let length = self.frames.len() - WINDOW;
        let first = if delay > self.head { self.head + length - delay } else { self.head - delay };
        &self.frames[first..][..WINDOW]
    }
}

/// One block of each line of a network.
#[repr(C, align(64))]
pub(super) struct Lines(pub [Row; LINES]);

impl Lines {
    pub const SILENT: Self = Self([[0.0; _]; _]);
    /// The factor that undoes the gain of [`mix`](Self::mix).
    pub const LOSSLESS: f32 = 0.25;

    /// Mixes every line into every other, by the fast Hadamard transform.
    #[inline(always)]
    pub fn mix<K: Kernel>(&mut self, kernel: K) {
        for at in (0..BLOCK).step_by(K::LANES) {
            let mut values = [kernel.splat(0.0); LINES];
            for (value, row) in values.iter_mut().zip(&self.0) {
                *value = kernel.load(&row[at..]);
            }
            for _ in 0..LINES.ilog2() {
                let before = values;
                for pair in 0..LINES / 2 {
                    let (a, b) = (before[2 * pair], before[2 * pair + 1]);
                    (values[pair], values[pair + LINES / 2]) = (kernel.add(a, b), kernel.sub(a, b));
                }
            }
            for (value, row) in values.into_iter().zip(&mut self.0) {
                kernel.store(value, &mut row[at..]);
            }
        }
    }

    #[inline(always)]
    pub fn add(&mut self, other: &Self) {
        for (sum, new) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *sum += new;
        }
    }
}

/// Returns a line's place from 0 to 1 in its stage's range of delays, and the sign of its gain.
/// Evenly spaced delays would ring together, so each is moved by chance.
pub(super) fn scatter(index: usize, random: &mut loop_core::Random) -> (f32, f32) {
    let (jitter, sign) = (random.next_u64() >> 40, random.next_u64() & 1);
    let share = (index as f32 + jitter as f32 / (1 << 24) as f32) / LINES as f32;
    (share, if sign == 0 { 1.0 } else { -1.0 })
}
