//! Dusk: the sky, its stars and moon, the fog and the lights.

use bevy::prelude::*;

use super::{around, between};
use crate::shapes::{Model, Painter, bright, facing_player, glow};

const RADIUS: f32 = 120.0;
const MIST: Color = Color::srgb(0.42, 0.33, 0.5);
/// The sky's colour by degrees above the horizon.
const GRADIENT: [(f32, Color); 8] = [
    (-30.0, MIST),
    (0.0, Color::srgb(1.0, 0.74, 0.45)),
    (4.0, Color::srgb(0.98, 0.6, 0.42)),
    (8.0, Color::srgb(0.72, 0.4, 0.48)),
    (13.0, Color::srgb(0.38, 0.26, 0.48)),
    (20.0, Color::srgb(0.17, 0.16, 0.38)),
    (40.0, Color::srgb(0.07, 0.09, 0.24)),
    (90.0, Color::srgb(0.03, 0.04, 0.14)),
];

pub fn fog() -> DistanceFog {
    DistanceFog {
        color: MIST,
        falloff: FogFalloff::ExponentialSquared { density: 0.022 },
        ..default()
    }
}

pub fn spawn(mut commands: Commands, mut painter: Painter) {
    let mut sky = Model::revolved(&GRADIENT.map(|(degrees, color)| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        (RADIUS * cos, RADIUS * sin, color)
    }));
    let rng = &mut fastrand::Rng::with_seed(1);
    for _ in 0..400 {
        let direction = (around(rng, 1.0) + Vec3::Y * (0.2 + rng.f32().powi(3) * 3.0)).normalize();
        let star = Sphere::new(between(rng, 0.1, 0.25)).mesh().uv(4, 2);
        sky.add(star, Color::srgb(1.0, 0.95, 0.9), Transform::from_translation(direction * 110.0));
    }
    commands.spawn(painter.draw(sky, bright(Color::WHITE)));

    let moon = [(0.0, 1.0), (2.6, 0.9), (2.8, 0.16), (6.0, 0.04), (15.0, 0.0)];
    let moon = Model::disc(&moon.map(|(radius, alpha)| (radius, Color::WHITE.with_alpha(alpha))));
    let moonlight = glow(Color::srgb(1.0, 0.95, 0.8));
    commands.spawn((painter.draw(moon, moonlight), facing_player(vec3(24.0, 24.0, -92.0))));

    let color = Color::srgb(0.7, 0.72, 1.0);
    commands.insert_resource(GlobalAmbientLight { color, brightness: 420.0, ..default() });
    commands.spawn((
        DirectionalLight { color: Color::srgb(1.0, 0.7, 0.55), illuminance: 1500.0, ..default() },
        Transform::from_xyz(3.0, 1.5, -2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    // A lantern's light over the player's shoulder.
    let color = Color::srgb(1.0, 0.88, 0.7);
    commands.spawn((
        PointLight { color, intensity: 135_000.0, range: 7.0, ..default() },
        Transform::from_xyz(0.0, 2.4, 0.5),
    ));
}
