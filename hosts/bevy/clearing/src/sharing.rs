//! The other players of a shared loop, whose sticks are seen on the same instruments.

use std::collections::BTreeMap;

use bevy::prelude::*;
use loopwood_bevy::{DrawnTip, LoopwoodSystems, Stick, loop_audio::share::PlayerNumber};
use loopwood_net::Network;

use crate::{
    shapes::{Painter, matte},
    stick::{self, REACH},
};

/// The most sticks that are drawn for one player.
const STICKS: usize = 2;
/// A stick that is further away than this, in metres, is not drawn.
const FARTHEST: f32 = 100.0;
/// The colours of players with neighbouring numbers are this far apart, in degrees of hue.
const HUE_STEP: f32 = 137.5;

/// The link to the other players, if the loop is shared.
#[derive(Resource)]
pub struct Others(pub Option<Network>);

/// Another player's stick, and which of their sticks it is.
#[derive(Component)]
struct OthersStick(PlayerNumber, usize);

pub fn plugin(app: &mut App) {
    app.add_systems(Update, (draw_sticks, log_notices))
        .add_systems(PostUpdate, send_sticks.after(LoopwoodSystems::Follow));
}

/// Sets the player's presence to the places of each stick's hand and tip.
fn send_sticks(
    others: Res<Others>,
    sticks: Query<(&GlobalTransform, &DrawnTip), With<Stick>>,
) -> Result {
    let Some(network) = &others.0 else { return Ok(()) };
    let points = sticks
        .iter()
        .take(STICKS)
        .flat_map(|(it, tip)| [it.translation() + it.back() * REACH, tip.0]);
    let bytes = points.flat_map(|point| point.to_array()).flat_map(f32::to_le_bytes);
    Ok(network.session().set_presence(&Vec::from_iter(bytes))?)
}

/// Returns the poses of the sticks in a presence, except any that make no sense.
fn read_sticks(presence: &[u8]) -> Vec<Transform> {
    let numbers = Vec::from_iter(presence.as_chunks().0.iter().copied().map(f32::from_le_bytes));
    let pose = |numbers: &[f32; 6]| {
        let (hand, tip) = (Vec3::from_slice(numbers), Vec3::from_slice(&numbers[3..]));
        let direction = (tip - hand).try_normalize().filter(|_| tip.length() < FARTHEST)?;
        let pose = Transform::from_translation(tip - direction * REACH);
        Some(pose.with_rotation(Quat::from_rotation_arc(Vec3::Y, direction)))
    };
    numbers.as_chunks().0.iter().take(STICKS).filter_map(pose).collect()
}

fn draw_sticks(
    others: Res<Others>,
    mut drawn: Query<(Entity, &OthersStick, &mut Transform)>,
    mut painter: Painter,
    mut commands: Commands,
) {
    let Some(session) = others.0.as_ref().map(Network::session) else { return };
    let mut poses = BTreeMap::new();
    for player in session.players().into_iter().map(|it| it.number) {
        let sticks = read_sticks(&session.presence(player)).into_iter().enumerate();
        poses.extend(sticks.map(|(index, pose)| ((player, index), pose)));
    }
    for (entity, &OthersStick(player, index), mut transform) in &mut drawn {
        match poses.remove(&(player, index)) {
            Some(pose) => *transform = pose,
            None => commands.entity(entity).despawn(),
        }
    }
    for ((player, index), pose) in poses {
        let colour = Color::hsl(f32::from(player.0) * HUE_STEP % 360.0, 0.7, 0.6);
        commands
            .spawn(painter.draw(stick::model(colour), matte()))
            .insert((OthersStick(player, index), pose));
    }
}

fn log_notices(others: Res<Others>) {
    while let Some(notice) = others.0.as_ref().and_then(Network::next_notice) {
        info!("{notice}");
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use tempfile::TempDir;

    use super::*;
    use crate::testing::Headless;

    fn seen(game: &mut Headless) -> Vec<Vec3> {
        let mut sticks = game.world().query_filtered::<&Transform, With<OthersStick>>();
        sticks.iter(game.world()).map(|it| it.transform_point(Vec3::Y * REACH)).collect()
    }

    #[test]
    fn a_guest_gets_the_song_in_a_new_file_and_its_stick_is_seen_until_it_leaves() {
        let (here, there) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let key = here.path().join("key").display().to_string();
        let mut host =
            Headless::start(here.path(), &["--share", "127.0.0.1:0", "--key", &key]).unwrap();
        host.record("C4");
        let address = host.world().resource::<Others>().0.as_ref().unwrap().address().to_string();
        let own = there.path().join("clearing.ron");
        fs::write(&own, "mine").unwrap();
        let join = ["--join", &address, "--key", &key, "--song", own.to_str().unwrap()];
        assert!(Headless::start(there.path(), &join).is_err());

        let mut guest = Headless::start(there.path(), &join[..4]).unwrap();
        guest.world().spawn((Stick, Transform::from_xyz(0.5, 2.0, -1.0)));
        host.run_until(|host| {
            guest.run(1);
            seen(host).len() == 1 && guest.looper().song().recordings().count() == 1
        });
        assert!(seen(&mut host)[0].distance(Vec3::new(0.5, 2.0, -1.0)) < 1e-5);
        assert!(seen(&mut guest).is_empty());
        drop(guest);
        host.run_until(|host| seen(host).is_empty());
        assert_eq!(fs::read_to_string(own).unwrap(), "mine");
        assert!(fs::read_to_string(there.path().join("joined.ron")).unwrap().contains("C4"));
    }

    #[test]
    fn a_presence_that_makes_no_sense_draws_nothing() {
        for number in [f32::NAN, f32::INFINITY, 1e9, 0.0] {
            let numbers = [0.0, 0.0, 0.0, number, 0.0, 0.0];
            assert_eq!(read_sticks(numbers.map(f32::to_le_bytes).as_flattened()), []);
        }
    }
}
