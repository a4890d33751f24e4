use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use note_library::Problem;
use parking_lot::{Condvar, Mutex};

use super::{
    chunk_reader::ChunkReader,
    schedule::{Job, Schedule},
};
use crate::{
    dsp::Chunk,
    link::{ChunkRequests, ChunkWorker},
    prepared::SampleMemory,
};

/// The interval at which the first thread polls for work. Waking it would take a system call on the
/// audio thread.
const POLL: Duration = Duration::from_millis(20);
/// The second thread sleeps until this many requests are waiting.
const BACKLOG_FOR_HELP: usize = 64;

/// The two threads that read an engine's streamed samples. They end when the engine and its
/// renderer have both been dropped.
pub(crate) struct Streamer {
    shared: Arc<Shared>,
    /// Set on first use. It is empty if the target has no threads.
    threads: OnceLock<Vec<JoinHandle<()>>>,
}

struct Shared {
    schedule: Mutex<Schedule>,
    /// Signalled whenever a job ends.
    finished: Condvar,
    stopping: AtomicBool,
}

impl Streamer {
    pub fn new(requests: ChunkRequests, memory: Arc<SampleMemory>) -> Self {
        let schedule = Schedule::new(requests, memory).into();
        let shared = Shared { schedule, finished: Condvar::new(), stopping: false.into() };
        Self { shared: Arc::new(shared), threads: OnceLock::new() }
    }

    /// Starts the threads unless they are already running, and returns whether samples can stream.
    pub fn start(&self) -> bool {
        let builder = || thread::Builder::new().name("loopwood-stream".into());
        let spawn = || {
            let [first, second] = [(); 2].map(|()| Arc::clone(&self.shared));
            let Ok(helper) = builder().spawn(move || second.run(None)) else { return vec![] };
            let to_wake = helper.thread().clone();
            let poller = builder().spawn(move || first.run(Some(to_wake)));
            std::iter::once(helper).chain(poller).collect()
        };
        self.threads.get_or_init(spawn).len() == 2
    }
}

impl ChunkWorker for Streamer {
    fn catch_up(&self) {
        while self.shared.step().is_some() {}
        let mut schedule = self.shared.schedule.lock();
        if schedule.is_reading() {
            self.shared.finished.wait(&mut schedule);
        }
    }

    fn problem(&self) -> Option<Problem> {
        self.shared.schedule.lock().problem.clone()
    }
}

impl Drop for Streamer {
    fn drop(&mut self) {
        self.shared.stopping.store(true, Ordering::Relaxed);
        for thread in self.threads.take().unwrap_or_default() {
            thread.thread().unpark();
            drop(thread.join());
        }
    }
}

impl Shared {
    /// Works until the streamer is dropped. The thread that is given a `helper` to wake is the one
    /// that polls.
    fn run(&self, helper: Option<thread::Thread>) {
        while !self.stopping.load(Ordering::Relaxed) {
            match (self.step(), &helper) {
                (Some(backlog), Some(helper)) if backlog >= BACKLOG_FOR_HELP => helper.unpark(),
                (Some(_), _) => {}
                (None, Some(_)) => thread::park_timeout(POLL),
                (None, None) => thread::park(),
            }
        }
    }

    /// Does the most urgent job, if there is one, and those that follow it in its file. Returns the
    /// number of requests that are left.
    fn step(&self) -> Option<usize> {
        let mut job = self.schedule.lock().take_job()?;
        loop {
            let made = self.make_chunk(&mut job);
            let mut schedule = self.schedule.lock();
            let next = schedule.finish(job, made);
            self.finished.notify_all();
            let Some(next) = next else { return Some(schedule.backlog()) };
            job = next;
        }
    }

    fn make_chunk(&self, Job { wave, number, reader }: &mut Job) -> Result<Chunk, Problem> {
        #[expect(clippy::expect_used, reason = "a job is made only for a chunk that has a slot")]
        let stream = wave.stream.as_ref().expect("only a stream has slots");
        let open = || {
            ChunkReader::open(stream).or_else(|_| self.schedule.lock().open_after_failure(stream))
        };
        let opened = reader.take().map_or_else(open, Ok);
        reader.insert(opened?).chunk(stream, &wave.layout, *number)
    }
}
