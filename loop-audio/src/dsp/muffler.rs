//! The low-pass filter by which walls and air dull a sound.
//!
//! It is two equal one-pole filters. Its setting is the variance of each one's impulse response,
//! because the variances of filters in a chain add up. So one filter can stand for all the causes,
//! and at a variance of 0 it changes nothing.

use super::{BLOCK, Kernel, LANES, Row, copy_row, kernel::Group};

/// One channel's filter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Muffler {
    /// The variance at the start of the block and at its end.
    variances: [f32; 2],
    state: [f32; 2],
}

impl Muffler {
    /// Glides over the next block to a variance, in frames squared.
    #[inline(always)]
    pub fn set(&mut self, variance: f32) {
        self.variances = [self.variances[1], variance];
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.variances != [0.0; 2]
    }
}

/// Sixteen channels that are filtered together, one in each lane of a vector.
#[repr(C, align(64))]
pub(crate) struct MufflerBank {
    rows: [Row; LANES],
    variances: [Group; 2],
    states: [Group; 2],
}

impl MufflerBank {
    pub fn new() -> Self {
        Self { rows: [[0.0; _]; _], variances: [[0.0; _]; _], states: [[0.0; _]; _] }
    }

    #[inline(always)]
    pub fn load(
        &mut self,
        kernel: impl Kernel,
        lane: usize,
        &Muffler { variances, state }: &Muffler,
        row: &Row,
    ) {
        [self.variances[0][lane], self.variances[1][lane]] = variances;
        [self.states[0][lane], self.states[1][lane]] = state;
        copy_row(kernel, row, &mut self.rows[lane]);
    }

    /// Hands back a lane's state and its filtered block.
    #[inline(always)]
    pub fn store(&self, kernel: impl Kernel, lane: usize, muffler: &mut Muffler, row: &mut Row) {
        muffler.state = [self.states[0][lane], self.states[1][lane]];
        copy_row(kernel, &self.rows[lane], row);
    }

    #[inline(always)]
    pub fn run<K: Kernel>(&mut self, kernel: K) {
        // Taking the settings leaves a lane that is not loaded again with no filter.
        let [mut poles, mut steps] = std::mem::take(&mut self.variances);
        for (pole, step) in poles.iter_mut().zip(&mut steps) {
            *pole = pole_of(*pole);
            *step = (pole_of(*step) - *pole) / BLOCK as f32;
        }
        let ([mut firsts, mut seconds], rows) = (self.states, &mut self.rows);
        let mut frames = [[0.0; LANES]; LANES];
        for part in 0..BLOCK / LANES {
            kernel.transpose(
                |lane| rows[lane].as_chunks().0[part],
                |frame, lanes| frames[frame] = lanes,
            );
            for frame in &mut frames {
                for lane in 0..LANES {
                    let (pole, share) = (poles[lane], 1.0 - poles[lane]);
                    firsts[lane] = K::mul_add(pole, firsts[lane], share * frame[lane]);
                    seconds[lane] = K::mul_add(pole, seconds[lane], share * firsts[lane]);
                    (frame[lane], poles[lane]) = (seconds[lane], pole + steps[lane]);
                }
            }
            kernel.transpose(
                |frame| frames[frame],
                |lane, group| rows[lane].as_chunks_mut().0[part] = group,
            );
        }
        self.states = [firsts, seconds];
    }
}

/// Returns the pole of a one-pole filter whose impulse response has this variance.
#[inline(always)]
fn pole_of(variance: f32) -> f32 {
    2.0 * variance / (2.0 * variance + 1.0 + (4.0 * variance + 1.0).sqrt())
}
