//! Times a frame of the plugin in a headless app, for `scripts/bench features`.
//!
//! The argument multiplies the number of entities. Each line of output has a feature, its job and
//! the CPU seconds of a frame, which ends before the audio is rendered.

use std::time::Duration;

use bevy_app::{App, PostUpdate, TaskPoolPlugin, Update};
use bevy_asset::{AssetPlugin, Assets};
use bevy_ecs::prelude::*;
use bevy_transform::{TransformPlugin, components::Transform};
use cpu_time::ProcessTime;
use loopwood_bevy::{
    ActiveBank, BankAsset, Cue, Emitter, EmitterSettings, Instrument, Key, Listener,
    LoopwoodPlugin, LoopwoodSystems, Pad, Playback, PresetAsset, Room, Stick, Touched,
    loop_audio::{Bank, Preset, hands::Face},
};

/// The number of frames in a round, in which each stick makes one stroke.
const STROKE_FRAMES: u32 = 20;
const ROUNDS: usize = 10;

/// The CPU time at which the plugin last finished with a frame, and the touches so far.
#[derive(Resource)]
struct Finished(ProcessTime, usize);

fn main() -> Result {
    let scale: usize = std::env::args().nth(1).map_or(Ok(1), |it| it.parse())?;
    let (surfaces, sticks, emitters) = (100 * scale, 2 * scale, 30 * scale);
    println!("A frame, empty\tno entities\t{}", frame(0, 0, 0, 0)?);
    println!("A frame, 10 sticks\t{surfaces} surfaces\t{}", frame(surfaces, 10, 0, 0)?);
    println!("A frame, 100 surfaces\t{sticks} sticks\t{}", frame(100, sticks, 0, 0)?);
    println!("A frame, moving emitters\t{emitters} emitters\t{}", frame(0, 0, emitters, 0)?);
    println!("A frame, changing cues in a room\t{emitters} cues\t{}", frame(0, 0, 0, emitters)?);
    Ok(())
}

/// Returns the mean CPU seconds of a frame, in the cheapest round.
fn frame(surfaces: usize, sticks: usize, emitters: usize, cues: usize) -> Result<f64> {
    let mut app = App::new();
    let playback = Playback::Offline { frame: Duration::from_millis(10) };
    app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TransformPlugin));
    app.add_plugins(LoopwoodPlugin { playback, ..LoopwoodPlugin::default() });
    app.insert_resource(Finished(ProcessTime::now(), 0));
    app.add_systems(Update, (swing, change_cues));
    app.add_systems(PostUpdate, finish.after(LoopwoodSystems::Follow));
    spawn(app.world_mut(), surfaces, sticks, emitters)?;
    if cues > 0 {
        spawn_cues(app.world_mut(), cues)?;
    }

    let mut update = |_| {
        let start = ProcessTime::now();
        app.update();
        app.world().resource::<Finished>().0.duration_since(start)
    };
    let rounds = (0..ROUNDS).map(|_| (0..STROKE_FRAMES).map(&mut update).sum::<Duration>());
    let least = rounds.min().unwrap_or_default();
    assert!(app.world().resource::<Finished>().1 >= sticks * (ROUNDS - 1), "a stick missed");
    Ok((least / STROKE_FRAMES).as_secs_f64())
}

/// Spawns a row of alternating pads and keys, and spreads the sticks along it.
fn spawn(world: &mut World, surfaces: usize, sticks: usize, emitters: usize) -> Result {
    let kit = world.resource_mut::<Assets<PresetAsset>>().add(Preset::builtin("kit")?);
    let kit = world.spawn(Instrument::new("kit", kit)).id();
    let place = |index: usize| Transform::from_xyz(index as f32 * 0.1, 0.0, 0.0);
    for index in 0..surfaces {
        match index % 2 {
            0 => world.spawn((Pad::new(kit, "snare", Face::disc(0.04)), place(index))),
            _ => world.spawn((Key::new(kit, "kick", Face::disc(0.04)), place(index))),
        };
    }
    world.spawn_batch((0..sticks).map(|index| (Stick, place(index * surfaces / sticks))));
    world.spawn_batch((0..emitters).map(|index| (Emitter, place(index))));
    world.spawn(Listener { headphones: true });
    Ok(())
}

fn spawn_cues(world: &mut World, cues: usize) -> Result {
    let bank = world.resource_mut::<Assets<BankAsset>>().add(BankAsset(Bank::builtin("forest")?));
    world.insert_resource(ActiveBank(bank));
    world.spawn(Room::default());
    world.spawn_batch((0..cues).map(|_| (Cue::new("fire"), EmitterSettings::default())));
    Ok(())
}

fn change_cues(mut cues: Query<(&mut Cue, &mut EmitterSettings, &Transform)>) {
    for (mut cue, mut settings, transform) in &mut cues {
        let height = transform.translation.y.abs();
        (cue.pitch, settings.occlusion) = (1.0 + height, height);
    }
}

type Moving = Or<(With<Stick>, With<Emitter>)>;

fn swing(mut moving: Query<&mut Transform, Moving>, mut frame: Local<u32>) {
    *frame += 1;
    let turn = std::f32::consts::TAU * *frame as f32 / STROKE_FRAMES as f32;
    moving.iter_mut().for_each(|mut it| it.translation.y = 0.04 + 0.06 * turn.cos());
}

fn finish(mut finished: ResMut<Finished>, mut touches: MessageReader<Touched>) {
    *finished = Finished(ProcessTime::now(), finished.1 + touches.read().count());
}
