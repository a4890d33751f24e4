use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Weak},
};

use note_library::Problem;
use ringbuf::traits::Consumer;

use super::{cache::ChunkCache, chunk_reader::ChunkReader};
use crate::{
    dsp::Chunk,
    link::{ChunkRequest, ChunkRequests},
    prepared::{Charge, MARK_INTERVAL, SampleMemory, Stream, Wave},
};

/// A file stays open for this long after a read, in case the next chunk is asked for.
const OPEN_SECONDS: u64 = 1;

/// A wave's address and the number of one of its chunks.
type ChunkId = (usize, usize);

/// The state that the streaming threads share: the requests, the open files and the cache. A thread
/// takes a job from it, makes the chunk without holding it, and hands the result back.
pub(super) struct Schedule {
    link: ChunkRequests,
    /// The requests that are waiting, in the order in which they are due.
    waiting: BTreeMap<(u64, ChunkId), ChunkRequest>,
    /// The addresses of the waves that a thread is reading. Their next chunks wait for that thread's
    /// open file.
    busy: Vec<usize>,
    /// The cause of the last read that failed.
    pub problem: Option<Problem>,
    cache: ChunkCache,
    /// The open files, each under the chunk that it has come to.
    files: HashMap<ChunkId, OpenFile>,
    /// The number of files that may stay open. It is lowered if the system turns out to allow
    /// fewer.
    max_open_files: usize,
    /// The frame on which idle files are next closed.
    next_closing: u64,
}

struct OpenFile {
    reader: ChunkReader,
    /// This keeps the wave's address from being reused.
    wave: Weak<Wave>,
    last_read: u64,
    _charge: Charge,
}

/// A chunk to make, and an open file that has come to it, if there is one.
pub(super) struct Job {
    pub wave: Arc<Wave>,
    pub number: usize,
    pub reader: Option<ChunkReader>,
}

fn address(wave: &Arc<Wave>) -> usize {
    Arc::as_ptr(wave).addr()
}

impl Schedule {
    pub fn new(link: ChunkRequests, memory: Arc<SampleMemory>) -> Self {
        let (waiting, files, cache) = (BTreeMap::new(), HashMap::new(), ChunkCache::new(memory));
        Self {
            link,
            waiting,
            busy: vec![],
            problem: None,
            cache,
            files,
            max_open_files: usize::MAX,
            next_closing: 0,
        }
    }

    /// Returns the number of requests that no thread has taken yet.
    pub fn backlog(&self) -> usize {
        self.waiting.len()
    }

    pub fn is_reading(&self) -> bool {
        !self.busy.is_empty()
    }

    /// Takes the most urgent request that can be worked on now.
    pub fn take_job(&mut self) -> Option<Job> {
        let arrived = self.link.requests.pop_iter();
        self.waiting.extend(arrived.map(|it| ((it.due, (address(&it.wave), it.number)), it)));
        self.cache.trim(&self.link.clock);

        let now = self.link.clock.frame();
        if now >= self.next_closing {
            let longest = OPEN_SECONDS * u64::from(self.link.clock.rate());
            self.files.retain(|_, it| it.wave.strong_count() > 0 && now <= it.last_read + longest);
            self.next_closing = now + MARK_INTERVAL;
        }
        let is_wanted = |(_, it): &(_, ChunkRequest)| {
            it.wave.slot(it.number).is_some_and(|slot| !slot.cancel_if_unwanted(now))
        };
        let mut free = self.waiting.extract_if(.., |(_, (wave, _)), _| !self.busy.contains(wave));
        let ((_, id), ChunkRequest { wave, number, .. }) = free.find(is_wanted)?;
        self.busy.push(address(&wave));
        Some(Job { reader: self.files.remove(&id).map(|file| file.reader), wave, number })
    }

    /// Ends a job with its chunk, or with the cause of its failure.
    pub fn finish(&mut self, Job { wave, number, reader }: Job, made: Result<Chunk, Problem>) {
        self.busy.retain(|&it| it != address(&wave));
        let Some(slot) = wave.slot(number) else { return };
        match made {
            Ok(chunk) => self.cache.insert((&wave, number), slot, chunk),
            Err(problem) => {
                self.problem = Some(problem);
                return slot.fill(None);
            }
        }
        let stays_open =
            wave.slot(number + 1).is_some() && self.files.len() + 1 < self.max_open_files;
        if let Some(reader) = reader.filter(|_| stays_open) {
            let (_charge, last_read) = (self.cache.charge(reader.bytes()), self.link.clock.frame());
            let file = OpenFile { reader, wave: Arc::downgrade(&wave), last_read, _charge };
            self.files.insert((address(&wave), number + 1), file);
        }
    }

    /// Tries again to open a file, after closing some others.
    ///
    /// A process may be allowed as few as 256 open files. If this works, that limit was the cause of
    /// the failure. Only half as many files are then kept open, which leaves the rest to the game.
    /// Voices beyond that number reopen their file for each chunk.
    pub fn open_after_failure(&mut self, stream: &Stream) -> Result<ChunkReader, Problem> {
        let open = self.files.len();
        // Another thread may take one of the places that this frees.
        self.close_files(4);
        let reader = ChunkReader::open(stream)?;
        self.max_open_files = (open / 2).max(16);
        self.close_files(self.files.len().saturating_sub(self.max_open_files));
        Ok(reader)
    }

    fn close_files(&mut self, count: usize) {
        self.files.extract_if(|_, _| true).take(count).for_each(drop);
    }
}
