//! The Loopwood loop machine as a Bevy plugin.
//!
//! ```ignore
//! App::new().add_plugins((DefaultPlugins, LoopwoodPlugin::default())).run();
//! ```
//!
//! Add [`LoopwoodPlugin`] after Bevy's asset and transform plugins. Then a [`Listener`],
//! [`Emitter`]s, [`Instrument`]s, [`Pad`]s, [`Key`]s, [`Button`]s and [`Stick`]s are components,
//! and the rest of the engine is the [`Loopwood`] resource. `docs/bevy.md` is an introduction,
//! and this reference has the detail.
//!
//! The crate uses Bevy's ECS and asset crates, and no renderer. It re-exports [`loop_audio`], and
//! has the same features for audio hosts. Import [`Button`], [`Key`], [`Press`] and [`Release`] by
//! name, because Bevy has types with those names too.
//!
//! # Components
//!
//! Each component follows the position and rotation of its `GlobalTransform`. A face's size is in
//! metres, whatever the scale. Poses are read in `PostUpdate`, and are timed by [`PoseTime`]. For a
//! mouse or a keyboard, trigger [`Press`] and [`Release`] on a surface. Anything that the engine
//! refuses, such as a note that a preset lacks, is logged.
//!
//! Components are reflected, so inspectors can edit them and scene files can hold them. A change to
//! a field reaches the engine in the same frame, and restarts no sound. If the engine refuses the
//! new value, the old one stays in force.
//!
//! # Events
//!
//! Every event that the plugin raises can be observed, or read with a `MessageReader`.
//!
//! - [`NoteHeard`] is raised on the instrument's entity in `PreUpdate`, once its sound reaches the
//!   player by the frame's [`PoseTime`].
//! - [`TickHeard`], [`SectionHeard`], [`LooperHeard`], [`CueHeard`] and [`CueEndHeard`] are raised
//!   at the same point, on no entity. [`CueEnded`] is raised then on the entity of a [`Cue`].
//! - [`Touched`] is raised on the surface at once.
//! - [`BankLoaded`] and [`SongOpened`] are raised when their asset is in the engine.
//! - [`PeerMessage`] and [`SessionChanged`] are raised while there is a [`SharedLoop`].
//!
//! # Assets
//!
//! ```ignore
//! commands.spawn(Instrument::new("keys", server.load("piano.ron"))); // A PresetAsset.
//! commands.insert_resource(ActiveBank(server.load("forest.ron"))); // A BankAsset, or a pack.
//! commands.insert_resource(ActiveSong(server.load("song.ron"))); // A SongAsset.
//! commands.spawn(Instrument::new("drums", server.load("embedded://loopwood/kit"))); // A built-in.
//! ```
//!
//! Assets may come from any asset source, and samples are decoded off the main thread. With Bevy's
//! `file_watcher` feature, saving an asset or any file that it names reloads it. If the new version
//! is broken, the last good version keeps playing. After a failed load, save the asset itself
//! again.
//!
//! An asset's files stay in memory in their encoded form, and long samples are decoded as they
//! play. To stream from disk instead, add `Preset::load(path)?` to `Assets<PresetAsset>`.

mod assets;
mod bank;
mod cue;
mod emitter_settings;
mod heard;
mod instrument;
mod job;
#[cfg(feature = "device")]
mod microphone;
mod owned;
mod playback;
mod pressing;
mod reflect;
mod room;
mod sharing;
mod song;
mod space;
mod stick;
mod store;
mod surface;
#[cfg(feature = "openxr")]
mod xr;

use std::ops::Deref;

pub use assets::{BankAsset, PresetAsset, SongAsset};
pub use bank::{ActiveBank, BankLoaded};
use bevy_app::{App, First, Last, Plugin, PostUpdate, PreUpdate};
use bevy_asset::AssetEventSystems;
use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use bevy_transform::TransformSystems;
pub use cue::Cue;
pub use emitter_settings::EmitterSettings;
pub use heard::{CueEndHeard, CueEnded, CueHeard, LooperHeard, NoteHeard, SectionHeard, TickHeard};
pub use instrument::{Instrument, InstrumentHandle};
pub use loop_audio;
use loop_audio::{Config, Engine, Error};
#[cfg(feature = "device")]
pub use microphone::Microphone;
#[cfg(feature = "device")]
pub use playback::LoopwoodOutput;
pub use playback::{MixerRenderer, OfflineAudio, Playback, PoseTime};
pub use pressing::{Press, Release};
pub use room::Room;
pub use sharing::{PeerMessage, SessionChanged, SharedLoop};
pub use song::{ActiveSong, SongOpened};
pub use space::{Emitter, EmitterHandle, Listener};
pub use stick::{DrawnTip, Stick, Touched};
pub use surface::{Button, Depth, Key, Pad, Region, TipPlace};
#[cfg(feature = "openxr")]
pub use xr::enable_xr_extensions;

/// Starts an engine, and keeps it in step with the world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoopwoodPlugin {
    /// The engine's settings. If any is out of range, an error is logged and the defaults are used.
    pub config: Config,
    /// The destination of the audio.
    pub playback: Playback,
}

/// The engine: its looper, scene, mixer and all else that is not a component.
#[derive(Clone, Debug, Resource)]
pub struct Loopwood(Engine);

impl Deref for Loopwood {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        &self.0
    }
}

/// The plugin's system sets, for ordering other systems around them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LoopwoodSystems {
    /// Runs in `PreUpdate`, and raises the events whose sound has reached the player.
    Hear,
    /// Runs in `PostUpdate`, after transforms have propagated, and updates the engine from the
    /// world.
    Follow,
    /// Runs in `PostUpdate` after `Follow`, and raises a [`SharedLoop`]'s messages. Send them after it.
    Share,
}

impl Plugin for LoopwoodPlugin {
    fn build(&self, app: &mut App) {
        let started = self.playback.start(self.config, app).or_else(|error| {
            log::error!("Loopwood uses its default settings: {error}");
            self.playback.start(Config::default(), app)
        });
        let engine = started.expect("the default settings are in range");
        app.insert_resource(heard::EngineEvents(engine.events())).insert_resource(Loopwood(engine));
        app.init_resource::<bank::LoadingBank>().init_resource::<owned::OwnedInstruments>();
        assets::register(app);
        heard::register(app);
        reflect::register(app);
        sharing::register(app);
        #[cfg(feature = "device")]
        app.register_type::<Microphone>()
            .add_systems(PostUpdate, microphone::follow.in_set(LoopwoodSystems::Follow));
        #[cfg(feature = "openxr")]
        xr::register(app);
        app.add_message::<Touched>().add_message::<BankLoaded>().add_message::<SongOpened>();
        app.add_observer(pressing::press).add_observer(pressing::release);
        app.add_observer(stick::lose).add_observer(surface::release_on_discard);

        let follow = (
            (space::add_emitters, space::move_emitters, space::move_listener).chain(),
            (emitter_settings::send, room::follow).chain(),
            (instrument::install, owned::remove_unclaimed, instrument::link_emitters).chain(),
            (bank::load, song::open, cue::play, cue::send_changes).chain(),
            (surface::place, surface::follow).chain(),
            (stick::track, stick::move_sticks, stick::log_refusals).chain(),
            (surface::read_depths, surface::read_places),
        );
        let after = LoopwoodSystems::Follow.after(TransformSystems::Propagate);
        app.configure_sets(PostUpdate, after.after(AssetEventSystems))
            .add_systems(First, playback::begin_frame)
            .add_systems(PreUpdate, heard::raise.in_set(LoopwoodSystems::Hear))
            .add_systems(PostUpdate, follow.chain().in_set(LoopwoodSystems::Follow))
            .add_systems(Last, playback::render_offline.run_if(resource_exists::<OfflineAudio>));
    }
}

/// Logs an error from the engine, because a system has no caller to return it to.
fn logged<T>(entity: Entity, outcome: Result<T, Error>) -> Option<T> {
    outcome.inspect_err(|error| log::warn!("{entity}: {error}")).ok()
}

/// Removes the plugin's `State` from an entity. Use it as the `on_remove` hook of the component
/// that the state belongs to.
fn also_remove<State: Bundle>(mut world: DeferredWorld, hook: HookContext) {
    world.commands().entity(hook.entity).try_remove::<State>();
}

/// Raises an event both as a message, for systems to read, and as a trigger, for observers.
fn announce<E>(commands: &mut Commands, event: E)
where
    E: Message + Clone + for<'a> Event<Trigger<'a>: Default>,
{
    commands.write_message(event.clone()).trigger(event);
}
