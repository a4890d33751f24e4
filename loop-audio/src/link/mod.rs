//! What crosses between the threads. Every queue is bounded, and made here.

mod message;
mod output_clock;
mod pace;
pub(crate) mod patch;
mod rate_span;
mod zone_index;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use atomic_float::{AtomicF32, AtomicF64};
use loop_core::{Frames, InstrumentId, Report, limits};
pub(crate) use message::{Heard, InstrumentSound, Landing, Message, News, Order, Spent, Status};
pub(crate) use output_clock::{ClockFollower, OutputClock, seconds_since};
pub(crate) use pace::Pace;
pub(crate) use rate_span::RateSpan;
use ringbuf::{
    HeapCons, HeapProd, HeapRb,
    traits::{Producer, Split},
};

use crate::{
    Config,
    scene::{BUSES, HANDLES, Triggers},
    spatial::{EMITTERS, WaitingPoses},
};

/// The last slot is the metronome's, and the channel of the machine's own events.
pub(crate) const METRONOME: InstrumentId = InstrumentId(u8::MAX);
/// The channel of cues and lines. Those before it are the instruments'.
pub(crate) const SCENE_CHANNEL: usize = 256;
/// Instruments in an engine.
pub(crate) const INSTRUMENTS: usize = u8::MAX as usize;
/// Keys that can be down at once.
pub(crate) const HELD_KEYS: usize = 4096;
/// Room past a full queue for all that must get through: a release for every key, a lift for
/// every pedal, a stop for every handle on a cue, a last pose for every emitter, a pause and a stop.
const URGENT_ROOM: usize = HELD_KEYS + INSTRUMENTS + HANDLES + EMITTERS + 2;

/// The game threads' end.
pub(crate) struct ControlEnd {
    pub orders: HeapProd<Order>,
    pub journal: HeapCons<(Frames, Report)>,
    pub landings: HeapCons<(Frames, Landing)>,
    pub news: HeapCons<(Frames, News)>,
    pub spent: HeapCons<Spent>,
    pub status: triple_buffer::Output<Status>,
    pub gauges: Arc<Gauges>,
}

/// The audio thread's end.
pub(crate) struct RenderEnd {
    pub orders: HeapCons<Order>,
    pub journal: HeapProd<(Frames, Report)>,
    pub landings: HeapProd<(Frames, Landing)>,
    pub news: HeapProd<(Frames, News)>,
    pub spent: HeapProd<Spent>,
    pub status: triple_buffer::Input<Status>,
    pub gauges: Arc<Gauges>,
}

impl RenderEnd {
    pub fn note_landing(&mut self, frame: Frames, landing: Landing) {
        let pushed = self.landings.try_push((frame, landing));
        debug_assert!(pushed.is_ok(), "the queue of landings is sized never to fill");
    }

    /// Tells the game, or counts the news as missed.
    #[inline(always)]
    pub fn announce(&mut self, frame: Frames, news: News) {
        if self.news.try_push((frame, news)).is_err() {
            self.gauges.missed[news.channel()].fetch_add(1, Ordering::Relaxed);
        }
    }
}

/// What any thread uses without a lock.
pub(crate) struct Gauges {
    pub t: AtomicF64,
    /// For each channel, the news that found the queue full.
    pub missed: [AtomicU64; SCENE_CHANNEL + 1],
    /// Each bus's meter.
    pub levels: [AtomicF32; BUSES],
    pub triggers: Triggers,
    pub poses: WaitingPoses,
}

/// `voice_slots` is the most voices that exist at once. Each may keep a replaced patch in use.
pub(crate) fn link(
    config: &Config,
    voice_slots: usize,
    status: &Status,
) -> (ControlEnd, RenderEnd) {
    let orders = config.commands + URGENT_ROOM;
    // The control side empties these three before it sends anything. So they need room only for
    // what one queue of orders can cause, with the callback in progress and the take in hand.
    let spent = orders + voice_slots + 1;
    let landings = 2 * orders;
    let journal = 8 * orders + limits::TAKE_NOTES + limits::SOUNDING_NOTES;

    let (orders_in, orders_out) = HeapRb::new(orders).split();
    let (journal_in, journal_out) = HeapRb::new(journal).split();
    let (landings_in, landings_out) = HeapRb::new(landings).split();
    let (news_in, news_out) = HeapRb::new(config.events).split();
    let (spent_in, spent_out) = HeapRb::new(spent).split();
    let (status_in, status_out) = triple_buffer::triple_buffer(status);
    let gauges = Arc::new(Gauges {
        t: 0.0.into(),
        missed: [0; _].map(AtomicU64::new),
        levels: [0.0; _].map(AtomicF32::new),
        triggers: Triggers::new(),
        poses: WaitingPoses::new(),
    });
    let control = ControlEnd {
        orders: orders_in,
        journal: journal_out,
        landings: landings_out,
        news: news_out,
        spent: spent_out,
        status: status_out,
        gauges: gauges.clone(),
    };
    let render = RenderEnd {
        orders: orders_out,
        journal: journal_in,
        landings: landings_in,
        news: news_in,
        spent: spent_in,
        status: status_in,
        gauges,
    };
    (control, render)
}
