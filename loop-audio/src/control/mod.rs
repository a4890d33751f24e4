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
mod timing;

use std::{borrow::Cow, time::Instant};

pub use emitter::Emitter;
pub use engine::Engine;
pub use event::{CueEvent, Event, Events, LooperEvent, NoteEvent, NoteEventKind};
pub use hands::Hands;
pub use instrument::{HeldNote, Instrument};
pub use listener::Listener;
use loop_core::{Editor, RecordingId, Transport};
pub use looper::Looper;
use ringbuf::{HeapCons, traits::Consumer};
pub use scene::{CuePlan, Mixer, PlayingCue, Scene};
pub use stats::Stats;
pub(crate) use timing::Stamp;

use self::{
    channels::Channels, emitters::Emitters, log::Log, outbox::Outbox, poses::Poses, rack::Rack,
    timing::Timing,
};
use crate::{
    Config, Frames,
    link::{ControlEnd, Entry, Message, News, Spent, Status},
    spatial::Acoustics,
};

struct Control {
    config: Config,
    editor: Editor,
    rack: Rack,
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
    journal: HeapCons<(Frames, Entry)>,
    news: HeapCons<(Frames, News)>,
    spent: HeapCons<Spent>,
}

impl Control {
    fn new(config: Config, link: ControlEnd) -> Self {
        Self {
            config,
            editor: Editor::default(),
            rack: Rack::default(),
            playfield: perform::Playfield::default(),
            scene: perform::SceneState::default(),
            emitters: Emitters::default(),
            acoustics: Acoustics::default(),
            poses: Poses::default(),
            outbox: Outbox::new(link.orders, config.commands, link.gauges.clone()),
            channels: Channels::new(link.gauges, config.events),
            timing: Timing::default(),
            log: config.log_performance.then(Log::default),
            dropped_commands: 0,
            reserved: RecordingId(0),
            messages: vec![],
            status: link.status,
            journal: link.journal,
            news: link.news,
            spent: link.spent,
        }
    }

    fn status(&self) -> &Status {
        self.status.output_buffer()
    }

    /// Takes in all that the audio thread had done by the end of its last callback, and no more.
    /// What a call does then depends only on that frame, which lets a log replay it exactly.
    fn sync(&mut self) {
        self.status.update();
        let status = self.status.output_buffer();
        let now = status.transport.now();
        while let Some((frame, entry)) = pop_before(&mut self.journal, now) {
            match (entry, &mut self.log) {
                (Entry::Report(report), _) => self.editor.absorb(report),
                (Entry::Landed(heard), Some(log)) => log.land(frame, heard, &status.span),
                (Entry::Landed(_), None) => {}
            }
        }
        while let Some((frame, news)) = pop_before(&mut self.news, now) {
            self.channels.publish(frame, news, status.transport.rate());
        }
        while let Some(spent) = self.spent.try_pop() {
            if let Spent::Patch(_) = spent {
                self.rack.retiring -= 1;
            }
        }
        self.outbox.forget_taken(status.orders_taken);
        if self.outbox.check_room(1).is_ok()
            && let Some(snapshot) = self.editor.take_snapshot()
        {
            self.outbox.send_untimed(Message::Snapshot(snapshot));
        }
        self.send_waiting_poses();
    }

    /// The transport once the orders on their way have landed, so a game reads what it has set.
    fn transport(&self) -> Cow<'_, Transport> {
        let transport = &self.status().transport;
        if self.outbox.on_their_way().next().is_none() {
            return Cow::Borrowed(transport);
        }
        Cow::Owned(transport.after(self.editor.song().clone(), self.outbox.on_their_way()))
    }

    /// The frame being heard at `time`, or now.
    fn audible_frame(&self, time: Option<Instant>) -> f64 {
        self.timing.audible_frame(time, self.status())
    }
}

fn pop_before<T>(queue: &mut HeapCons<(Frames, T)>, end: Frames) -> Option<(Frames, T)> {
    queue.first().filter(|(frame, _)| *frame < end)?;
    queue.try_pop()
}
