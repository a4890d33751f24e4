//! Writes any function of a source as a curve with few points.

use crate::{Curve, ModSource};

/// The greatest error of a curve, as a share of its greatest value. A controller is set by ear, so
/// its curve can be coarser, which keeps the preset short.
const TOLERANCE: f32 = 0.002;
const CONTROLLER_TOLERANCE: f32 = 0.02;
/// The place where a controller such as pan rests. The curve is exact there, as at both its ends.
const MIDDLE: usize = 64;

/// Returns a curve and a depth whose product follows `function`, for inputs from 0 to 1.
pub(super) fn tabulate(source: ModSource, function: impl Fn(f32) -> f32) -> (Curve, f32) {
    let values: [f32; 128] = std::array::from_fn(|place| function(place as f32 / 127.0));
    let depth = values.iter().fold(0.0, |depth: f32, value| depth.max(value.abs()));
    if depth == 0.0 {
        return (Curve::Linear, 0.0);
    }
    let is_controller = matches!(source, ModSource::Controller(_));
    let tolerance = depth * if is_controller { CONTROLLER_TOLERANCE } else { TOLERANCE };
    let mut places = vec![0];
    add_corners(&values, (0, MIDDLE), tolerance, &mut places);
    add_corners(&values, (MIDDLE, 127), tolerance, &mut places);
    // Adding 0 turns a negative zero into the zero that a person would write.
    let point = |place: usize| (place as f32, (values[place] / depth * 1e3).round() / 1e3 + 0.0);
    (Curve::Points(places.into_iter().map(point).collect()), depth)
}

/// Adds the places after `first`, up to `last`, that straight lines need in order to stay within
/// `tolerance` of the values. This is the Douglas-Peucker algorithm.
fn add_corners(values: &[f32], (first, last): (usize, usize), tolerance: f32, to: &mut Vec<usize>) {
    let slope = (values[last] - values[first]) / (last - first) as f32;
    let error =
        |place: usize| (values[first] + slope * (place - first) as f32 - values[place]).abs();
    match (first + 1..last).max_by(|a, b| error(*a).total_cmp(&error(*b))) {
        Some(worst) if error(worst) > tolerance => {
            add_corners(values, (first, worst), tolerance, to);
            add_corners(values, (worst, last), tolerance, to);
        }
        _ => to.push(last),
    }
}

/// Rounds to four significant digits, which is finer than a font's own steps.
pub(super) fn rounded(value: f32) -> f32 {
    format!("{value:.3e}").parse().unwrap_or(value) + 0.0
}
