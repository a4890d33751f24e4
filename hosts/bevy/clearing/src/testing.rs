//! The clearing's loop machine and keyboard in an app with no window, for tests.

use std::{
    path::Path,
    thread::sleep,
    time::{Duration, Instant},
};

use bevy::{prelude::*, time::TimeUpdateStrategy};
use clap::Parser;
use loopwood_bevy::{
    Loopwood, LoopwoodPlugin, OfflineAudio, Playback, Press, Release, loop_audio::Looper,
};

use crate::{
    keyboard, label::Label, options::Options, panel, sharing, shelter, song, surface::Cap,
};

const FRAME: Duration = Duration::from_millis(50);

/// A game with no window. Dropping it ends the game, as closing the window does.
pub struct Headless(App);

impl Headless {
    /// Starts a game that keeps its songs in `folder`, as a capture does.
    pub fn start(folder: &Path, arguments: &[&str]) -> Result<Self, loopwood_net::Error> {
        let capture = ["clearing", "--capture", folder.to_str().unwrap()];
        let options = Options::parse_from(capture.iter().chain(arguments));
        let playback = Playback::Offline { frame: FRAME };
        let mut app = App::new();
        app.add_plugins((TaskPoolPlugin::default(), AssetPlugin::default(), TransformPlugin))
            .init_asset::<Mesh>()
            .init_asset::<StandardMaterial>()
            .add_plugins(LoopwoodPlugin { playback, ..default() });
        app.add_plugins(bevy::time::TimePlugin)
            .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
        let mut game = Self(app);
        let autosave = song::open(&game.looper(), &options)?;
        let others = sharing::Others(options.sharing.start(game.engine())?);
        game.0.insert_resource(autosave).insert_resource(others).add_plugins((
            sharing::plugin,
            keyboard::plugin,
            panel::plugin,
            shelter::plugin,
        ));
        game.run(2);
        Ok(game)
    }

    pub fn engine(&self) -> &Loopwood {
        self.0.world().resource()
    }

    pub fn world(&mut self) -> &mut World {
        self.0.world_mut()
    }

    pub fn looper(&self) -> Looper {
        self.engine().looper()
    }

    pub fn run(&mut self, frames: usize) {
        (0..frames).for_each(|_| self.0.update());
    }

    /// Runs frames until `condition` is true, to wait for another thread. The time limit only ends
    /// a test that has failed.
    #[track_caller]
    pub fn run_until(&mut self, mut condition: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !condition(self) {
            assert!(start.elapsed() < Duration::from_secs(20), "it did not happen");
            self.run(1);
            sleep(Duration::from_millis(20));
        }
    }

    /// Presses a key or a button for two frames.
    pub fn tap(&mut self, name: &str) {
        let entity = self.entity(name);
        self.0.world_mut().trigger(Press { entity, velocity: 0.8 });
        self.run(2);
        self.0.world_mut().trigger(Release { entity });
        self.run(2);
    }

    /// Records one key from the start of the cycle, and stops the loop.
    pub fn record(&mut self, key: &str) {
        for name in ["Record", key, "Stop"] {
            self.tap(name);
        }
    }

    /// Waits for earlier sounds to die away, and returns the audio of the loop's first second.
    pub fn listen(&mut self) -> Vec<f32> {
        self.run(40);
        self.0.world_mut().resource_mut::<OfflineAudio>().samples.clear();
        self.looper().play().unwrap();
        self.run(20);
        self.looper().stop();
        std::mem::take(&mut self.0.world_mut().resource_mut::<OfflineAudio>().samples)
    }

    /// Returns the text of the named control or label.
    pub fn caption(&mut self, name: &str) -> String {
        let mut entity = self.entity(name);
        while let Some(children) = self.0.world().get::<Children>(entity) {
            entity = children[0];
        }
        self.0.world().get::<Label>(entity).unwrap().text.clone()
    }

    pub fn is_lit(&mut self, name: &str) -> bool {
        let entity = self.entity(name);
        let world = self.0.world();
        let cap = world.entity(world.get::<Children>(entity).unwrap()[0]);
        assert!(cap.contains::<Cap>());
        let material = cap.get::<MeshMaterial3d<StandardMaterial>>().unwrap();
        world.resource::<Assets<StandardMaterial>>().get(material).unwrap().base_color == panel::LIT
    }

    fn entity(&mut self, name: &str) -> Entity {
        let mut named = self.0.world_mut().query::<(Entity, &Name)>();
        named.iter(self.0.world()).find(|(_, it)| it.as_str() == name).expect(name).0
    }
}
