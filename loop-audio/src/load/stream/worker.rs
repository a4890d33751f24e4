use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use note_library::Problem;
use ringbuf::{
    HeapCons, HeapProd,
    traits::{Consumer, Observer, Producer},
};

use super::{SECONDS_AHEAD, chunk_reader::ChunkReader};
use crate::{
    dsp::Chunk,
    link::{Feed, FeedServer, FeedWriter, MAX_READ_AHEAD, Request, Spare},
    prepared::Stream,
};

/// Makes the chunks of every streaming voice, the most urgent first.
pub(super) struct Worker {
    requests: HeapCons<Request>,
    spares: HeapProd<Spare>,
    jobs: Vec<Job>,
    /// The number of files that may stay open. It is lowered if the system turns out to allow
    /// fewer.
    max_open_files: usize,
}

/// The read state of one streaming voice.
struct Job {
    writer: FeedWriter,
    stream: Arc<Stream>,
    reader: Option<ChunkReader>,
    /// The number of the next chunk to make.
    next: usize,
    /// The number of further chunks that the voice's queue has room for.
    room: usize,
    started: Instant,
    chunk_time: Duration,
}

impl Worker {
    pub fn new(FeedServer { requests, spares }: FeedServer) -> Self {
        Self { requests, spares, jobs: vec![], max_open_files: usize::MAX }
    }

    /// Fills the queue of spare feeds that voices take from. Call this once.
    pub fn fill_spares(&mut self) {
        self.spares.push_iter(std::iter::repeat_with(Feed::spare));
    }

    /// Makes the most urgent chunk, and returns whether any chunk was needed. If a read fails, that
    /// voice gets no more chunks.
    pub fn step(&mut self) -> Result<bool, Problem> {
        self.take_requests();
        let wanting = self.jobs.iter().enumerate().filter(|(_, job)| job.wants_chunk());
        let Some((index, _)) = wanting.min_by_key(|(_, job)| job.deadline()) else {
            return Ok(false);
        };
        let made = self.make_chunk(index);
        if made.is_err() {
            self.jobs.swap_remove(index);
        }
        made.map(|()| true)
    }

    fn take_requests(&mut self) {
        while let Some(request) = self.requests.try_pop() {
            match request {
                Request::Open { writer, stream, frames_a_second } => {
                    self.jobs.push(Job::new(writer, stream, frames_a_second));
                }
                Request::Close(feed) => drop((feed, self.spares.try_push(Feed::spare()))),
            }
        }
        self.jobs.retain_mut(|job| {
            job.room += job.writer.played.clear();
            job.writer.ready.read_is_held()
        });
    }

    fn make_chunk(&mut self, index: usize) -> Result<(), Problem> {
        let mut reader = self.jobs[index].reader.take().map_or_else(|| self.open(index), Ok)?;
        let may_stay_open = self.open_files() < self.max_open_files;
        let job = &mut self.jobs[index];
        let chunk = reader.chunk(&job.stream.file, job.next)?;
        drop(job.writer.ready.try_push(Box::new(chunk)));
        job.next += 1;
        job.room -= 1;
        job.reader = (may_stay_open && job.next < job.stream.chunks()).then_some(reader);
        Ok(())
    }

    /// Opens a job's file. A process may be allowed as few as 256 open files, so after a failure
    /// this closes another job's file and tries again. If that works, the limit was the cause. The
    /// worker then keeps only half as many files open and leaves the rest to the game. Voices
    /// beyond that number reopen their file for each chunk.
    fn open(&mut self, index: usize) -> Result<ChunkReader, Problem> {
        let stream = Arc::clone(&self.jobs[index].stream);
        ChunkReader::open(&stream.file).or_else(|_| {
            let open = self.open_files();
            self.close_files(1);
            let reader = ChunkReader::open(&stream.file)?;
            self.max_open_files = (open / 2).max(16);
            self.close_files(open.saturating_sub(self.max_open_files));
            Ok(reader)
        })
    }

    fn open_files(&self) -> usize {
        self.jobs.iter().filter(|job| job.reader.is_some()).count()
    }

    fn close_files(&mut self, count: usize) {
        self.jobs.iter_mut().filter_map(|job| job.reader.take()).take(count).for_each(drop);
    }
}

impl Job {
    fn new(writer: FeedWriter, stream: Arc<Stream>, frames_a_second: f64) -> Self {
        let chunks_a_second = frames_a_second.max(1.0) / Chunk::FRAMES as f64;
        let room = (SECONDS_AHEAD * chunks_a_second).ceil() as usize;
        Self {
            writer,
            next: stream.head.len(),
            stream,
            reader: None,
            room: room.clamp(Chunk::MAX_NEEDED, MAX_READ_AHEAD),
            started: Instant::now(),
            chunk_time: Duration::from_secs_f64(chunks_a_second.recip()),
        }
    }

    fn wants_chunk(&self) -> bool {
        self.room > 0 && self.next < self.stream.chunks()
    }

    /// Returns the time at which the voice will reach the next chunk.
    fn deadline(&self) -> Instant {
        self.started + self.chunk_time * self.next as u32
    }
}
