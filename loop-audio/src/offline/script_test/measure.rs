//! Measures the audio that a script has expectations of.

use loopwood_fft::Planner;

use crate::action::Side;

/// The lowest pitch that is looked for, in hertz.
const LOWEST_HERTZ: f64 = 20.0;
/// A peak of the spectrum counts as a partial if it has this share of the strongest one's power.
const PARTIAL_SHARE: f32 = 0.01;

/// Returns the RMS level of interleaved stereo, in decibels.
pub(super) fn level(audio: &[f32], side: Side) -> f64 {
    let (skip, step) = match side {
        Side::Both => (0, 1),
        Side::Left => (0, 2),
        Side::Right => (1, 2),
    };
    let powers = audio.iter().skip(skip).step_by(step).map(|&it| f64::from(it).powi(2));
    10.0 * (powers.clone().sum::<f64>() / powers.count().max(1) as f64).log10()
}

pub(super) fn peak(audio: &[f32]) -> f64 {
    20.0 * f64::from(audio.iter().fold(0.0, |peak: f32, it| peak.max(it.abs()))).log10()
}

/// Returns the frequency of the lowest partial of interleaved stereo, if it has any.
pub(super) fn pitch(audio: &[f32], rate: u32) -> Option<f64> {
    let frames = audio.as_chunks::<2>().0;
    // Padding the signal puts enough bins under each peak for a parabola to find its top.
    let plan = Planner::default().forward((4 * frames.len()).next_power_of_two().max(4));
    let (mut signal, mut spectrum) = (plan.make_input_vec(), plan.make_output_vec());
    for (index, (out, [left, right])) in signal.iter_mut().zip(frames).enumerate() {
        let window = (std::f32::consts::PI * index as f32 / frames.len() as f32).sin().powi(4);
        *out = window * (left + right);
    }
    plan.process(&mut signal, &mut spectrum).ok()?;

    let powers: Vec<_> = spectrum.iter().map(|bin| bin.norm_sqr()).collect();
    let hertz_in_a_bin = f64::from(rate) / plan.len() as f64;
    let audible = powers.get((LOWEST_HERTZ / hertz_in_a_bin) as usize..)?;
    let least = PARTIAL_SHARE * audible.iter().copied().fold(0.0, f32::max);
    let is_partial = |it: &[f32]| it[1] > least && it[0] < it[1] && it[1] >= it[2];
    let first = audible.windows(3).position(is_partial)?;
    let [below, top, above] = [0, 1, 2].map(|it| f64::from(audible[first + it]).ln());
    let bin = (powers.len() - audible.len() + first + 1) as f64;
    Some((bin + 0.5 * (below - above) / (below - 2.0 * top + above)) * hertz_in_a_bin)
}
