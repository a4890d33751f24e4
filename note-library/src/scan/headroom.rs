//! Sets a scanned preset's level, since most samples are normalised and voices add up.

use std::f32::consts::FRAC_1_SQRT_2;

use super::instrument::Member;
use crate::Draft;

/// The target peak of the loudest sample, in each channel of the output. Six such notes stay under
/// full scale, so the limiter does not turn the whole mix down. That holds even if their peaks
/// coincide, and if resampling makes a square wave overshoot.
const PEAK: f32 = 0.14;

/// Returns the preset's `gain`, or `None` if its samples are already quiet enough.
pub(super) fn gain(members: &[Member<'_>], draft: &mut Draft) -> Option<f64> {
    // A mono sample shares its power between the two channels.
    let peaks = members
        .iter()
        .map(|Member { file, .. }| file.peak * if file.is_mono { FRAC_1_SQRT_2 } else { 1.0 });
    let peak = peaks.fold(0.0, f32::max);
    // Two decimals are easy to read and to edit.
    let gain = ((100.0 * f64::from(PEAK / peak)).floor() / 100.0).max(0.01);
    (gain < 1.0).then(|| {
        draft.decide(format!("gain {gain}, which leaves room for six notes at once"));
        gain
    })
}
