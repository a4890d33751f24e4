//! The pond, which ripples at every live or replayed drum note.

use bevy::prelude::*;
use loopwood_bevy::NoteHeard;

use super::{around, between};
use crate::{
    drums::Kit,
    shapes::{Model, Painter, bright, glow, tint},
};

pub const CENTRE: Vec3 = vec3(0.0, 0.0, -6.0);
pub const RADIUS: f32 = 3.3;
const RIPPLE_SECONDS: f32 = 2.2;

#[derive(Component)]
struct Ripple {
    /// The fraction of the ripple's life that has passed, from 0 to 1.
    age: f32,
    reach: f32,
    color: Color,
}

#[derive(Resource)]
struct RippleMesh(Mesh3d);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, spread).add_observer(ripple);
}

fn spawn(mut commands: Commands, mut painter: Painter) {
    let mut water = Model::disc(&[
        (0.0, Color::srgb(0.25, 0.72, 0.74)),
        (RADIUS * 0.5, Color::srgb(0.1, 0.46, 0.6)),
        (RADIUS * 0.9, Color::srgb(0.08, 0.24, 0.44)),
        (RADIUS, Color::srgb(0.14, 0.4, 0.5)),
    ]);
    let rng = &mut fastrand::Rng::with_seed(2);
    for _ in 0..22 {
        let distance = RADIUS * between(rng, 0.65, 0.9);
        let pose = Transform::from_translation(around(rng, distance));
        let leaf = Cylinder::new(between(rng, 0.09, 0.18), 0.03).mesh().resolution(9);
        water.add(leaf, Color::srgb(0.1, 0.36, 0.28), pose);
        if rng.bool() {
            water.add(Sphere::new(0.055).mesh().uv(6, 4), Color::srgb(1.0, 0.7, 0.85), pose);
        }
    }
    let above = |height| Transform::from_translation(CENTRE.with_y(height));
    commands.spawn((painter.draw(water, bright(Color::WHITE)), above(0.01)));
    let color = Color::srgb(0.3, 0.9, 1.0);
    commands
        .spawn((PointLight { color, intensity: 700_000.0, range: 14.0, ..default() }, above(1.6)));

    let crests = [(0.55, 0.0), (0.62, 0.35), (0.68, 0.0), (0.86, 0.0), (0.95, 1.0), (1.0, 0.0)];
    let crests = crests.map(|(radius, alpha)| (radius, Color::WHITE.with_alpha(alpha)));
    commands.insert_resource(RippleMesh(painter.mesh(Model::disc(&crests))));
}

fn ripple(
    heard: On<NoteHeard>,
    kits: Query<(), With<Kit>>,
    mesh: Res<RippleMesh>,
    mut painter: Painter,
    mut commands: Commands,
) {
    if !heard.note.is_start() || !kits.contains(heard.entity) {
        return;
    }
    // Each drum has a place and a colour of its own.
    let rng = &mut fastrand::Rng::with_seed(heard.note.key.get().into());
    let place = CENTRE + around(rng, RADIUS * 0.35) + Vec3::Y * 0.02;
    let color = Color::hsl(rng.f32() * 360.0, 0.9, 0.8);
    commands.spawn((
        Ripple { age: 0.0, reach: RADIUS * (0.25 + 0.4 * heard.note.velocity), color },
        (mesh.0.clone(), painter.finish(glow(color))),
        Transform::from_translation(place),
    ));
}

fn spread(
    mut ripples: Query<(Entity, &mut Ripple, &mut Transform, &MeshMaterial3d<StandardMaterial>)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut ripple, mut pose, material) in &mut ripples {
        ripple.age += time.delta_secs() / RIPPLE_SECONDS;
        pose.scale = Vec3::splat(ripple.reach * ripple.age.sqrt().max(0.05));
        tint(&mut materials, material, ripple.color.with_alpha(1.0 - ripple.age));
        if ripple.age >= 1.0 {
            commands.entity(entity).despawn();
        }
    }
}
