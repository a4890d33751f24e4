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
    prepared::{Charge, MARK_INTERVAL, SampleMemory, Slot, SlotState, Stream, Wave},
};

/// A file stays open for this long after a read, in case the next chunk is asked for.
const OPEN_SECONDS: u64 = 1;
/// A thread makes up to this many chunks of one file before it turns to another. A decoder's tables
/// have left the processor's caches by the time that its file's turn comes again.
const CHUNKS_IN_A_TURN: usize = 4;

/// A wave's address and the number of one of its chunks.
type ChunkId = (usize, usize);

/// The state that the streaming threads share: the requests, the open files and the cache. A thread
/// takes a job from it, makes the chunk without holding it, and hands the result back.
pub(super) struct Schedule {
    link: ChunkRequests,
    /// The requests that are waiting, in the order in which they are due.
    waiting: BTreeMap<(u64, ChunkId), ChunkRequest>,
    /// The addresses of the waves that a thread is reading. Their next chunks wait for that
    /// thread's open file.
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
        self.collect_requests();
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

    /// Stores a job's chunk, or the cause of its failure. Returns the job that is to follow at
    /// once.
    pub fn finish(&mut self, job: Job, made: Result<Chunk, Problem>) -> Option<Job> {
        let Job { wave, number, reader } = job;
        self.busy.retain(|&it| it != address(&wave));
        let slot = wave.slot(number)?;
        match made {
            Ok(chunk) => self.cache.insert((&wave, number), slot, chunk),
            Err(problem) => {
                self.problem = Some(problem);
                slot.fill(None);
                return None;
            }
        }
        if self.reserve_in_turn(&wave, number + 1) {
            self.busy.push(address(&wave));
            return Some(Job { wave, number: number + 1, reader });
        }
        let stays_open =
            wave.slot(number + 1).is_some() && self.files.len() + 1 < self.max_open_files;
        if let Some(reader) = reader.filter(|_| stays_open) {
            let (_charge, last_read) = (self.cache.charge(reader.bytes()), self.link.clock.frame());
            let file = OpenFile { reader, wave: Arc::downgrade(&wave), last_read, _charge };
            self.files.insert((address(&wave), number + 1), file);
        }
        None
    }

    /// Reserves a chunk that no voice has asked for yet, if it belongs to the turn that is under
    /// way and no other request is pressing. Returns whether it did.
    fn reserve_in_turn(&mut self, wave: &Wave, number: usize) -> bool {
        self.collect_requests();
        let (now, second) = (self.link.clock.frame(), u64::from(self.link.clock.rate()));
        let has_time = self.waiting.keys().next().is_none_or(|&(due, _)| due > now + second / 2);
        // The mark lies ahead, so that the chunk is not evicted before its voice comes near it.
        let reserve = |slot: &Slot| slot.mark(now + second) == SlotState::Empty;
        has_time
            && !number.is_multiple_of(CHUNKS_IN_A_TURN)
            && wave.slot(number).is_some_and(reserve)
    }

    fn collect_requests(&mut self) {
        let arrived = self.link.requests.pop_iter();
        self.waiting.extend(arrived.map(|it| ((it.due, (address(&it.wave), it.number)), it)));
    }

    /// Tries again to open a file, after closing some others.
    ///
    /// A process may be allowed as few as 256 open files. If this works, that limit was the cause
    /// of the failure. Only half as many files are then kept open, which leaves the rest to the
    /// game. Voices beyond that number reopen their file for each chunk.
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
