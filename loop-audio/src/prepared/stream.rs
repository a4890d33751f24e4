//! The part of a long sample that is read from its file as it plays.
//!
//! Each chunk has a [`Slot`], which all voices share. A voice marks the slots ahead of it with the
//! time, and asks for those that are empty. The streaming threads fill them, and empty slots that
//! have not been marked lately when memory runs short. Times are frames of output.

use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use note_library::{SampleReader, SampleSource};
use try_lock::TryLock;

use super::Charge;
use crate::dsp::{BandLimiter, Chunk};

/// The seconds of audio that are prepared ahead of a voice. A read may take this long before it is
/// late.
pub(crate) const SECONDS_AHEAD: f64 = 0.65;
/// The most frames that pass before a voice marks its slots again.
pub(crate) const MARK_INTERVAL: u64 = 4096;

/// Everything that is needed to make a wave's later chunks, and the places to keep them.
pub(crate) struct Stream {
    pub source: SampleSource,
    pub format: SampleFormat,
    pub limiter: Arc<BandLimiter>,
    pub slots: Box<[Slot]>,
}

/// A sample's rate, channels, length and loop, as its file's header gives them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SampleFormat {
    pub rate: f64,
    pub channels: usize,
    pub frames: usize,
    pub sustain_loop: Option<Range<usize>>,
}

impl SampleFormat {
    pub fn of(reader: &SampleReader) -> Self {
        Self {
            rate: reader.rate(),
            channels: reader.channels(),
            frames: reader.frames(),
            sustain_loop: reader.sustain_loop(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SlotState {
    Empty,
    Requested,
    Ready,
    Failed,
}

/// The place for one chunk of a stream.
#[derive(Default)]
pub(crate) struct Slot {
    /// The time of the last mark, and in the lowest two bits the [`SlotState`]. They share a word so
    /// that a slot cannot be emptied just as it is marked.
    status: AtomicU64,
    /// A ready slot is never evicted while it is marked, so a voice that has marked it always gets
    /// the lock.
    chunk: TryLock<Option<(Chunk, Charge)>>,
}

impl Slot {
    /// Marks the slot as wanted at `now`, and returns the state that it had. An empty slot becomes
    /// requested, and the caller must then send the request or call [`cancel`](Self::cancel).
    pub fn mark(&self, now: u64) -> SlotState {
        let mut before = SlotState::Empty;
        self.update(|marked, state| {
            // A failed slot keeps the time of its failure, and is tried again a little later.
            let is_retried = state == SlotState::Failed && !is_wanted(marked, now);
            before = if is_retried { SlotState::Empty } else { state };
            match before {
                SlotState::Failed => None,
                SlotState::Empty => Some((now, SlotState::Requested)),
                state => Some((now, state)),
            }
        });
        before
    }

    /// Withdraws a request.
    pub fn cancel(&self) {
        self.update(|marked, _| Some((marked, SlotState::Empty)));
    }

    /// Withdraws a request if no voice wants the chunk any more, and returns whether it did.
    pub fn cancel_if_unwanted(&self, now: u64) -> bool {
        self.update(|marked, _| (!is_wanted(marked, now)).then_some((marked, SlotState::Empty)))
    }

    /// Answers a request, with `None` if the chunk could not be read.
    pub fn fill(&self, chunk: Option<(Chunk, Charge)>) {
        let state = if chunk.is_some() { SlotState::Ready } else { SlotState::Failed };
        self.replace(chunk);
        self.update(|marked, _| Some((marked, state)));
    }

    /// Empties a ready slot and returns its chunk, unless a voice wants it.
    pub fn evict(&self, now: u64) -> Option<Chunk> {
        self.cancel_if_unwanted(now).then(|| Some(self.replace(None)?.0))?
    }

    /// Returns the frames since the slot was last marked.
    pub fn idle_frames(&self, now: u64) -> u64 {
        now.saturating_sub(self.status.load(Ordering::Relaxed) >> 2)
    }

    pub(super) fn chunk(&self) -> Option<Chunk> {
        let is_ready = self.status.load(Ordering::Acquire) & 3 == SlotState::Ready as u64;
        is_ready.then(|| Some(self.chunk.try_lock()?.as_ref()?.0.clone()))?
    }

    fn replace(&self, chunk: Option<(Chunk, Charge)>) -> Option<(Chunk, Charge)> {
        loop {
            // The audio thread holds the lock only while it clones the chunk.
            match self.chunk.try_lock() {
                Some(mut held) => return std::mem::replace(&mut held, chunk),
                None => std::hint::spin_loop(),
            }
        }
    }

    /// Changes the mark and the state together, and returns whether `change` gave new values.
    fn update(&self, mut change: impl FnMut(u64, SlotState) -> Option<(u64, SlotState)>) -> bool {
        use SlotState::*;
        let change = |status: u64| {
            let state = [Empty, Requested, Ready, Failed][status as usize & 3];
            change(status >> 2, state).map(|(marked, state)| marked << 2 | state as u64)
        };
        self.status.fetch_update(Ordering::AcqRel, Ordering::Acquire, change).is_ok()
    }
}

fn is_wanted(marked: u64, now: u64) -> bool {
    now <= marked + 2 * MARK_INTERVAL
}
