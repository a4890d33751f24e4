//! Fireflies. Each belongs to one pitch class, and shines while the keyboard plays that pitch
//! class.

use bevy::prelude::*;
use loopwood_bevy::NoteHeard;

use super::between;
use crate::{
    keyboard::Keyboard,
    shapes::{Model, Painter, facing_player, glow},
};

const COUNT: u8 = 120;

#[derive(Component)]
struct Firefly {
    home: Vec3,
    /// The speed of the firefly's wandering on each axis, in radians a second.
    speed: Vec3,
    pitch_class: usize,
    shine: f32,
}

/// The number of sounding notes in each pitch class.
#[derive(Resource, Default)]
struct Sounding([u32; 12]);

pub fn plugin(app: &mut App) {
    app.init_resource::<Sounding>().add_systems(Startup, spawn).add_systems(Update, fly);
    app.add_observer(listen);
}

fn spawn(mut commands: Commands, mut painter: Painter) {
    let rng = &mut fastrand::Rng::with_seed(3);
    let halo = painter.mesh(Model::halo(0.09));
    let colors: [_; 12] = std::array::from_fn(|class| {
        painter.finish(glow(Color::hsl(30.0 + class as f32 * 6.0, 1.0, 0.65)))
    });
    for pitch_class in (0..12).cycle().take(COUNT.into()) {
        let home = vec3(between(rng, -6.0, 6.0), between(rng, 0.6, 2.8), between(rng, -9.0, -2.5));
        let speed = Vec3::from_array([(); 3].map(|()| between(rng, 0.2, 0.7)));
        let firefly = Firefly { home, speed, pitch_class, shine: 0.0 };
        commands.spawn((firefly, halo.clone(), colors[pitch_class].clone()));
    }
}

fn listen(
    heard: On<NoteHeard>,
    keyboards: Query<(), With<Keyboard>>,
    mut sounding: ResMut<Sounding>,
    mut fireflies: Query<&mut Firefly>,
) {
    if !keyboards.contains(heard.entity) {
        return;
    }
    let class = usize::from(heard.note.key.get() % 12);
    let change = if heard.note.is_start() { 1 } else { -1 };
    sounding.0[class] = sounding.0[class].saturating_add_signed(change);
    for mut firefly in fireflies.iter_mut().filter(|firefly| firefly.pitch_class == class) {
        firefly.shine = firefly.shine.max(heard.note.velocity);
    }
}

fn fly(
    mut fireflies: Query<(&mut Firefly, &mut Transform)>,
    sounding: Res<Sounding>,
    time: Res<Time>,
) {
    for (mut firefly, mut pose) in &mut fireflies {
        if sounding.0[firefly.pitch_class] == 0 {
            firefly.shine.smooth_nudge(&0.0, 2.5, time.delta_secs());
        }
        let drift = (firefly.speed * time.elapsed_secs() + firefly.home).map(f32::sin);
        let size = 0.8 + 0.3 * drift.x + 4.0 * firefly.shine;
        *pose = facing_player(firefly.home + drift * 0.4).with_scale(Vec3::splat(size));
    }
}
