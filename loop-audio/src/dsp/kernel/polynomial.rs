//! The interpolator, and the scalar reference that every kernel is tested against.
//!
//! It is a fourth-order polynomial through no point in particular, weighted by six. Its
//! coefficients are the least-squares fit that leaves least image energy for sines spread evenly
//! from zero to a quarter of a cycle per point, with unit gain at zero. That range is about all
//! that a sample holds once it is upsampled. Flatness was left out of the fit, because the
//! upsampler can undo the droop for nothing.

use std::f64::consts::TAU;

/// The points that a frame reads before the one at or just before its own time.
pub const POINTS_BEFORE: usize = 2;

/// For each power of the distance from the middle of the six points, the weights of the inner,
/// middle and outer pair. Even powers weigh a pair's sum; odd ones its later less its earlier.
const COEFFICIENTS: [[f32; 3]; 5] = [
    [0.384_677_62, 0.110_769_66, 0.004_551_959],
    [0.222_324_61, 0.222_469_85, 0.022_086_978],
    [-0.166_185_19, 0.124_057_11, 0.042_190_414],
    [-0.092_461_81, -0.035_625_53, 0.039_691_303],
    [0.033_719_52, -0.049_192_723, 0.015_117_67],
];

/// The frame that the six points from `position` give, if all of them exist.
pub fn interpolate(points: &[i16], position: i64) -> Option<f32> {
    let row: &[i16; 6] = points.get(usize::try_from(position >> 32).ok()?..)?.first_chunk()?;
    Some(evaluate_row(row.map(f32::from), distance(position as u32), |a, b, c| a * b + c))
}

/// The distance from the middle of the six points, for the fraction of a position.
#[inline(always)]
pub(super) fn distance(fraction: u32) -> f32 {
    (fraction ^ 1 << 31) as i32 as f32 / super::POINT as f32
}

#[inline(always)]
pub(super) fn evaluate_row(
    row: [f32; 6],
    distance: f32,
    mul_add: impl Fn(f32, f32, f32) -> f32,
) -> f32 {
    let sums = [row[3] + row[2], row[4] + row[1], row[5] + row[0]];
    let differences = [row[3] - row[2], row[4] - row[1], row[5] - row[0]];
    evaluate(sums, differences, distance, |value| value, |a, b| a * b, mul_add)
}

/// The polynomial, for numbers or for vectors of them. The weights depend on the distance alone,
/// so they are worked out while the points are still on their way.
#[inline(always)]
pub(super) fn evaluate<V: Copy>(
    sums: [V; 3],
    differences: [V; 3],
    distance: V,
    splat: impl Fn(f32) -> V,
    mul: impl Fn(V, V) -> V,
    mul_add: impl Fn(V, V, V) -> V,
) -> V {
    let square = mul(distance, distance);
    let step = |higher, power: usize, pair: usize| {
        mul_add(higher, square, splat(COEFFICIENTS[power][pair]))
    };
    let even = |pair| step(step(splat(COEFFICIENTS[4][pair]), 2, pair), 0, pair);
    let odd = |pair| step(splat(COEFFICIENTS[3][pair]), 1, pair);
    let weigh = |weights: [V; 3], pairs: [V; 3]| {
        mul_add(weights[2], pairs[2], mul_add(weights[1], pairs[1], mul(weights[0], pairs[0])))
    };
    let odd_part = weigh([odd(0), odd(1), odd(2)], differences);
    mul_add(odd_part, distance, weigh([even(0), even(1), even(2)], sums))
}

/// The interpolator's gain for a sine of `frequency` cycles per point.
pub fn gain_at(frequency: f64) -> f64 {
    // The gain is the same at every distance, images apart, so take it where only one power counts.
    let inner = (TAU * frequency * 0.5).cos();
    // The pairs are a point apart, so each cosine follows from the two before it.
    let twice_apart = 4.0 * inner * inner - 2.0;
    let middle = twice_apart * inner - inner;
    let pairs = COEFFICIENTS[0].iter().zip([inner, middle, twice_apart * middle - inner]);
    pairs.map(|(&weight, cosine)| 2.0 * f64::from(weight) * cosine).sum()
}
