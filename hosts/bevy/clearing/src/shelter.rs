//! A stone shelter that comes down over the player, so that the instruments can be heard in a room.

use bevy::prelude::*;
use fastrand::Rng;
use loopwood_bevy::{
    Loopwood, Room,
    loop_audio::{self, Absorption, Bus},
};

use crate::shapes::{Model, Painter, matte};

const SIZE: Vec3 = vec3(5.6, 3.0, 5.6);
/// The shelter waits out of sight at this height. It has no floor, so it passes through nothing on
/// its way down.
const AWAY: f32 = 12.0;
const METRES_A_SECOND: f32 = 6.0;
const COURSES: u8 = 6;
const BLOCKS_A_COURSE: u8 = 7;
/// The front wall has an opening that is this many blocks wide, which leaves a view of the ring.
const OPENING: u8 = 3;

#[derive(Component, Default)]
pub struct Shelter {
    pub is_wanted: bool,
}

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, travel);
}

fn spawn(mut commands: Commands, mut painter: Painter) {
    let room = loop_audio::Room {
        position: [0.0, SIZE.y / 2.0, 0.0],
        // The floor is trodden earth, and the opening takes nearly half of the front.
        floor: Some(Absorption([0.08, 0.15, 0.3])),
        front: Some(Absorption([0.47; 3])),
        reverb: 0.5,
        ..loop_audio::Room::new(SIZE.to_array(), Absorption::STONE)
    };
    let pose = Transform::from_xyz(0.0, AWAY, 0.0);
    commands.spawn((
        Shelter::default(),
        Room(room),
        pose,
        Visibility::Hidden,
        painter.draw(stones(), matte()),
    ));
}

fn stones() -> Model {
    let (mut model, mut rng) = (Model::default(), Rng::with_seed(2));
    let mut add = |size: Vec3, pose: Transform| {
        let grey = Color::hsl(30.0 + 20.0 * rng.f32(), 0.1, 0.42 + 0.2 * rng.f32());
        model.add(Cuboid::from_size(size - 0.02 + Vec3::Z * 0.1 * rng.f32()), grey, pose);
    };
    let block = vec3(SIZE.x / f32::from(BLOCKS_A_COURSE), SIZE.y / f32::from(COURSES), 0.35);
    let middle = BLOCKS_A_COURSE / 2;
    for (wall, course) in (0..4_u8).flat_map(|wall| (0..COURSES).map(move |it| (wall, it))) {
        let turn = Transform::from_rotation(Quat::from_rotation_y(
            f32::from(wall) * std::f32::consts::FRAC_PI_2,
        ));
        let is_open = |place: u8| wall == 0 && place.abs_diff(middle) <= OPENING / 2;
        for place in (0..BLOCKS_A_COURSE).filter(|&place| !is_open(place)) {
            let (x, y) = (f32::from(place) - f32::from(middle), f32::from(course) + 0.5);
            add(
                block,
                turn * Transform::from_xyz(x * block.x, y * block.y, -(SIZE.z + block.z) / 2.0),
            );
        }
    }
    for place in 0..BLOCKS_A_COURSE {
        let x = (f32::from(place) - f32::from(middle)) * block.x;
        add(vec3(block.x + 0.02, 0.25, SIZE.z + 0.8), Transform::from_xyz(x, SIZE.y + 0.125, 0.0));
    }
    model
}

/// Moves the shelter towards its place. The room moves with it, and the walls dull the night outside.
fn travel(
    shelter: Single<(&Shelter, &mut Transform, &mut Visibility)>,
    (time, engine): (Res<Time>, Res<Loopwood>),
) {
    let (shelter, mut pose, mut visibility) = shelter.into_inner();
    let (height, target) = (pose.translation.y, if shelter.is_wanted { 0.0 } else { AWAY });
    if height != target {
        let step = METRES_A_SECOND * time.delta_secs();
        pose.translation.y = target.clamp(height - step, height + step);
        let is_away = pose.translation.y == AWAY;
        *visibility = if is_away { Visibility::Hidden } else { Visibility::Inherited };
        let cutoff = 2000.0 * 9_f32.powf(pose.translation.y / AWAY);
        if let Err(error) = engine.mixer().set_low_pass(Bus::Ambience, (!is_away).then_some(cutoff))
        {
            warn!("the night was not dulled: {error}");
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Headless;

    #[test]
    fn a_loop_rings_in_the_shelter_and_is_as_before_once_that_has_gone() {
        let folder = tempfile::tempdir().unwrap();
        let mut game = Headless::start(folder.path(), &[]).unwrap();
        game.record("C4");
        let mut late_energy = |taps: &[&str]| {
            taps.iter().for_each(|name| game.tap(name));
            game.run(60);
            (game.listen()[64_000..].iter().map(|it| it * it).sum::<f32>(), game.is_lit("Shelter"))
        };
        let (open, inside, after) =
            (late_energy(&[]), late_energy(&["Shelter"]), late_energy(&["Shelter"]));
        assert!(
            inside.0 > 10.0 * open.0 && after.0 <= 1.01 * open.0,
            "{open:?} {inside:?} {after:?}"
        );
        assert_eq!([open.1, inside.1, after.1], [false, true, false]);
    }
}
