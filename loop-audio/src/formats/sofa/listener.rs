//! The position and the orientation of a SOFA file's listener. The file places its sources in the
//! room, but the fit needs them relative to the head.
//!
//! SOFA's axes are +X ahead, +Y to the left and +Z up.

use glam::Vec3;

/// The listener's pose at one measurement.
pub(super) struct Listener {
    pub position: Vec3,
    pub view: Vec3,
    pub up: Vec3,
}

impl Listener {
    /// Returns a source's position relative to the head, in the engine's axes.
    pub fn locate(&self, source: Vec3) -> Vec3 {
        let ahead = self.view.normalize_or(Vec3::X);
        // An `up` that is parallel to the view does not define the head's tilt, so the head is then
        // taken to be upright.
        let mut lefts =
            [self.up.normalize_or_zero(), Vec3::Z].map(|up| up.cross(ahead)).into_iter();
        let left = lefts.find(|left| left.length() > 1e-3).map_or(Vec3::Y, Vec3::normalize);
        let offset = source - self.position;
        Vec3::new(-offset.dot(left), offset.dot(ahead.cross(left)), -offset.dot(ahead))
    }
}

/// Converts an azimuth and an elevation in degrees, and a radius, to cartesian coordinates.
pub(super) fn from_spherical(Vec3 { x: azimuth, y: elevation, z: radius }: Vec3) -> Vec3 {
    let (left, ahead) = azimuth.to_radians().sin_cos();
    let (up, level) = elevation.to_radians().sin_cos();
    Vec3::new(ahead * level, left * level, up) * radius
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_view_or_an_up_with_no_direction_counts_as_the_usual_one() {
        for (view, up) in [(Vec3::ZERO, Vec3::ZERO), (Vec3::X, Vec3::X), (Vec3::NAN, Vec3::NAN)] {
            let found =
                Listener { position: Vec3::ZERO, view, up }.locate(Vec3::new(1.0, 2.0, 3.0));
            assert_eq!(found, Vec3::new(-2.0, 3.0, -1.0));
        }
    }
}
