use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use note_library::Problem;
use parking_lot::Mutex;

use super::worker::Worker;
use crate::{
    link::{ChunkRequests, ChunkWorker},
    prepared::SampleMemory,
};

/// The interval at which the worker polls for work. Waking it would take a system call on the audio
/// thread.
const POLL: Duration = Duration::from_millis(20);

/// The thread that reads an engine's streamed samples. The thread ends when the engine and its
/// renderer have both been dropped.
pub(crate) struct Streamer {
    shared: Arc<Shared>,
    /// Set on first use. It holds `None` if the target has no threads.
    thread: OnceLock<Option<JoinHandle<()>>>,
}

struct Shared {
    worker: Mutex<Worker>,
    problem: Mutex<Option<Problem>>,
    stopping: AtomicBool,
}

impl Streamer {
    pub fn new(requests: ChunkRequests, memory: Arc<SampleMemory>) -> Self {
        let worker = Worker::new(requests, memory);
        let shared = Shared { worker: worker.into(), problem: None.into(), stopping: false.into() };
        Self { shared: Arc::new(shared), thread: OnceLock::new() }
    }

    /// Starts the thread unless it is already running, and returns whether samples can stream.
    pub fn start(&self) -> bool {
        let spawn = || {
            let shared = Arc::clone(&self.shared);
            let thread = thread::Builder::new().name("loopwood-stream".into());
            thread.spawn(move || shared.run()).ok()
        };
        self.thread.get_or_init(spawn).is_some()
    }
}

impl ChunkWorker for Streamer {
    fn catch_up(&self) {
        while self.shared.step() {}
    }

    fn problem(&self) -> Option<Problem> {
        self.shared.problem.lock().clone()
    }
}

impl Drop for Streamer {
    fn drop(&mut self) {
        self.shared.stopping.store(true, Ordering::Relaxed);
        if let Some(thread) = self.thread.take().flatten() {
            thread.thread().unpark();
            drop(thread.join());
        }
    }
}

impl Shared {
    fn run(&self) {
        while !self.stopping.load(Ordering::Relaxed) {
            if !self.step() {
                thread::park_timeout(POLL);
            }
        }
    }

    fn step(&self) -> bool {
        let mut worker = self.worker.lock();
        worker.step().unwrap_or_else(|problem| {
            *self.problem.lock() = Some(problem);
            true
        })
    }
}
