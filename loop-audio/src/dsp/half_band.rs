use arrayvec::ArrayVec;

use super::{BLOCK, Kernel, OutputBand, Row, low_pass::LowPass};

/// The filter that decimates a voice from twice the output rate to the output rate. Only a voice
/// that is pitched too high for its copy of the sample needs it.
///
/// Its centre tap is one half and every other even tap is zero, so it needs only the weights of
/// the values that lie halfway between output frames.
pub(crate) struct HalfBand {
    /// Entry `i` is the weight of the two values that are `i + 0.5` frames from the centre.
    weights: ArrayVec<f32, { Self::MAX_REACH }>,
}

impl HalfBand {
    /// The most output frames by which the filter reads ahead, and behind.
    pub const MAX_REACH: usize = BLOCK / 2;

    pub fn new(output: OutputBand) -> Self {
        // At very high rates the pass band is wider than needed, because Kaiser's formula fails for
        // very short filters.
        let filter = LowPass::new(0.25, 0.5 - (output.audible / output.rate).max(0.35));
        let distances = (1..=filter.reach()).step_by(2);
        Self { weights: distances.map(|distance| filter.tap(distance) as f32).collect() }
    }

    /// Overwrites `out` with a block. `input` is at twice the output rate, and covers
    /// [`MAX_REACH`](Self::MAX_REACH) more frames on each side.
    #[inline(always)]
    pub fn decimate<K: Kernel>(&self, _: K, input: &[f32; 4 * BLOCK], out: &mut Row) {
        let (pairs, mut halfway) = (input.as_chunks::<2>().0, [0.0; 2 * BLOCK]);
        halfway.iter_mut().zip(pairs).for_each(|(halfway, pair)| *halfway = pair[1]);
        let mut sums = [0.0; BLOCK];
        sums.iter_mut().zip(&pairs[Self::MAX_REACH..]).for_each(|(sum, pair)| *sum = 0.5 * pair[0]);
        for (away, &weight) in self.weights.iter().enumerate() {
            let before = &halfway[Self::MAX_REACH - 1 - away..][..BLOCK];
            let after = &halfway[Self::MAX_REACH + away..][..BLOCK];
            for i in 0..BLOCK {
                sums[i] = K::mul_add(weight, before[i] + after[i], sums[i]);
            }
        }
        *out = sums;
    }
}
