//! The ground and the static scenery on it, as one mesh.

use bevy::prelude::*;
use fastrand::Rng;

use super::{around, between, pond};
use crate::shapes::{Model, Painter, WOOD, bright, facing_player, glow, matte};

const EARTH: Color = Color::srgb(0.34, 0.3, 0.2);
const GRASS: Color = Color::srgb(0.2, 0.36, 0.22);
const LAMPLIGHT: Color = Color::srgb(1.0, 0.68, 0.3);

pub fn spawn(mut commands: Commands, mut painter: Painter) {
    let rng = &mut Rng::with_seed(4);
    let mut woods = Model::disc(&[(0.0, EARTH), (1.2, EARTH), (2.0, GRASS), (110.0, GRASS)]);
    for _ in 0..240 {
        let distance = 8.0 + rng.f32().powf(1.3) * 45.0;
        let foot = pond::CENTRE + around(rng, distance);
        // The trees ahead are low and far, to leave a view of the sunset.
        let in_view = foot.z < 0.0 && foot.x.abs() < -foot.z * 0.36;
        if foot.length() > 6.0 && !(in_view && distance < 28.0) {
            let height = between(rng, 4.0, 8.0) * if in_view { 0.6 } else { 1.0 };
            add_fir(&mut woods, rng, foot, height);
        }
    }
    for _ in 0..1200 {
        let distance = between(rng, 1.6, 11.0);
        let foot = around(rng, distance);
        if foot.distance(pond::CENTRE) > pond::RADIUS {
            add_tuft(&mut woods, rng, foot);
        }
    }
    for _ in 0..70 {
        let foot = pond::CENTRE + around(rng, pond::RADIUS + 0.05);
        add_stone(&mut woods, rng, foot);
    }

    let mut flames = Model::default();
    for top in [vec3(-2.3, 1.75, -3.2), vec3(2.4, 1.5, -3.0), vec3(3.9, 1.5, -7.5)] {
        woods.add_pole(top - Vec3::Y * 0.08, 0.025, WOOD);
        let at = Transform::from_translation;
        woods.add(Cone::new(0.12, 0.08).mesh().resolution(6), WOOD, at(top + Vec3::Y * 0.12));
        flames.add(Cylinder::new(0.06, 0.16).mesh().resolution(6), LAMPLIGHT.lighter(0.3), at(top));
        commands.spawn((painter.draw(Model::halo(0.8), glow(LAMPLIGHT)), facing_player(top)));
    }
    commands.spawn(painter.draw(flames, bright(Color::WHITE)));
    commands.spawn(painter.draw(woods, matte()));
}

fn add_fir(woods: &mut Model, rng: &mut Rng, foot: Vec3, height: f32) {
    woods.add_pole(foot.with_y(height * 0.3), height * 0.025, WOOD);
    let needles = Color::hsl(between(rng, 140.0, 185.0), 0.42, between(rng, 0.15, 0.26));
    for tier in [0.0, 1.0, 2.0, 3.0] {
        let cone = Cone::new(height * (0.23 - tier * 0.045), height * 0.34).mesh().resolution(7);
        let pose = Transform::from_translation(foot.with_y(height * (0.33 + tier * 0.17)));
        woods.add(cone, needles, pose.with_rotation(Quat::from_rotation_y(rng.f32())));
    }
}

fn add_tuft(woods: &mut Model, rng: &mut Rng, foot: Vec3) {
    let color = Color::hsl(between(rng, 85.0, 150.0), 0.4, 0.42);
    for _ in 0..3 {
        let (side, lean) = (around(rng, 0.015), around(rng, 0.07));
        let tip = (foot + lean + Vec3::Y * between(rng, 0.08, 0.24), color);
        let (left, right) = ((foot - side, GRASS), (foot + side, GRASS));
        woods.add_triangle([left, right, tip]);
        woods.add_triangle([right, left, tip]);
    }
}

fn add_stone(woods: &mut Model, rng: &mut Rng, foot: Vec3) {
    let pose = Transform::from_translation(foot)
        .with_rotation(Quat::from_rotation_y(rng.f32() * 3.0))
        .with_scale(vec3(1.3, 0.65, 1.0));
    let grey = Color::hsl(230.0, 0.08, between(rng, 0.32, 0.5));
    woods.add(Sphere::new(between(rng, 0.08, 0.22)).mesh().uv(6, 4), grey, pose);
}
