//! The queues that carry a streamed sample's chunks from the reading thread to a voice.

use std::sync::Arc;

use note_library::Problem;
use ringbuf::{
    HeapCons, HeapProd, HeapRb,
    traits::{Consumer, Observer, Producer, Split},
};

use crate::{dsp::Chunk, prepared::Stream};

/// The most chunks that are read ahead for one voice.
pub(crate) const MAX_READ_AHEAD: usize = 16;

/// The voice's end of a pair of queues. It receives, in order, the chunks that follow the stream's
/// head, and returns each chunk once it has been played.
pub(crate) struct Feed {
    ready: HeapCons<Box<Chunk>>,
    played: HeapProd<Box<Chunk>>,
}

/// The worker's end of a [`Feed`].
pub(crate) struct FeedWriter {
    pub ready: HeapProd<Box<Chunk>>,
    pub played: HeapCons<Box<Chunk>>,
}

/// Both ends of a feed that no voice has used yet.
pub(crate) type Spare = (Box<Feed>, FeedWriter);

pub(crate) enum Request {
    Open { writer: FeedWriter, stream: Arc<Stream>, frames_a_second: f64 },
    Close(Box<Feed>),
}

impl Feed {
    pub(crate) fn spare() -> Spare {
        let (ready_in, ready_out) = HeapRb::new(MAX_READ_AHEAD).split();
        let (played_in, played_out) = HeapRb::new(MAX_READ_AHEAD).split();
        let feed = Self { ready: ready_out, played: played_in };
        (Box::new(feed), FeedWriter { ready: ready_in, played: played_out })
    }

    /// Returns the chunks that have arrived and have not been discarded yet.
    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.ready.iter().map(Box::as_ref)
    }

    pub fn len(&self) -> usize {
        self.ready.occupied_len()
    }

    /// Returns whether the writer has been dropped, so that no more chunks will arrive.
    pub fn has_stopped(&self) -> bool {
        !self.ready.write_is_held()
    }

    /// Sends the first chunk back to be freed.
    pub fn discard_first(&mut self) {
        // The push cannot fail, because the worker never has more chunks in flight than this queue
        // holds.
        std::mem::forget(self.ready.try_pop().map(|chunk| self.played.try_push(chunk)));
    }
}

/// The audio thread's supply of feeds, which voices open and close.
pub(crate) struct Feeds {
    spares: HeapCons<Spare>,
    requests: HeapProd<Request>,
}

/// The reading thread's end of [`Feeds`].
pub(crate) struct FeedServer {
    pub requests: HeapCons<Request>,
    pub spares: HeapProd<Spare>,
}

/// The worker that fills the feeds. An offline render calls it between blocks, but the audio thread
/// never does.
pub(crate) trait FeedWorker: Send + Sync {
    /// Fills every open feed with chunks, on the calling thread if need be.
    fn catch_up(&self);

    /// Returns the cause of the last read that failed.
    fn problem(&self) -> Option<Problem>;
}

impl Feeds {
    /// Makes the queues for `count` feeds at once. The feeds themselves are made only when the
    /// first sample streams.
    pub fn new(count: usize) -> (Self, FeedServer) {
        let (spares_in, spares) = HeapRb::new(count).split();
        // Each feed causes one request to open and one to close, and is replaced only after that.
        let (requests, requests_out) = HeapRb::new(2 * count).split();
        (Self { spares, requests }, FeedServer { requests: requests_out, spares: spares_in })
    }

    /// Opens a feed for the rest of a stream. Returns `None` if there is no spare feed, because the
    /// worker has not yet replaced the closed ones.
    pub fn open(&mut self, stream: &Arc<Stream>, frames_a_second: f64) -> Option<Box<Feed>> {
        let (feed, writer) = self.spares.try_pop()?;
        self.send(Request::Open { writer, stream: Arc::clone(stream), frames_a_second });
        Some(feed)
    }

    pub fn close(&mut self, feed: Box<Feed>) {
        self.send(Request::Close(feed));
    }

    fn send(&mut self, request: Request) {
        // The queue cannot fill. If it did, leaking the request would be better than freeing it on
        // the audio thread.
        std::mem::forget(self.requests.try_push(request));
    }
}
