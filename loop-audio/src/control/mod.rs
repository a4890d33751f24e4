//! The game threads' side: cheap handles onto one locked [`Control`].
//!
//! Every call first takes in what the audio thread has done, then acts, then sends its orders.
//! The audio thread never touches the lock.

#![allow(clippy::disallowed_types, reason = "only the audio thread must not lock")]

mod channels;
mod emitter;
mod emitters;
mod engine;
mod event;
mod hands;
mod instrument;
mod listener;
mod loaded;
mod log;
mod looper;
mod outbox;
pub(crate) mod patches;
mod perform;
mod poses;
mod rack;
mod scene;
mod stats;
mod sync;
mod timing;

use std::time::Instant;

pub use emitter::Emitter;
pub use engine::Engine;
pub use event::{CueEvent, Event, Events, LooperEvent, NoteEvent, NoteEventKind};
pub use hands::Hands;
pub use instrument::{HeldNote, Instrument};
pub use listener::Listener;
use loop_core::{Editor, RecordingId, Replica, Report, Transport};
pub use looper::Looper;
use ringbuf::HeapCons;
pub use scene::{CuePlan, Mixer, PlayingCue, Scene};
pub use stats::Stats;
pub(crate) use timing::Stamp;

use self::{
    channels::Channels, emitters::Emitters, log::Log, outbox::Outbox, poses::Poses, rack::Rack,
    timing::Timing,
};
use crate::{
    Config, Frames,
    link::{ControlEnd, Landing, Message, News, Spent, Status},
    spatial::Acoustics,
};

struct Control {
    config: Config,
    editor: Editor,
    /// How many of the machine's inputs must still land before all expected takes have ended.
    inputs_before_expected_takes: usize,
    garbage: sync::Garbage,
    rack: Rack,
    left_songs: perform::LeftSongs,
    playfield: perform::Playfield,
    scene: perform::SceneState,
    emitters: Emitters,
    acoustics: Acoustics,
    poses: Poses,
    outbox: Outbox,
    channels: Channels,
    timing: Timing,
    log: Option<Log>,
    dropped_commands: u64,
    /// The number that the last `Record` or `Capture` set aside.
    reserved: RecordingId,
    /// Scratch space, so that a live note allocates nothing.
    messages: Vec<Message>,
    status: triple_buffer::Output<Status>,
    journal: HeapCons<(Frames, Report)>,
    landings: HeapCons<(Frames, Landing)>,
    news: HeapCons<(Frames, News)>,
    spent: HeapCons<Spent>,
}

impl Control {
    fn new(config: Config, link: ControlEnd) -> Self {
        Self {
            config,
            editor: Editor::default(),
            inputs_before_expected_takes: 0,
            garbage: sync::Garbage::default(),
            rack: Rack::default(),
            left_songs: perform::LeftSongs::default(),
            playfield: perform::Playfield::default(),
            scene: perform::SceneState::default(),
            emitters: Emitters::default(),
            acoustics: Acoustics::default(),
            poses: Poses::default(),
            outbox: Outbox::new(
                link.orders,
                config.commands,
                Replica::new(config.rate),
                link.gauges.clone(),
            ),
            channels: Channels::new(link.gauges, config.events),
            timing: Timing::default(),
            log: config.log_performance.then(Log::default),
            dropped_commands: 0,
            reserved: RecordingId(0),
            messages: vec![],
            status: link.status,
            journal: link.journal,
            landings: link.landings,
            news: link.news,
            spent: link.spent,
        }
    }

    fn status(&self) -> &Status {
        self.status.output_buffer()
    }

    /// The transport once the orders on their way have landed, so a game reads what it has set.
    fn transport(&mut self) -> &Transport {
        if self.outbox.replica.inputs_on_their_way() == 0 {
            return &self.status.output_buffer().transport;
        }
        self.outbox.replica.transport()
    }

    /// The frame being heard at `time`, or now.
    fn audible_frame(&self, time: Option<Instant>) -> f64 {
        self.timing.audible_frame(time, self.status())
    }
}
