//! A ring of lights over the pond that fills with the cycle time `t`.

use std::f32::consts::TAU;

use bevy::prelude::*;
use loopwood_bevy::{Loopwood, PoseTime, TickHeard, loop_audio::RecordState};

use crate::shapes::{Model, Painter, bright, facing_player, glow, tint};

const CENTRE: Vec3 = vec3(0.0, 2.3, -5.0);
const RADIUS: f32 = 0.75;
const BEADS: u8 = 32;

/// A light at a fixed `t`.
#[derive(Component)]
struct Bead(f32);

/// The light that travels round the ring. It swells on each beat.
#[derive(Component)]
struct Playhead;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (fill, move_playhead)).add_observer(swell);
}

/// Returns the point on the ring for the cycle time `t`, going clockwise from the top.
pub fn place(t: f32) -> Vec3 {
    CENTRE + Vec2::from_angle(t * TAU).yx().extend(0.0) * RADIUS
}

fn spawn(mut commands: Commands, mut painter: Painter) {
    // A dark track behind the lights keeps them visible against the sunset.
    let night = Color::srgb(0.13, 0.1, 0.24);
    let track = Model::disc(&[(RADIUS - 0.06, night), (RADIUS + 0.06, night)]);
    let upright = Quat::from_rotation_arc(Vec3::Y, Vec3::Z);
    let behind = Transform::from_translation(CENTRE - Vec3::Z * 0.05).with_rotation(upright);
    commands.spawn((painter.draw(track, bright(Color::WHITE)), behind));
    for bead in 0..BEADS {
        let t = f32::from(bead) / f32::from(BEADS);
        let halo = Model::halo(if bead % 4 == 0 { 0.3 } else { 0.16 });
        commands.spawn((Bead(t), painter.draw(halo, glow(Color::BLACK)), facing_player(place(t))));
    }
    let playhead = painter.draw(Model::halo(0.45), glow(Color::WHITE));
    commands.spawn((Playhead, playhead, facing_player(place(0.0))));
}

fn fill(
    (engine, shown): (Res<Loopwood>, Res<PoseTime>),
    beads: Query<(&Bead, &MeshMaterial3d<StandardMaterial>)>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let looper = engine.looper();
    let passed = match looper.record_state() {
        RecordState::Idle => Color::srgb(0.4, 1.0, 0.85),
        RecordState::Armed => Color::srgb(1.0, 0.75, 0.2),
        RecordState::Recording(_) => Color::srgb(1.0, 0.25, 0.2),
    };
    let t = looper.t_at(shown.get()) as f32;
    for (bead, material) in &beads {
        let color = if bead.0 <= t { passed } else { Color::srgb(0.45, 0.45, 0.55) };
        tint(&mut materials, material, color);
    }
}

fn move_playhead(
    (engine, shown): (Res<Loopwood>, Res<PoseTime>),
    mut playhead: Single<&mut Transform, With<Playhead>>,
    time: Res<Time>,
) {
    playhead.translation = place(engine.looper().t_at(shown.get()) as f32);
    playhead.scale.smooth_nudge(&Vec3::ONE, 8.0, time.delta_secs());
}

fn swell(_: On<TickHeard>, mut playhead: Single<&mut Transform, With<Playhead>>) {
    playhead.scale = Vec3::splat(1.7);
}
