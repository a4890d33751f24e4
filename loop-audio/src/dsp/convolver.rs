//! Filters several channels, each with a filter of its own, and adds up the results.
//!
//! A block has two halves, and a run of taps has three parts of the same length. Each half of the
//! output needs each part of the taps, which makes six short convolutions. Winograd's minimal
//! filtering algorithm, F(2, 3), gets the same sums from four.

use super::{BLOCK, Kernel, Row};

const PART: usize = BLOCK / 2;
/// A filter's length must be a multiple of this.
pub(crate) const RUN: usize = 3 * PART;

/// A run of taps, as the four filters that the algorithm uses.
#[derive(Clone)]
pub(crate) struct Taps([[f32; PART]; 4]);

impl Taps {
    /// Transforms a run of a filter that has its last tap first.
    pub fn new(taps: &[f32; RUN]) -> Self {
        let part = |[a, b, c]: [f32; 3]| {
            std::array::from_fn(|i| a * taps[i] + b * taps[PART + i] + c * taps[2 * PART + i])
        };
        Self([[1.0, 0.0, 0.0], [0.5, 0.5, 0.5], [0.5, -0.5, 0.5], [0.0, 0.0, 1.0]].map(part))
    }
}

/// The sum of some filtered channels, over one block.
#[repr(C, align(64))]
pub(crate) struct Convolver {
    inputs: [Row; 4],
    sums: [[f32; PART]; 4],
}

impl Convolver {
    pub const EMPTY: Self = Self { inputs: [[0.0; _]; _], sums: [[0.0; _]; _] };

    /// Adds a run of taps. `input[0]` lines up with the first tap. The last frame of `input` is
    /// unused.
    #[inline(always)]
    pub fn add(&mut self, kernel: impl Kernel, input: &[f32; RUN + BLOCK], taps: &Taps) {
        let [first, second, third, fourth] = &mut self.inputs;
        for i in 0..BLOCK {
            let [a, b, c, d] = [input[i], input[PART + i], input[2 * PART + i], input[RUN + i]];
            (first[i], second[i], third[i], fourth[i]) = (a - c, b + c, c - b, b - d);
        }
        for ((input, taps), sums) in self.inputs.iter().zip(&taps.0).zip(&mut self.sums) {
            convolve(kernel, input, taps, sums);
        }
    }

    #[inline(always)]
    pub fn output(&self) -> Row {
        let ([a, b, c, d], mut out) = (&self.sums, [0.0; BLOCK]);
        for i in 0..PART {
            (out[i], out[PART + i]) = (a[i] + b[i] + c[i], b[i] - c[i] - d[i]);
        }
        out
    }
}

/// Adds a short convolution to `out`.
///
/// Two taps that are a vector apart read the same vectors of input, for neighbouring vectors of
/// output. Taking them together saves loads, many of which straddle two cache lines.
#[inline(always)]
fn convolve<K: Kernel>(kernel: K, input: &Row, taps: &[f32; PART], out: &mut [f32; PART]) {
    let vectors = (PART / K::LANES).min(4);
    for frame in (0..PART).step_by(vectors * K::LANES) {
        let mut sums = [[kernel.splat(0.0); 2]; 4];
        for (pair, taps) in taps.chunks_exact(2 * K::LANES).enumerate() {
            let input = &input[frame + pair * 2 * K::LANES..][..(vectors + 2) * K::LANES - 1];
            for lane in 0..K::LANES {
                let (first, second) =
                    (kernel.splat(taps[lane]), kernel.splat(taps[lane + K::LANES]));
                let mut frames = kernel.load(&input[lane..]);
                for (vector, sums) in sums[..vectors].iter_mut().enumerate() {
                    sums[0] = kernel.fma(first, frames, sums[0]);
                    frames = kernel.load(&input[lane + (vector + 1) * K::LANES..]);
                    sums[1] = kernel.fma(second, frames, sums[1]);
                }
            }
        }
        for (vector, &[first, second]) in sums[..vectors].iter().enumerate() {
            let out = &mut out[frame + vector * K::LANES..];
            kernel.store(kernel.add(kernel.add(first, second), kernel.load(out)), out);
        }
    }
}

#[cfg(test)]
mod tests {
    use loop_core::Random;

    use super::*;
    use crate::dsp::{InstructionSet, Task};

    impl Task for (&[f32; RUN + BLOCK], &Taps) {
        type Output = Row;

        #[inline(always)]
        fn run(self, kernel: impl Kernel) -> Row {
            let mut convolver = Convolver::EMPTY;
            convolver.add(kernel, self.0, self.1);
            convolver.output()
        }
    }

    #[test]
    fn every_kernel_gives_the_plain_convolution() {
        let mut random = Random::new(1);
        let mut next = |_| (random.next_u64() >> 40) as f32 / (1 << 23) as f32 - 1.0;
        let (input, taps) = (std::array::from_fn(&mut next), std::array::from_fn(&mut next));
        for (set, _) in InstructionSet::available() {
            for (frame, value) in set.run((&input, &Taps::new(&taps))).into_iter().enumerate() {
                let plain: f32 = taps.iter().zip(&input[frame..]).map(|(tap, it)| tap * it).sum();
                assert!((value - plain).abs() < 1e-4, "{set:?}, frame {frame}: {value} {plain}");
            }
        }
    }
}
