//! Carries the audio input from its callback to the audio thread, and from there to the game's side.
//!
//! ```text
//! InputFeed ── blocks ──► audio thread ── filled pages ──► editor
//!                              ▲────────── spare pages ───────┘
//! ```

mod arrivals;
mod feed;

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering},
};

use atomic_float::AtomicF64;
use loop_core::{Audio, Frames, InputHistory, InputPage, PAGE_FRAMES, limits};
use ringbuf::{
    HeapCons, HeapProd, HeapRb,
    traits::{Observer, Producer, Split},
};

pub use self::feed::InputFeed;
use super::OutputClock;
use crate::dsp::Row;

/// The seconds of input that each queue holds, in case its reader stalls.
const QUEUE_SECONDS: usize = 4;
/// The audio thread sends a receipt for each spare page that it fills, so their number is bounded.
pub(super) const MOST_SPARE_PAGES: usize = 4096;
/// An input has stalled if its frames are this many seconds overdue.
pub(crate) const STALL_SECONDS: f64 = 1.5;

/// One block of the input, at the output's rate.
pub(crate) struct InputBlock {
    /// The number of the block's first frame.
    pub first: i64,
    pub rows: [Row; 2],
}

/// The place that the audio thread takes its input from.
pub(crate) enum InputSource {
    Feed(FeedEnd),
    /// Audio at the output's rate, which begins as the input opens.
    Audio(Audio),
}

/// The audio thread's end of an [`InputFeed`].
pub(crate) struct FeedEnd {
    pub blocks: HeapCons<InputBlock>,
    pub output: triple_buffer::Input<Option<OutputProgress>>,
    pub is_stereo: bool,
}

/// How far the output had come at the end of its last callback.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OutputProgress {
    pub clock: Option<OutputClock>,
    pub delivered: Frames,
    pub rate: u32,
}

/// What the game's side can see of an [`InputFeed`].
#[derive(Debug, Default)]
pub(crate) struct FeedState {
    /// The seconds from a sound to the arrival of its frame.
    pub latency: AtomicF64,
    /// The seconds by which a frame may reach the audio thread after its turn.
    pub lateness: AtomicF64,
    is_dropped: AtomicBool,
    /// The reason why the feed ended, unless the game chose to end it.
    pub problem: OnceLock<Arc<str>>,
}

impl FeedState {
    pub fn is_dropped(&self) -> bool {
        self.is_dropped.load(Ordering::Acquire)
    }
}

/// A page on its way from the audio thread.
pub(crate) enum UsedPage {
    /// The page has just been filled.
    Filled(InputPage),
    /// The audio thread no longer needs the page, and must not free it.
    Retired(#[expect(dead_code, reason = "held only to be dropped")] InputPage),
}

/// The audio thread's pages. They are allocated when an input first opens.
pub(crate) struct RenderPages {
    pub history: InputHistory,
    pub spare: HeapCons<Arc<[f32]>>,
    pub used: HeapProd<UsedPage>,
}

/// The game's ends of the queues of pages.
pub(crate) struct ControlPages {
    spare: HeapProd<Arc<[f32]>>,
    pub used: HeapCons<UsedPage>,
}

impl ControlPages {
    /// Makes both ends of the queues, for an output of this rate.
    pub fn connect(rate: u32) -> (Self, Box<RenderPages>) {
        let pages_a_second = (rate as usize).div_ceil(PAGE_FRAMES);
        let spares = (2 * QUEUE_SECONDS * pages_a_second).min(MOST_SPARE_PAGES);
        let ((spare_in, spare), (used, used_out)) =
            (HeapRb::new(spares).split(), HeapRb::new(2 * spares).split());
        // The extra minute covers the lag before a take that is too long has ended.
        let history = InputHistory::with_capacity(
            (limits::AUDIO_TAKE_SECONDS as usize + 60) * pages_a_second,
        );
        let mut pages = Self { spare: spare_in, used: used_out };
        pages.refill();
        (pages, Box::new(RenderPages { history, spare, used }))
    }

    /// Replaces the spare pages that the audio thread has taken.
    pub fn refill(&mut self) {
        let wanted = self.spare.vacant_len();
        self.spare.push_iter((0..wanted).map(|_| [0.0; PAGE_FRAMES].into()));
    }
}
