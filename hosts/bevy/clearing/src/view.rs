//! The window, the cameras and the listener.

use bevy::{
    core_pipeline::tonemapping::Tonemapping,
    light::cluster::{ClusterConfig, GlobalClusterSettings},
    prelude::*,
};
use bevy_mod_xr::camera::XrCamera;
use loopwood_bevy::Listener;

use crate::{options::Options, scenery};

/// The camera that draws the window. With a headset, it gives a spectator's view.
#[derive(Component)]
#[require(MeshPickingCamera)]
pub struct WindowCamera;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (spawn, cluster_lights_on_cpu))
        .add_systems(Update, follow_head)
        .add_observer(configure_camera);
}

pub fn window(height: u32) -> WindowPlugin {
    let resolution = (height * 16 / 9, height).into();
    let window = Window { title: "Loopwood".into(), resolution, ..default() };
    WindowPlugin { primary_window: Some(window), ..default() }
}

fn spawn(mut commands: Commands, options: Res<Options>) {
    let pose = Transform::from_xyz(0.0, 1.74, 1.17).looking_at(vec3(0.0, 1.36, -1.0), Vec3::Y);
    let lens = PerspectiveProjection { fov: 58f32.to_radians(), ..default() };
    commands.spawn((WindowCamera, Camera3d::default(), Projection::from(lens), pose));
    commands.spawn((Listener { headphones: !options.speakers }, pose));
}

/// Clusters lights on the CPU. With only two lamps, that is cheaper than a GPU pass for each view.
fn cluster_lights_on_cpu(mut settings: ResMut<GlobalClusterSettings>) {
    settings.gpu_clustering = None;
}

/// Applies the render settings to each new camera. This is an observer because a headset's cameras
/// are spawned with each session.
fn configure_camera(camera: On<Add, Camera3d>, options: Res<Options>, mut commands: Commands) {
    let antialiasing = if options.rough { Msaa::Off } else { Msaa::Sample4 };
    let look = (antialiasing, ClusterConfig::Single, Tonemapping::None, scenery::fog());
    commands.entity(camera.entity).insert(look);
}

/// Puts the listener between the headset's eyes, or at the window's camera if there is no headset.
fn follow_head(
    mut listener: Single<&mut Transform, With<Listener>>,
    eyes: Query<&GlobalTransform, With<XrCamera>>,
    window: Single<&GlobalTransform, With<WindowCamera>>,
) {
    let mut eyes = eyes.iter();
    let left = eyes.next().unwrap_or(*window);
    let right = eyes.next().unwrap_or(left);
    listener.translation = left.translation().midpoint(right.translation());
    listener.rotation = left.rotation().slerp(right.rotation(), 0.5);
}
