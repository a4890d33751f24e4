use arrayvec::ArrayVec;

use super::low_pass::LowPass;

/// The filter that takes a voice from twice the output rate down to it.
///
/// Its centre tap is one half and every other even tap is zero, so it needs only the weights of
/// the points that lie halfway between output frames.
pub(super) struct HalfBand {
    /// The weight of the two points `i + 0.5` frames from the centre.
    pub weights: ArrayVec<f32, { Self::MAX_WEIGHTS }>,
    /// The lowest frequency, in hertz, whose alias would be heard without the filter.
    pub aliases_from: f64,
}

impl HalfBand {
    pub const MAX_WEIGHTS: usize = 32;

    pub fn new(rate: f64) -> Self {
        // Below 44.1 kHz, keep the share of the band that is heard at 44.1 kHz. Far above it, keep
        // more than is heard: Kaiser's rule fails for very short filters.
        let kept = (20_000.0 / rate).clamp(0.35, 20_000.0 / 44_100.0);
        let filter = LowPass::new(0.25, 0.5 - kept);
        let distances = (1..=filter.reach()).step_by(2);
        Self {
            weights: distances.map(|distance| filter.tap(distance) as f32).collect(),
            aliases_from: rate * (1.0 - kept),
        }
    }
}
