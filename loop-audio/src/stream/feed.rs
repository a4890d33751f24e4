//! The audio thread's end of streaming. Nothing here allocates, frees, locks or waits, once made.

#![deny(clippy::disallowed_types, clippy::unwrap_used, clippy::expect_used, clippy::panic)]

use std::sync::Arc;

use ringbuf::{
    HeapCons, HeapProd, HeapRb,
    traits::{Consumer, Observer, Producer, Split},
};

use super::{Stream, Streamer, worker::Worker};
use crate::dsp::Chunk;

/// The most chunks that one voice has made for it in advance.
pub(super) const DEEPEST: usize = 16;

/// A voice's supply of the chunks after its stream's head, in order.
pub(crate) struct Feed {
    fresh: HeapCons<Box<Chunk>>,
    spent: HeapProd<Box<Chunk>>,
}

/// The worker's end of a [`Feed`].
pub(super) struct Hopper {
    pub fresh: HeapProd<Box<Chunk>>,
    pub spent: HeapCons<Box<Chunk>>,
}

/// Both ends of a feed that no voice has had yet.
pub(super) type Spare = (Box<Feed>, Hopper);

pub(super) enum Request {
    Open { hopper: Hopper, stream: Arc<Stream>, frames_a_second: f64 },
    Close(Box<Feed>),
}

impl Feed {
    pub(super) fn spare() -> Spare {
        let (fresh_in, fresh_out) = HeapRb::new(DEEPEST).split();
        let (spent_in, spent_out) = HeapRb::new(DEEPEST).split();
        let feed = Self { fresh: fresh_out, spent: spent_in };
        (Box::new(feed), Hopper { fresh: fresh_in, spent: spent_out })
    }

    /// The chunks that have arrived.
    pub fn chunks(&self) -> impl Iterator<Item = &Chunk> {
        self.fresh.iter().map(Box::as_ref)
    }

    pub fn len(&self) -> usize {
        self.fresh.occupied_len()
    }

    /// Whether no more chunks will arrive.
    pub fn has_stopped(&self) -> bool {
        !self.fresh.write_is_held()
    }

    /// Sends the first chunk back to be freed.
    pub fn pass(&mut self) {
        // The worker has no more out than this queue holds.
        std::mem::forget(self.fresh.try_pop().map(|chunk| self.spent.try_push(chunk)));
    }
}

/// Where voices get their feeds, and leave them.
pub(crate) struct Feeds {
    spares: HeapCons<Spare>,
    requests: HeapProd<Request>,
    streamer: Arc<Streamer>,
}

impl Feeds {
    /// Room for `count` feeds at once. None is made, and no thread, until the streamer starts.
    pub fn new(count: usize) -> Self {
        let (spares_in, spares) = HeapRb::new(count).split();
        // A feed is opened once and closed once, and only then is another made.
        let (requests, requests_out) = HeapRb::new(2 * count).split();
        let streamer = Arc::new(Streamer::new(Worker::new(requests_out, spares_in)));
        Self { spares, requests, streamer }
    }

    /// For other threads only.
    pub fn streamer(&self) -> &Arc<Streamer> {
        &self.streamer
    }

    /// Asks for the rest of a stream. `None` if the worker has yet to replace the closed feeds.
    pub fn open(&mut self, stream: &Arc<Stream>, frames_a_second: f64) -> Option<Box<Feed>> {
        let (feed, hopper) = self.spares.try_pop()?;
        self.send(Request::Open { hopper, stream: Arc::clone(stream), frames_a_second });
        Some(feed)
    }

    pub fn close(&mut self, feed: Box<Feed>) {
        self.send(Request::Close(feed));
    }

    fn send(&mut self, request: Request) {
        // The queue cannot fill. Even so, a leak would beat freeing it here.
        std::mem::forget(self.requests.try_push(request));
    }
}
