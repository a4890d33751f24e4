//! Tests with a headset's frames, from a runtime that has no clock. The clearing's tests cover a
//! runtime that has a clock.

use std::time::{Duration, Instant};

use bevy_asset::AssetPlugin;
use bevy_mod_openxr::resources::{OxrFrameState, Pipelined};
use loopwood_bevy::{Playback, PoseTime};

use crate::{FRAME, Game};

/// The display period. It is far longer than a test takes, so that whole periods can be counted
/// reliably.
const PERIOD: Duration = Duration::from_secs(1000);

fn begin_headset_frame(game: &mut Game) {
    game.world().insert_resource(OxrFrameState(openxr::FrameState {
        predicted_display_time: openxr::Time::from_nanos(1),
        predicted_display_period: PERIOD.try_into().unwrap(),
        should_render: true,
    }));
}

fn next_pose_time(game: &mut Game) -> Instant {
    game.0.update();
    game.world().resource::<PoseTime>().get()
}

fn periods_ahead(game: &mut Game) -> u64 {
    let before = Instant::now();
    (next_pose_time(game) - before).as_secs() / PERIOD.as_secs()
}

#[test]
fn poses_hold_at_the_display_time_for_as_long_as_the_headset_gives_frames() {
    let mut game = Game::with(AssetPlugin::default(), Playback::Mixer);
    assert_eq!(periods_ahead(&mut game), 0);
    begin_headset_frame(&mut game);
    assert_eq!(periods_ahead(&mut game), 2);
    game.world().init_resource::<Pipelined>();
    begin_headset_frame(&mut game);
    assert_eq!(periods_ahead(&mut game), 3);
    assert_eq!(periods_ahead(&mut game), 0);
}

#[test]
fn a_headset_leaves_the_offline_clock_alone() {
    let mut game = Game::new();
    let first = next_pose_time(&mut game);
    begin_headset_frame(&mut game);
    assert_eq!(next_pose_time(&mut game) - first, FRAME);
}
