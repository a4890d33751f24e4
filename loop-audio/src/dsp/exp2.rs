/// Returns 2 to the power of `x`, within four parts in ten million, for `x` from -126 to 126. Unlike
/// `f32::exp2`, this is inlined and vectorises.
#[inline(always)]
pub(crate) fn exp2(x: f32) -> f32 {
    // Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    /// The series of 2 to the power of a fraction: the powers of ln 2 over the factorials.
    const SERIES: [f32; 6] = [
        std::f32::consts::LN_2,
        0.240_226_5,
        0.055_504_11,
        0.009_618_129,
        0.001_333_356,
        0.000_154_035,
    ];
    let x = x.clamp(-126.0, 126.0);
    let shifted = x + ROUNDER;
    let fraction = x - (shifted - ROUNDER);
    let ([a, b, c, d, e, f], square) = (SERIES, fraction * fraction);
    let high = (d + e * fraction) + f * square;
    let power = (1.0 + a * fraction) + square * ((b + c * fraction) + square * high);
    power * f32::from_bits(shifted.to_bits().wrapping_add(127) << 23)
}

/// Returns the gain for a level in decibels.
#[inline(always)]
pub(crate) fn gain_of_decibels(decibels: f32) -> f32 {
    exp2(decibels * (std::f32::consts::LOG2_10 / 20.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_exact_at_whole_numbers_and_close_between_them() {
        assert_eq!([-126.0, -1.0, 0.0, 10.0].map(exp2), [f32::MIN_POSITIVE, 0.5, 1.0, 1024.0]);
        for x in (-4000..4000).map(|step| step as f32 / 97.0) {
            assert!((f64::from(exp2(x)) / f64::from(x).exp2() - 1.0).abs() < 4e-7, "{x}");
        }
    }
}
