//! The look of a drumstick.

use bevy::prelude::*;

use crate::shapes::Model;

/// The distance from the hand to the stick's tip, in metres.
pub const REACH: f32 = 0.28;
pub const MAPLE: Color = Color::srgb(0.95, 0.8, 0.55);

/// Returns the model of a stick, which points along +Y.
pub fn model(wood: Color) -> Model {
    let mut stick =
        Model::revolved(&[(0.004, REACH, wood), (0.009, -0.12, wood), (0.0, -0.12, wood)]);
    stick.add(
        Sphere::new(0.011).mesh().uv(10, 6),
        Color::WHITE,
        Transform::from_xyz(0.0, REACH, 0.0),
    );
    stick
}
