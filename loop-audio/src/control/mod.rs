//! Checks each action against what the game has set up, and sends its messages to the audio thread.
//!
//! All game threads share one [`Control`] behind a lock, which the audio thread never touches. Each
//! call first reads the queues from the audio thread, then performs its action, and then sends its
//! messages. `dispatch.rs` is the place to start reading.
//!
//! Thread: game. Imports: `load`.

mod audio_link;
mod channels;
mod dispatch;
mod inbox;
mod input;
mod installing;
mod instruments;
mod log;
mod notes;
mod opening;
mod poses;
mod regions;
mod remote;
mod scene;
mod schedule;
mod settings;
mod song;
mod space;
mod stretching;
mod surfaces;
mod timing;

use std::sync::Arc;

use loop_core::Transport;

pub use self::input::InputState;
use self::{
    audio_link::AudioLink, channels::Channels, inbox::Inbox, input::InputControl, log::Log,
    remote::RemoteControl, scene::SceneControl, settings::Settings, song::SongControl,
    space::SpaceControl, stretching::Stretching, surfaces::SurfaceTable, timing::Timing,
};
pub(crate) use self::{
    channels::Channel,
    instruments::{InstrumentTable, numbered},
    poses::Pose,
    scene::{Catalog, checked_change, checked_place, checked_sound},
    surfaces::Role,
    timing::{AudibleClock, Stamp},
};
use crate::{
    Config,
    link::{ClockSource, ControlEnd, HostTime, Status},
    load::takes::KeptAudio,
    prepared::SampleMemory,
};

/// The game's side of an engine. Each field handles one subject. An action that involves several
/// fields is a method of `Control` itself.
pub(crate) struct Control {
    pub config: Config,
    pub song: SongControl,
    pub instruments: InstrumentTable,
    pub scene: SceneControl,
    pub space: SpaceControl,
    pub surfaces: SurfaceTable,
    pub input: InputControl,
    pub stretching: Stretching,
    pub remote: RemoteControl,
    /// True while a performance log says when the engine's own actions happen.
    pub is_replaying_log: bool,
    pub timing: Timing,
    pub settings: Settings,
    pub memory: Arc<SampleMemory>,

    pub link: AudioLink,
    pub inbox: Inbox,
    pub channels: Channels,
    pub log: Option<Log>,
}

impl Control {
    pub fn new(
        config: Config,
        end: ControlEnd,
        clock: Arc<dyn ClockSource>,
        memory: Arc<SampleMemory>,
        kept: Arc<KeptAudio>,
    ) -> Self {
        let ControlEnd { messages, reports, receipts, notifications, garbage, status, atomics } =
            end;
        Self {
            config,
            song: SongControl::default(),
            instruments: InstrumentTable::default(),
            scene: SceneControl::default(),
            space: SpaceControl::default(),
            surfaces: SurfaceTable::default(),
            input: InputControl::default(),
            stretching: Stretching::default(),
            remote: RemoteControl::default(),
            is_replaying_log: false,
            timing: Timing::new(clock),
            settings: Settings::default(),
            memory,
            link: AudioLink::new(&config, messages, status, atomics.clone(), kept),
            inbox: Inbox { reports, receipts, notifications, garbage, discarded: <_>::default() },
            channels: Channels::new(atomics, config.events),
            log: config.log_performance.then(Log::default),
        }
    }

    /// Returns the audio thread's state at the end of its last callback.
    pub fn status(&self) -> &Status {
        self.link.status()
    }

    /// Returns the transport as it will be once the queued messages have arrived.
    pub fn transport(&mut self) -> &Transport {
        self.link.transport()
    }

    /// Returns the frame that the player hears at `time`, or now.
    pub fn audible_frame(&self, time: Option<HostTime>) -> f64 {
        self.timing.audible_frame(time, self.status())
    }
}
