//! Judges whether two pieces of audio join without a click, and continues a piece past its end.

/// The frames on each side of a joint that it is judged by.
pub(crate) const JOINT_FRAMES: usize = 96;
/// A step this small is not heard, even in silence.
const INAUDIBLE: f32 = 1e-4;
/// The number of earlier frames from which the next is predicted.
const ORDER: usize = 32;
/// The most frames that the predictor is fitted to.
const FITTED_FRAMES: usize = 2048;

/// The predictor ignores detail below this share of the power, so that it does not fit the rounding
/// errors of a pure tone.
const NOISE_FLOOR: f64 = 1e-10;

/// Returns whether `after` can follow `before` with no crossfade. That is so if the joint's step and
/// its change of slope are no greater than those that the audio has anyway.
pub(crate) fn is_smooth_joint(before: &[f32; JOINT_FRAMES], after: &[f32; JOINT_FRAMES]) -> bool {
    let roughness = |frames: &[f32]| {
        let steps = frames.windows(2).map(|it| (it[1] - it[0]).abs());
        let bends = frames.windows(3).map(|it| (it[2] - 2.0 * it[1] + it[0]).abs());
        [steps.fold(0.0, f32::max), bends.fold(0.0, f32::max)]
    };
    let [step, bend] =
        roughness(&[before[JOINT_FRAMES - 2], before[JOINT_FRAMES - 1], after[0], after[1]]);
    let [earlier, later] = [before, after].map(|side| roughness(side));
    // A lone impulse bends twice as much on its first frame as on its second.
    step <= 1.25 * earlier[0].max(later[0]) + INAUDIBLE
        && bend <= 2.0 * earlier[1].max(later[1]) + INAUDIBLE
}

/// Predicts the `count` frames that follow some audio, by Burg's linear prediction. A tone goes on,
/// and noise dies away.
pub(crate) fn continuation(audio: &[f32], count: usize) -> Vec<f32> {
    let recent = &audio[audio.len().saturating_sub(FITTED_FRAMES)..];
    let mut frames = Vec::from_iter(recent.iter().map(|&it| f64::from(it)));
    let (mut forward, mut backward, mut weights) =
        (frames.clone(), frames.clone(), Vec::<f64>::new());
    let floor = NOISE_FLOOR * frames.iter().map(|it| it * it).sum::<f64>() + 1e-12;
    for order in 1..=ORDER.min(frames.len() / 2) {
        let pairs = || forward[order..].iter().zip(&backward);
        let power: f64 = pairs().map(|(f, b)| f * f + b * b).sum();
        let reflection = 2.0 * pairs().map(|(f, b)| f * b).sum::<f64>() / (power + floor);
        for (f, b) in forward[order..].iter_mut().zip(&mut backward) {
            (*f, *b) = (*f - reflection * *b, *b - reflection * *f);
        }
        let mirrored = weights.iter().zip(weights.iter().rev());
        weights =
            mirrored.map(|(own, other)| own - reflection * other).chain([reflection]).collect();
    }
    let most = 2.0 * frames.iter().fold(0.0, |peak, it| it.abs().max(peak));
    for _ in 0..count {
        let next: f64 =
            weights.iter().zip(frames.iter().rev()).map(|(weight, it)| weight * it).sum();
        frames.push(next);
    }
    frames[recent.len()..].iter().map(|&it| it.max(-most).min(most) as f32).collect()
}
