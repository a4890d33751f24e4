use arrayvec::ArrayVec;

use super::low_pass::LowPass;

/// The filter that decimates a voice from twice the output rate to the output rate.
///
/// Its centre tap is one half and every other even tap is zero, so it needs only the weights of
/// the points that lie halfway between output frames.
pub(super) struct HalfBand {
    /// Entry `i` is the weight of the two points that are `i + 0.5` frames from the centre.
    pub weights: ArrayVec<f32, { Self::MAX_WEIGHTS }>,
    /// The lowest frequency, in hertz, whose alias would be heard without the filter.
    pub aliases_from: f64,
}

impl HalfBand {
    pub const MAX_WEIGHTS: usize = 32;

    pub fn new(rate: f64) -> Self {
        // The pass band reaches 20 kHz. Below 44.1 kHz it covers the same fraction of the rate as
        // at 44.1 kHz. At very high rates it is wider than needed, because Kaiser's formula fails
        // for very short filters.
        let pass_band = (20_000.0 / rate).clamp(0.35, 20_000.0 / 44_100.0);
        let filter = LowPass::new(0.25, 0.5 - pass_band);
        let distances = (1..=filter.reach()).step_by(2);
        Self {
            weights: distances.map(|distance| filter.tap(distance) as f32).collect(),
            aliases_from: rate * (1.0 - pass_band),
        }
    }
}
