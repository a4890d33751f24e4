//! Real spherical harmonics up to the third order, each with a mean square of 1 over the sphere.

use glam::Vec3;

/// The number of channels in a third-order ambisonic field.
pub(crate) const CHANNELS: usize = 16;
/// The number of leading channels that stay the same when left and right are mirrored. The other
/// channels change sign.
pub(crate) const SYMMETRIC: usize = 10;

/// Returns each channel's gain for a sound from `direction`.
///
/// Each harmonic is a polynomial of its own order. So as `direction` shrinks from length 1 to 0,
/// the sound fades smoothly into the first channel, which is omnidirectional.
#[inline(always)]
pub(crate) fn harmonics(direction: Vec3) -> [f32; CHANNELS] {
    let Vec3 { x, y, z } = direction;
    let (xx, yy, zz) = (x * x, y * y, z * z);
    let horizontal = xx + zz;
    let shapes = [
        1.0,
        y,
        z,
        2.0 * yy - horizontal,
        y * z,
        zz - xx,
        y * (2.0 * yy - 3.0 * horizontal),
        z * (4.0 * yy - horizontal),
        y * (zz - xx),
        z * (zz - 3.0 * xx),
        x,
        x * y,
        x * z,
        x * (4.0 * yy - horizontal),
        x * y * z,
        x * (3.0 * zz - xx),
    ];
    let squared_scales: [f32; CHANNELS] = [
        1.0, 3.0, 3.0, 1.25, 15.0, 3.75, 1.75, 2.625, 26.25, 4.375, //
        3.0, 15.0, 15.0, 2.625, 105.0, 4.375,
    ];
    std::array::from_fn(|channel| shapes[channel] * squared_scales[channel].sqrt())
}
