//! The queues and messages between the game's threads and the audio thread. Every queue is bounded,
//! and neither end ever waits for the other.
//!
//! Thread: any. Imports: `prepared`.

mod chunk_requests;
mod cue_change;
mod host_time;
mod input;
mod latest_values;
mod load_meter;
mod message;
mod output_clock;
mod playing_cues;
mod rate_span;
mod scene_change;
mod space_change;
mod tag;
mod ticket_queue;
mod triggers;
mod waiting_poses;

use std::sync::{
    Arc,
    atomic::{self, AtomicBool, AtomicU64, Ordering},
};

use atomic_float::{AtomicF32, AtomicF64};
use loop_core::{Frames, InstrumentId, Report, limits};
use ringbuf::{
    HeapCons, HeapProd, HeapRb,
    traits::{Producer, Split},
};

pub(crate) use self::{
    chunk_requests::{ChunkRequest, ChunkRequester, ChunkRequests, ChunkWorker, SamplerClock},
    cue_change::{CueChange, CueSound, Place, Play},
    host_time::VirtualClock,
    input::{
        ControlPages, FeedState, InputSource, OutputProgress, RenderPages, STALL_SECONDS, UsedPage,
    },
    load_meter::LoadMeter,
    message::{
        Garbage, Heard, InputTiming, InstrumentSound, Message, Notification, Receipt, Status,
        TimedMessage,
    },
    output_clock::{ClockFollower, OutputClock},
    playing_cues::{FoundSlot, PLAYING_CUES, PlayingCues},
    rate_span::RateSpan,
    scene_change::{Pair, SceneChange, Started},
    space_change::{EMITTERS, EmitterId, LONGEST_STEP_SECONDS, SpaceChange, Travel},
    tag::{BUSES, Part, Tag, VOICE_BUSES, voice_bus_index},
    triggers::{CueSlot, HANDLES, Trigger},
};
pub use self::{
    host_time::{ClockSource, HostTime, SystemClock},
    input::InputFeed,
};
use self::{triggers::Triggers, waiting_poses::WaitingPoses};
use crate::{
    Config,
    config::{INSTRUMENTS, voice_slots},
};

/// The last instrument id belongs to the metronome. It is also the event channel of the loop
/// machine's own events.
pub(crate) const METRONOME: InstrumentId = InstrumentId(u8::MAX);
/// The event channel of cues and scheme lines. The lower channels belong to the instruments.
pub(crate) const SCENE_CHANNEL: usize = 256;
/// The event channel of the ends of cues.
pub(crate) const CUE_END_CHANNEL: usize = 257;

/// The event channel of the MIDI clock's pulses, which is the last.
pub(crate) const PULSE_CHANNEL: usize = 258;
/// The number of keys that can be down at once.
pub(crate) const HELD_KEYS: usize = 4096;

/// The numbers of keys that other players can hold down, and of expressions that they can have away
/// from rest, all together.
pub(crate) const REMOTE_KEYS: usize = 1024;
pub(crate) const REMOTE_EXPRESSIONS: usize = 256;
/// Extra slots in the message queue for the messages that must never be refused: a release for
/// every key, a lift for every pedal, a stop for every cue handle, a last pose for every emitter, a
/// pause and a stop.
const URGENT_ROOM: usize =
    HELD_KEYS + REMOTE_KEYS + REMOTE_EXPRESSIONS + INSTRUMENTS + HANDLES + EMITTERS + 2;

/// The game threads' ends of the queues.
pub(crate) struct ControlEnd {
    pub messages: HeapProd<TimedMessage>,
    pub reports: HeapCons<(Frames, Report)>,
    pub receipts: HeapCons<(Frames, Receipt)>,
    pub notifications: HeapCons<(Frames, Notification)>,
    pub garbage: HeapCons<Garbage>,
    pub status: triple_buffer::Output<Status>,
    pub atomics: Arc<SharedAtomics>,
}

/// The audio thread's ends of the queues.
pub(crate) struct RenderEnd {
    pub messages: HeapCons<TimedMessage>,
    pub reports: HeapProd<(Frames, Report)>,
    pub receipts: HeapProd<(Frames, Receipt)>,
    pub notifications: HeapProd<(Frames, Notification)>,
    pub garbage: HeapProd<Garbage>,
    pub status: triple_buffer::Input<Status>,
    pub atomics: Arc<SharedAtomics>,
}

impl RenderEnd {
    pub fn send_receipt(&mut self, frame: Frames, receipt: Receipt) {
        let pushed = self.receipts.try_push((frame, receipt));
        debug_assert!(pushed.is_ok(), "the queue of receipts is sized never to fill");
    }

    /// Sends a notification to the game, or counts it as missed if the queue is full.
    #[inline(always)]
    pub fn announce(&mut self, frame: Frames, notification: Notification) {
        if self.notifications.try_push((frame, notification)).is_err() {
            self.atomics.missed[notification.channel()].fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// The state that any thread can use without a lock.
pub(crate) struct SharedAtomics {
    pub t: AtomicF64,
    /// The number of notifications on each event channel that were dropped because the queue was
    /// full.
    pub missed: [AtomicU64; PULSE_CHANNEL + 1],
    /// The level on each bus's meter.
    pub levels: [AtomicF32; BUSES],
    /// The level on each instrument's meter, once `is_metering` has been set.
    pub instrument_levels: [AtomicF32; 256],
    pub is_metering: AtomicBool,
    /// The level on the audio input's meter.
    pub input_level: AtomicF32,
    /// True once the engine has had an input or a clip, and so has background work.
    pub has_audio: AtomicBool,
    pub triggers: Triggers,
    pub playing_cues: PlayingCues,
    pub poses: WaitingPoses,
}

/// The work that other threads do for the audio of takes.
pub(crate) trait BackgroundWork: Send + Sync {
    /// Does all that is due on the calling thread, for a render that cannot wait for real time.
    fn catch_up(&self);
}

/// Makes both ends of every queue.
pub(crate) fn connect(config: &Config, status: &Status) -> (ControlEnd, RenderEnd) {
    let messages = config.commands + URGENT_ROOM;
    // The control side empties these three queues before it sends anything. So they need room only
    // for the results of one full message queue, the callback in progress and the take in progress.
    // Each voice may also hold a replaced patch, which becomes garbage when the voice ends.
    let garbage = messages + voice_slots(config.voices) + 1;
    let receipts = 2 * messages + input::MOST_SPARE_PAGES;
    let reports = 8 * messages
        + limits::TAKE_NOTES
        + limits::TAKE_SEGMENTS
        + limits::SOUNDING_NOTES
        + limits::TAKE_CLIPS;

    let (messages_in, messages_out) = HeapRb::new(messages).split();
    let (reports_in, reports_out) = HeapRb::new(reports).split();
    let (receipts_in, receipts_out) = HeapRb::new(receipts).split();
    let (notifications_in, notifications_out) = HeapRb::new(config.events).split();
    let (garbage_in, garbage_out) = HeapRb::new(garbage).split();
    let (status_in, status_out) = triple_buffer::triple_buffer(status);
    let atomics = Arc::new(SharedAtomics {
        t: 0.0.into(),
        missed: [0; _].map(AtomicU64::new),
        levels: [0.0; _].map(AtomicF32::new),
        instrument_levels: [0.0; _].map(AtomicF32::new),
        is_metering: false.into(),
        input_level: 0.0.into(),
        has_audio: false.into(),
        triggers: Triggers::new(),
        playing_cues: PlayingCues::new(),
        poses: WaitingPoses::new(),
    });
    let control = ControlEnd {
        messages: messages_in,
        reports: reports_out,
        receipts: receipts_out,
        notifications: notifications_out,
        garbage: garbage_out,
        status: status_out,
        atomics: atomics.clone(),
    };
    let render = RenderEnd {
        messages: messages_out,
        reports: reports_in,
        receipts: receipts_in,
        notifications: notifications_in,
        garbage: garbage_in,
        status: status_in,
        atomics,
    };
    (control, render)
}
