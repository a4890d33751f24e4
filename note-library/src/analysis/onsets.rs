//! Finds the starts of the strokes in a beat.

use crate::Sample;

/// The length in seconds of one step of the level.
const STEP: f64 = 0.002;
/// The steps in which a stroke rises.
const RISE_STEPS: usize = 5;
/// The steps before a stroke that it must stand out from. They span a period of 33 Hz, so that the
/// cycles of a bass note do not count as strokes.
const EARLIER_STEPS: usize = 15;
/// The least ratio of a stroke's level to the level before it.
const LEAST_RISE: f32 = 2.2;
/// A stroke below this share of the loudest is ignored.
const QUIETEST: f32 = 0.02;
/// Two strokes within this many seconds are heard as one.
const LEAST_GAP: f64 = 0.05;

/// Returns the frame on which each stroke begins, in order.
///
/// A stroke is a sudden rise in the whole sound or in its treble. The treble shows a hi-hat that is
/// played while a kick still rings.
///
/// ```
/// use note_library::{Sample, analysis};
///
/// let stroke = |frame: usize| (frame as f32 * 0.3).cos() * (frame as f32 / -1000.0).exp();
/// let beat = (0..24_000).map(|frame| stroke(frame % 12_000)).collect();
/// let sample = Sample { rate: 48_000.0, channels: vec![beat], sustain_loop: None, root_key: None };
/// assert_eq!(analysis::onsets(&sample), [0, 12_000]);
/// ```
pub fn onsets(sample: &Sample) -> Vec<usize> {
    let step = ((STEP * sample.rate) as usize).max(1);
    let level = |of: fn(&[f32], usize) -> f32| -> Vec<f32> {
        let loudest = |at| sample.channels.iter().map(|it| of(it, at).abs()).fold(0.0, f32::max);
        (0..sample.frames()).map(loudest).collect()
    };
    let whole = level(|channel, at| channel[at]);
    let treble = level(|channel, at| channel[at] - at.checked_sub(1).map_or(0.0, |it| channel[it]));

    let mut found = [rises(&whole, step), rises(&treble, step)].concat();
    found.sort_unstable();
    found.dedup_by(|later, kept| ((*later - *kept) as f64) < LEAST_GAP * sample.rate);
    found
}

/// Returns each frame on which a level first stands out from the level before it.
fn rises(levels: &[f32], step: usize) -> Vec<usize> {
    let peak = |levels: &[f32]| levels.iter().copied().fold(0.0, f32::max);
    let steps = Vec::from_iter(levels.chunks(step).map(peak));
    let floor = QUIETEST * peak(&steps);
    let rise = |index: usize| {
        let before = peak(&steps[index.saturating_sub(EARLIER_STEPS)..index]);
        let after = peak(&steps[index..steps.len().min(index + RISE_STEPS)]);
        (after > floor.max(LEAST_RISE * before)).then_some(())?;
        let threshold = (1.5 * before).max(0.05 * after);
        Some(index * step + levels[index * step..].iter().position(|&level| level > threshold)?)
    };
    (0..steps.len()).filter_map(rise).collect()
}
