//! Rays round the ring that show the waveform of the newest take of audio.

use std::f32::consts::TAU;

use bevy::prelude::*;
use loopwood_bevy::{Loopwood, loop_audio::RecordState};

use crate::{
    panel, ring,
    shapes::{Model, Painter, bright},
};

const RAYS: usize = 128;
/// The distance from the ring's middle line to the foot of a ray, and the length of the longest.
const GAP: f32 = 0.08;
const LONGEST: f32 = 0.4;

/// The ray for one share of the cycle.
#[derive(Component)]
struct Ray(usize);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, show);
}

fn spawn(mut commands: Commands, mut painter: Painter) {
    let mut model = Model::default();
    model.add(
        Rectangle::new(0.022, LONGEST),
        Color::WHITE,
        Transform::from_xyz(0.0, LONGEST / 2.0, 0.0),
    );
    let drawn = painter.draw(model, bright(Color::srgb(0.4, 1.0, 0.85)));
    for ray in 0..RAYS {
        let t = (ray as f32 + 0.5) / RAYS as f32;
        let turn = Quat::from_rotation_z(-t * TAU);
        let pose =
            Transform::from_translation(ring::place(t) + turn * Vec3::Y * GAP).with_rotation(turn);
        commands.spawn((Ray(ray), drawn.clone(), pose, Visibility::Hidden));
    }
}

fn show(engine: Res<Loopwood>, mut rays: Query<(&Ray, &mut Transform, &mut Visibility)>) {
    let (looper, mut levels) = (engine.looper(), [0.0; RAYS]);
    if let RecordState::Recording(take) = looper.record_state() {
        looper.outline(take, &mut levels);
    } else if let Some(newest) =
        panel::recordings(&looper).iter().rfind(|it| !it.clips().is_empty())
    {
        looper.outline(newest.id, &mut levels);
    }
    for (ray, mut pose, mut visibility) in &mut rays {
        // The root lets a quiet voice show.
        let length = levels[ray.0].min(1.0).sqrt();
        visibility.set_if_neq(if length > 0.0 {
            Visibility::Inherited
        } else {
            Visibility::Hidden
        });
        pose.set_if_neq(pose.with_scale(vec3(1.0, length.max(0.01), 1.0)));
    }
}
