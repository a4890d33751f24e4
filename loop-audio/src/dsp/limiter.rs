use super::{BLOCK, StereoBlock};

/// The hold time. It is longer than the gap between the peaks of a 20 Hz tone, so that the gain
/// does not follow the waveform.
const HOLD_SECONDS: f32 = 0.05;
/// The time constant of the release.
const RELEASE_SECONDS: f32 = 0.1;
/// The release is exponential, so it aims a little above 1 in order to reach 1.
const RELEASE_TARGET: f32 = 1.01;
/// A limited peak this close to full scale restarts the hold.
const NEAR_FULL_SCALE: f32 = 0.97;

/// Keeps the master bus within full scale. It adds no latency, because it looks ahead only within a
/// block.
pub(crate) struct Limiter {
    gains: [f32; BLOCK],
    hold_blocks: u32,
    hold_left: u32,
    release_per_block: f32,
}

impl Limiter {
    pub fn new(rate: u32) -> Self {
        let block_seconds = BLOCK as f32 / rate as f32;
        Self {
            gains: [1.0; BLOCK],
            hold_blocks: (HOLD_SECONDS / block_seconds).ceil() as u32,
            hold_left: 0,
            release_per_block: 1.0 - (-block_seconds / RELEASE_SECONDS).exp(),
        }
    }

    /// Returns the gain that the last call to `process` applied to each frame.
    pub fn gains(&self) -> &[f32; BLOCK] {
        &self.gains
    }

    /// Limits a block. Frames that are not finite become silence.
    pub fn process(&mut self, block: &mut StereoBlock) {
        let gain = self.gains[BLOCK - 1];
        let peak = finite_peak(&mut block.left).max(finite_peak(&mut block.right));
        if peak <= 1.0 && gain == 1.0 {
            self.gains = [1.0; BLOCK];
            return;
        }

        let allowed = peak.max(1.0).recip();
        if peak > 1.0 && peak * gain >= NEAR_FULL_SCALE {
            self.hold_left = self.hold_blocks;
        }
        if allowed < gain {
            self.attack(block, gain, allowed);
        } else if self.hold_left > 0 {
            self.hold_left -= 1;
            self.gains = [gain; BLOCK];
        } else {
            let slope = (RELEASE_TARGET - gain) * self.release_per_block / BLOCK as f32;
            self.gains = std::array::from_fn(|i| (gain + slope * (i + 1) as f32).min(allowed));
        }

        for channel in [&mut block.left, &mut block.right] {
            for (frame, gain) in channel.iter_mut().zip(self.gains) {
                // The clamp only removes rounding error.
                *frame = (*frame * gain).clamp(-1.0, 1.0);
            }
        }
    }

    /// Lowers the gain along the gentlest straight line that keeps every frame within full scale.
    fn attack(&mut self, block: &StereoBlock, from: f32, to: f32) {
        let slope_for = |i: usize| {
            let peak = block.left[i].abs().max(block.right[i].abs()).max(1.0);
            (peak.recip() - from) / (i + 1) as f32
        };
        let slope = (0..BLOCK).map(slope_for).fold(0.0, f32::min);
        self.gains = std::array::from_fn(|i| (from + slope * (i + 1) as f32).max(to));
    }
}

/// Silences any frame that is not finite, and returns the greatest magnitude.
fn finite_peak(channel: &mut [f32; BLOCK]) -> f32 {
    channel.iter_mut().for_each(|frame| *frame = if frame.is_finite() { *frame } else { 0.0 });
    // Non-negative floats sort in the same order as their bits, and an integer maximum vectorises.
    f32::from_bits(channel.iter().map(|frame| frame.abs().to_bits()).fold(0, u32::max))
}

#[cfg(test)]
mod tests {
    use assert_no_alloc::assert_no_alloc;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    const RATE: u32 = 48_000;

    /// Limits `input` on the left with half of it on the right. Returns the left output and the
    /// gains.
    fn limit(input: &[f32]) -> (Vec<f32>, Vec<f32>) {
        let mut limiter = Limiter::new(RATE);
        let (mut output, mut gains) = (Vec::new(), Vec::new());
        for &left in input.as_chunks().0 {
            let mut block = StereoBlock { left, right: left.map(|frame| frame / 2.0) };
            assert_no_alloc(|| limiter.process(&mut block));
            output.extend(block.left);
            gains.extend(limiter.gains());
        }
        (output, gains)
    }

    #[test]
    fn a_signal_at_full_scale_passes_bit_for_bit() {
        let input: Vec<f32> = (0..6400).map(|i| (i as f32).cos()).collect();
        assert_eq!(limit(&input).0, input);
    }

    #[test]
    fn the_gain_holds_then_rises_smoothly_to_exactly_one() {
        let mut input = vec![0.5; 48_000];
        input[63] = 4.0;
        let (output, gains) = limit(&input);
        assert_eq!(output[63], 1.0);
        assert!(gains[63..2400].iter().all(|&gain| gain == 0.25));
        assert!(gains[63..].windows(2).all(|pair| (0.0..2e-4).contains(&(pair[1] - pair[0]))));
        assert_eq!(output[30_000..], input[30_000..]);
    }

    #[test]
    fn frames_that_are_not_finite_become_silence_and_leave_no_trace() {
        let mut input = [0.5; 2 * BLOCK];
        input[..3].copy_from_slice(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY]);
        let (output, _) = limit(&input);
        assert_eq!((&output[..3], &output[3..]), (&[0.0; 3][..], &input[3..]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_reported_gain_alone_keeps_any_signal_within_full_scale(
            input in prop::collection::vec(prop_oneof![30 => -1.0f32..1.0, 1 => -50.0f32..50.0], 640),
        ) {
            let (output, gains) = limit(&input);
            for ((before, after), gain) in input.iter().zip(output).zip(gains) {
                prop_assert!(after.abs() <= 1.0 && (before * gain - after).abs() < 1e-5);
            }
        }
    }
}
