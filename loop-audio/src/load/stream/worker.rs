use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Weak},
};

use note_library::Problem;
use ringbuf::traits::Consumer;

use super::{cache::ChunkCache, chunk_reader::ChunkReader};
use crate::{
    link::{ChunkRequest, ChunkRequests},
    prepared::{SampleMemory, Stream, Wave},
};

/// A file stays open for this long after a read, in case the next chunk is asked for.
const OPEN_SECONDS: u64 = 2;

/// A wave's address and the number of one of its chunks.
type ChunkId = (usize, usize);

/// Makes the chunks that voices ask for, the most urgent first.
pub(super) struct Worker {
    link: ChunkRequests,
    /// The requests that are waiting, in the order in which they are due.
    waiting: BTreeMap<(u64, ChunkId), ChunkRequest>,
    cache: ChunkCache,
    /// The open files, each under the chunk that it has come to.
    files: HashMap<ChunkId, OpenFile>,
    /// The number of files that may stay open. It is lowered if the system turns out to allow
    /// fewer.
    max_open_files: usize,
}

struct OpenFile {
    reader: ChunkReader,
    /// This keeps the wave's address from being reused.
    wave: Weak<Wave>,
    last_read: u64,
}

impl Worker {
    pub fn new(link: ChunkRequests, memory: Arc<SampleMemory>) -> Self {
        let (waiting, files, cache) = (BTreeMap::new(), HashMap::new(), ChunkCache::new(memory));
        Self { link, waiting, cache, files, max_open_files: usize::MAX }
    }

    /// Answers the most urgent request, and returns whether there was one.
    pub fn step(&mut self) -> Result<bool, Problem> {
        let id = |wave: &Arc<Wave>, number| (Arc::as_ptr(wave).addr(), number);
        let arrived = self.link.requests.pop_iter();
        self.waiting.extend(arrived.map(|it| ((it.due, id(&it.wave, it.number)), it)));
        self.cache.trim(&self.link.clock);
        let now = self.link.clock.frame();
        let Some((_, ChunkRequest { wave, number, .. })) = self.waiting.pop_first() else {
            let longest = OPEN_SECONDS * u64::from(self.link.clock.rate());
            self.files.retain(|_, it| it.wave.strong_count() > 0 && now <= it.last_read + longest);
            return Ok(false);
        };
        let wanted = wave.slot(number).filter(|slot| !slot.cancel_if_unwanted(now));
        let Some((slot, stream)) = wanted.zip(wave.stream.as_ref()) else { return Ok(true) };

        let reader = self.files.remove(&id(&wave, number)).map(|file| file.reader);
        let made = reader
            .map_or_else(|| self.open(stream), Ok)
            .and_then(|mut reader| Ok((reader.chunk(stream, &wave.layout, number)?, reader)));
        let (chunk, reader) = made.inspect_err(|_| slot.fill(None))?;
        self.cache.insert((&wave, number), slot, chunk);
        if wave.slot(number + 1).is_some() && self.files.len() + 1 < self.max_open_files {
            let file = OpenFile { reader, wave: Arc::downgrade(&wave), last_read: now };
            self.files.insert(id(&wave, number + 1), file);
        }
        Ok(true)
    }

    /// Opens a stream's file. A process may be allowed as few as 256 open files, so after a failure
    /// this closes another file and tries again. If that works, the limit was the cause. The worker
    /// then keeps only half as many files open and leaves the rest to the game. Voices beyond that
    /// number reopen their file for each chunk.
    fn open(&mut self, stream: &Stream) -> Result<ChunkReader, Problem> {
        ChunkReader::open(stream).or_else(|_| {
            let open = self.files.len();
            self.close_files(1);
            let reader = ChunkReader::open(stream)?;
            self.max_open_files = (open / 2).max(16);
            self.close_files(open.saturating_sub(self.max_open_files));
            Ok(reader)
        })
    }

    fn close_files(&mut self, count: usize) {
        self.files.extract_if(|_, _| true).take(count).for_each(drop);
    }
}
