use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The largest coordinate, in metres. It is well beyond the distance at which an `f32` can still
/// resolve a millimetre.
const FURTHEST: f32 = 1e6;

/// The flat front of a pad or a button, with its position and orientation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Face {
    /// The face's outline.
    pub shape: Shape,
    /// The position of the face's centre.
    #[serde(default)]
    pub position: [f32; 3],
    /// The face's rotation from facing +Y, as a quaternion's x, y, z and w.
    #[serde(default = "unturned")]
    pub orientation: [f32; 4],
}

/// An outline in a face's local X and Z.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A disc of this radius.
    Disc(f32),
    /// A rectangle of this width (X) and depth (Z).
    Rectangle(f32, f32),
}

fn unturned() -> [f32; 4] {
    Quat::IDENTITY.to_array()
}

impl Face {
    /// Creates a disc at the origin, facing up.
    pub fn disc(radius: f32) -> Self {
        Self { shape: Shape::Disc(radius), position: [0.0; 3], orientation: unturned() }
    }

    /// Creates a rectangle at the origin, facing up.
    pub fn rectangle(width: f32, depth: f32) -> Self {
        Self { shape: Shape::Rectangle(width, depth), ..Self::disc(0.0) }
    }

    /// Returns the same face with its centre at `position`.
    pub fn at(self, position: impl Into<mint::Point3<f32>>) -> Self {
        Self { position: position.into().into(), ..self }
    }

    /// Returns the same face with this orientation.
    pub fn turned(self, orientation: impl Into<mint::Quaternion<f32>>) -> Self {
        Self { orientation: orientation.into().into(), ..self }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        for half in self.half_size() {
            Error::check_range("a surface's half width", half, 1e-4, 1e3)?;
        }
        let length = Quat::from_array(self.orientation).length();
        Error::check_range("the length of an orientation's quaternion", length, 0.5, 2.0)?;
        check_position(self.position)
    }

    /// Converts a world point to the face's local coordinates, in which Y is the height above the
    /// face.
    pub(super) fn local_point(&self, point: Vec3) -> Vec3 {
        self.rotation().inverse() * (point - Vec3::from(self.position))
    }

    pub(super) fn world_point(&self, local: Vec3) -> Vec3 {
        self.rotation() * local + Vec3::from(self.position)
    }

    /// Returns whether a local point is over or under the face, or within `margin` of its edge.
    pub(super) fn covers(&self, local: Vec3, margin: f32) -> bool {
        let [x, z] = self.half_size().map(|half| half + margin);
        match self.shape {
            Shape::Disc(_) => local.x.hypot(local.z) <= x,
            Shape::Rectangle(..) => local.x.abs() <= x && local.z.abs() <= z,
        }
    }

    pub(super) fn place_of(&self, local: Vec3) -> [f32; 2] {
        let [x, z] = self.half_size();
        [local.x / x, local.z / z]
    }

    fn half_size(&self) -> [f32; 2] {
        match self.shape {
            Shape::Disc(radius) => [radius; 2],
            Shape::Rectangle(width, depth) => [width / 2.0, depth / 2.0],
        }
    }

    fn rotation(&self) -> Quat {
        Quat::from_array(self.orientation).normalize()
    }
}

pub(super) fn check_position(position: [f32; 3]) -> Result<(), Error> {
    let check = |value| Error::check_range("a coordinate", value, -FURTHEST, FURTHEST);
    position.into_iter().try_for_each(check)
}
