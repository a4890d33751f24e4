use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::face::Face;
use crate::Error;

/// A tip that is inside a region stays so until it is this far outside, in metres. A hand that
/// trembles at the edge then does not enter again and again.
const MARGIN: f32 = 0.01;

/// A volume of space in which a tip's place counts, such as a theremin's field or a slider.
///
/// The first tip to enter presses it, and holds it until that tip leaves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    /// The region's floor.
    pub face: Face,
    /// The distance in metres that the region reaches in front of its floor.
    pub height: f32,
}

impl Region {
    /// Creates a region that stands on a face.
    pub fn new(face: Face, height: f32) -> Self {
        Self { face, height }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        Error::check_range("a region's height", self.height, 1e-3, 1e3)
    }

    /// Returns a point's place along the local X, Y and Z, each from 0 to 1, if it is inside.
    pub(super) fn place_of(&self, local: Vec3, was_inside: bool) -> Option<[f32; 3]> {
        let margin = if was_inside { MARGIN } else { 0.0 };
        let is_inside =
            self.face.covers(local, margin) && (-margin..=self.height + margin).contains(&local.y);
        let [x, z] = self.face.place_of(local).map(|it| (it + 1.0) / 2.0);
        is_inside.then(|| [x, local.y / self.height, z].map(|it| it.clamp(0.0, 1.0)))
    }
}
