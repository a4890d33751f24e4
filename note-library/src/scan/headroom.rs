//! Sets a scanned preset's level, since most samples are normalised and voices add up.

use super::instrument::Member;
use crate::Draft;

/// The target peak of the loudest sample. The built-in presets peak near this level. A chord of six
/// such notes stays under full scale, so the limiter does not turn the whole mix down.
const PEAK: f32 = 0.3;

/// Returns the preset's `gain`, or `None` if its samples are already quiet enough.
pub(super) fn gain(members: &[Member<'_>], draft: &mut Draft) -> Option<f64> {
    let peak = members.iter().map(|member| member.file.peak).fold(0.0, f32::max);
    // Two decimals are easy to read and to edit.
    let gain = ((100.0 * f64::from(PEAK / peak)).round() / 100.0).max(0.01);
    (gain < 1.0).then(|| {
        draft.decide(format!("gain {gain}, which leaves room for several notes at once"));
        gain
    })
}
