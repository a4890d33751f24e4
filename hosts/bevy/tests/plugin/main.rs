//! The plugin in a headless app, against the offline renderer.

mod assets;
mod despawning;
mod drum;
mod editing;
#[cfg(all(feature = "device", feature = "openxr"))]
mod headset_audio;
mod logged;
mod microphone;
mod places;
mod playing;
mod regions;
mod reloading;
mod scene_files;
mod sharing;
mod space;
#[cfg(feature = "openxr")]
mod xr;

use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, Assets};
use bevy_ecs::prelude::*;
use bevy_transform::{TransformPlugin, components::Transform};
use loopwood_bevy::{
    Instrument, Loopwood, LoopwoodPlugin, OfflineAudio, Playback, PresetAsset, loop_audio::Preset,
};

/// One app frame, which is 480 frames of audio.
const FRAME: Duration = Duration::from_millis(10);

struct Game(App);

#[derive(Resource)]
struct Seen<E: Message>(Vec<E>);

impl Game {
    fn new() -> Self {
        Self::with(AssetPlugin::default(), Playback::Offline { frame: FRAME })
    }

    fn with(assets: AssetPlugin, playback: Playback) -> Self {
        logged::start();
        let mut app = App::new();
        let loopwood = LoopwoodPlugin { playback, ..LoopwoodPlugin::default() };
        app.add_plugins((TaskPoolPlugin::default(), assets, TransformPlugin, loopwood));
        Self(app)
    }

    fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    fn engine(&self) -> Loopwood {
        self.0.world().resource::<Loopwood>().clone()
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.world().spawn(bundle).id()
    }

    fn builtin(&mut self, name: &str) -> Instrument {
        let mut presets = self.world().resource_mut::<Assets<PresetAsset>>();
        Instrument::new(name, presets.add(Preset::builtin(name).unwrap()))
    }

    fn spawn_builtin(&mut self, name: &str) -> Entity {
        let instrument = self.builtin(name);
        self.spawn(instrument)
    }

    /// Runs some frames, and returns their audio.
    fn run(&mut self, frames: usize) -> Vec<f32> {
        (0..frames).for_each(|_| self.0.update());
        std::mem::take(&mut self.world().resource_mut::<OfflineAudio>().samples)
    }

    /// Runs frames until `condition` is true, to wait for work on other threads.
    #[track_caller]
    fn run_until(&mut self, mut condition: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !condition(self) {
            assert!(start.elapsed() < Duration::from_secs(30), "it did not happen");
            self.0.update();
            std::thread::sleep(FRAME);
        }
    }

    /// Moves an entity down by 1 cm a frame.
    fn lower(&mut self, entity: Entity, frames: usize) -> Vec<f32> {
        let step = |_| {
            self.world().get_mut::<Transform>(entity).unwrap().translation.y -= 0.01;
            self.run(1)
        };
        (0..frames).flat_map(step).collect()
    }

    /// Adds a system that collects every message of type `E`, for `seen` to return.
    fn watch<E: Message + Clone>(&mut self) {
        let keep = |mut new: MessageReader<E>, mut seen: ResMut<Seen<E>>| {
            seen.0.extend(new.read().cloned());
        };
        self.0.insert_resource(Seen::<E>(vec![])).add_systems(bevy_app::Last, keep);
    }

    fn seen<E: Message>(&self) -> &[E] {
        &self.0.world().resource::<Seen<E>>().0
    }
}

/// Returns the peak levels of the left and right channels.
fn peaks(audio: &[f32]) -> [f32; 2] {
    [0, 1].map(|side| audio.iter().skip(side).step_by(2).fold(0.0, |peak, it| it.abs().max(peak)))
}
