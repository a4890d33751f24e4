//! Sets a scanned preset's level, since most samples are normalised and voices add up.

use super::instrument::Member;
use crate::Draft;

/// Where the loudest sample should peak. The built-in presets peak near here, and a chord of six
/// such notes stays under full scale, where the limiter would turn the whole mix down.
const PEAK: f32 = 0.3;

/// The preset's `gain`, unless its samples are quiet enough as they are.
pub(super) fn gain(members: &[Member<'_>], draft: &mut Draft) -> Option<f64> {
    let peak = members.iter().map(|member| member.file.peak).fold(0.0, f32::max);
    // Two decimals are easy to read and to edit.
    let gain = ((100.0 * f64::from(PEAK / peak)).round() / 100.0).max(0.01);
    (gain < 1.0).then(|| {
        draft.decide(format!("gain {gain}, which leaves room for several notes at once"));
        gain
    })
}
