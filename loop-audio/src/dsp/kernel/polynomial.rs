//! The interpolator, and the scalar reference that every kernel is tested against.
//!
//! The interpolator is a fourth-order polynomial computed from six points. It need not pass through
//! any of them. Its coefficients are the least-squares fit that leaves the least image energy for
//! sines spread evenly from zero to a quarter of a cycle per point, with unit gain at zero. An
//! upsampled sample holds almost nothing above that range. The fit ignores the flatness of the pass
//! band, because the upsampler corrects the droop at no extra cost.

use std::f64::consts::TAU;

/// A frame is interpolated from the point at or just before its time, this many earlier points, and
/// three later points.
pub const POINTS_BEFORE: usize = 2;

/// The weights of the inner, middle and outer pair of points, for each power of the distance from
/// the middle of the six points. Even powers multiply a pair's sum, and odd powers multiply its
/// later point minus its earlier point.
const COEFFICIENTS: [[f32; 3]; 5] = [
    [0.384_677_62, 0.110_769_66, 0.004_551_959],
    [0.222_324_61, 0.222_469_85, 0.022_086_978],
    [-0.166_185_19, 0.124_057_11, 0.042_190_414],
    [-0.092_461_81, -0.035_625_53, 0.039_691_303],
    [0.033_719_52, -0.049_192_723, 0.015_117_67],
];

/// Interpolates one frame from the six points that start at `position`. Returns `None` if any of
/// those points is outside `points`.
pub fn interpolate(points: &[i16], position: i64) -> Option<f32> {
    let row: &[i16; 6] = points.get(usize::try_from(position >> 32).ok()?..)?.first_chunk()?;
    Some(evaluate_row(row.map(f32::from), distance(position as u32), |a, b, c| a * b + c))
}

/// Converts a position's fraction to the distance from the middle of the six points, which runs
/// from -0.5 to 0.5.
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

/// Evaluates the polynomial on scalars or on vectors. The weights depend only on the distance, so
/// the processor can compute them while the points are still loading.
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

/// Returns the interpolator's gain for a sine of `frequency` cycles per point.
pub fn gain_at(frequency: f64) -> f64 {
    // Apart from images, the gain is the same at every distance. So use distance 0, where only the
    // constant terms count.
    let inner = (TAU * frequency * 0.5).cos();
    // The pairs are a point apart, so each cosine follows from the two before it.
    let twice_apart = 4.0 * inner * inner - 2.0;
    let middle = twice_apart * inner - inner;
    let pairs = COEFFICIENTS[0].iter().zip([inner, middle, twice_apart * middle - inner]);
    pairs.map(|(&weight, cosine)| 2.0 * f64::from(weight) * cosine).sum()
}
