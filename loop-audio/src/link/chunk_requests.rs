//! The queue on which voices ask the streaming threads for chunks.

use std::sync::{
    Arc,
    atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
};

use note_library::Problem;
use ringbuf::{
    HeapCons, HeapProd, HeapRb,
    traits::{Producer, Split},
};

use crate::prepared::{SlotState, Wave};

/// The requests that the queue holds for each voice. A voice asks again if there is no room.
const REQUESTS_A_VOICE: usize = 2;

pub(crate) struct ChunkRequest {
    pub wave: Arc<Wave>,
    pub number: usize,
    /// The frame of output on which a voice will reach the chunk.
    pub due: u64,
}

/// The sampler's time and rate, for the threads that prepare its samples.
pub(crate) struct SamplerClock {
    frame: AtomicU64,
    rate: AtomicU32,
}

impl SamplerClock {
    pub fn new(rate: u32) -> Self {
        Self { frame: 0.into(), rate: rate.into() }
    }

    /// Returns the first frame of the block that is about to be rendered.
    pub fn frame(&self) -> u64 {
        self.frame.load(Relaxed)
    }

    pub fn rate(&self) -> u32 {
        self.rate.load(Relaxed)
    }

    pub fn set(&self, frame: u64, rate: u32) {
        self.frame.store(frame, Relaxed);
        self.rate.store(rate, Relaxed);
    }
}

/// The audio thread's end of the queue.
pub(crate) struct ChunkRequester {
    requests: HeapProd<ChunkRequest>,
    pub clock: Arc<SamplerClock>,
}

/// The streaming threads' end of the queue.
pub(crate) struct ChunkRequests {
    pub requests: HeapCons<ChunkRequest>,
    pub clock: Arc<SamplerClock>,
}

/// The worker that answers the requests. An offline render calls it between blocks, but the audio
/// thread never does.
pub(crate) trait ChunkWorker: Send + Sync {
    /// Answers requests on the calling thread, or waits until another thread has answered one.
    fn catch_up(&self);

    /// Returns the cause of the last read that failed.
    fn problem(&self) -> Option<Problem>;
}

impl ChunkRequester {
    pub fn new(rate: u32, voices: usize) -> (Self, ChunkRequests) {
        let (sent, received) = HeapRb::new(REQUESTS_A_VOICE * voices).split();
        let clock = Arc::new(SamplerClock::new(rate));
        (
            Self { requests: sent, clock: Arc::clone(&clock) },
            ChunkRequests { requests: received, clock },
        )
    }

    /// Marks a chunk as wanted at `now`, and asks for it if nobody has. Returns its state.
    pub fn want(&mut self, wave: &Arc<Wave>, number: usize, now: u64, due: u64) -> SlotState {
        let Some(slot) = wave.slot(number) else { return SlotState::Ready };
        let state = slot.mark(now);
        let request = || ChunkRequest { wave: Arc::clone(wave), number, due };
        if state == SlotState::Empty && self.requests.try_push(request()).is_err() {
            slot.cancel();
        }
        state
    }
}
