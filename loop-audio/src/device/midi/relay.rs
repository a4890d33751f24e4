//! Carries messages from a real-time thread to one that may take the engine's lock.

use std::{
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread::{self, JoinHandle, Thread},
};

use arrayvec::ArrayVec;
use ringbuf::{
    HeapProd, HeapRb,
    traits::{Consumer, Producer, Split},
};

use super::player::Player;
use crate::link::HostTime;

/// The queue holds two seconds of messages from a MIDI cable at full speed.
const QUEUE_LENGTH: usize = 2048;

/// The thread that plays the queued messages. Dropping this ends the thread, which releases its
/// notes.
pub(super) struct Relay {
    closed: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

/// The real-time thread's end of the queue.
pub(super) struct RelaySender {
    queue: HeapProd<(ArrayVec<u8, 3>, HostTime)>,
    closed: Arc<AtomicBool>,
    thread: Thread,
}

impl Relay {
    pub fn start(mut player: Player) -> io::Result<(Self, RelaySender)> {
        let (queue, mut messages) =
            HeapRb::<(ArrayVec<u8, 3>, HostTime)>::new(QUEUE_LENGTH).split();
        let closed = Arc::new(AtomicBool::new(false));
        let stop = Arc::clone(&closed);
        let thread = thread::Builder::new().name("loopwood-midi-in".into()).spawn(move || {
            loop {
                match messages.try_pop() {
                    Some((bytes, time)) => player.receive(&bytes, time),
                    None if stop.load(SeqCst) => break,
                    None => thread::park(),
                }
            }
        })?;
        let sender = RelaySender { queue, closed: closed.clone(), thread: thread.thread().clone() };
        Ok((Self { closed, thread: Some(thread) }, sender))
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(SeqCst)
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.closed.store(true, SeqCst);
        if let Some(thread) = self.thread.take() {
            thread.thread().unpark();
            let _ = thread.join();
        }
    }
}

#[deny(clippy::disallowed_types, clippy::disallowed_methods)]
impl RelaySender {
    /// Queues a message. A full queue closes the relay, because the lost message may be a release
    /// and its note would otherwise stick.
    pub fn send(&mut self, bytes: ArrayVec<u8, 3>, time: HostTime) {
        if self.queue.try_push((bytes, time)).is_err() {
            self.closed.store(true, SeqCst);
        }
        self.thread.unpark();
    }
}
