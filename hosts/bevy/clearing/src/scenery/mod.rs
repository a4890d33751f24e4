//! The scenery around the instruments: the sky, the woods, and a pond and fireflies that react to
//! notes.

mod fireflies;
mod pond;
mod sky;
mod woods;

use bevy::prelude::*;

pub use self::sky::fog;

pub fn plugin(app: &mut App) {
    app.add_plugins((pond::plugin, fireflies::plugin));
    app.add_systems(Startup, (sky::spawn, woods::spawn));
}

/// Returns a random number from `low` to `high`.
fn between(rng: &mut fastrand::Rng, low: f32, high: f32) -> f32 {
    low.lerp(high, rng.f32())
}

/// Returns a point on the ground, `distance` from the origin in a random direction.
fn around(rng: &mut fastrand::Rng, distance: f32) -> Vec3 {
    Quat::from_rotation_y(rng.f32() * std::f32::consts::TAU) * Vec3::Z * distance
}
