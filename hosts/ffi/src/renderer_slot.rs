//! The slots through which the host's audio callbacks reach each engine's renderer and input.
//!
//! The slots are static, so a callback can safely read one even after its engine is destroyed. The
//! callback only try-locks a slot, and never takes the renderer out. All waiting and all freeing
//! happen on control threads.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::Duration,
};

use loop_audio::{InputFeed, Renderer};
use try_lock::{Locked, TryLock};

use crate::{
    handles::{self, LwEngine},
    status::{Failure, LwStatus, Outcome},
    unity::Block,
};

/// The number of slots, and so the number of engines that can exist at once.
pub const SLOT_COUNT: usize = 64;

const FREE: u64 = 0;
/// Marks a slot whose engine is being destroyed. No real handle is this small.
const CLOSING: u64 = 1;

struct RendererSlot {
    engine: AtomicU64,
    /// The engine's connection to Unity's mixer, or 0.
    connection: AtomicU64,
    state: TryLock<Option<Box<RenderState>>>,
    feed: TryLock<Option<Box<InputFeed>>>,
}

pub struct RenderState {
    pub renderer: Renderer,
    /// A scratch buffer for stereo that is then converted to another number of channels.
    pub stereo: Vec<f32>,
    /// The last block that was rendered for Unity's mixer.
    pub last_block: Option<Block>,
}

static SLOTS: [RendererSlot; SLOT_COUNT] = [const {
    RendererSlot {
        engine: AtomicU64::new(FREE),
        connection: AtomicU64::new(0),
        state: TryLock::new(None),
        feed: TryLock::new(None),
    }
}; SLOT_COUNT];

impl RendererSlot {
    fn of(engine: LwEngine) -> &'static Self {
        &SLOTS[handles::slot_index(engine)]
    }

    fn check(&self, engine: LwEngine) -> Outcome {
        let is_current = engine > CLOSING && self.engine.load(Ordering::Acquire) == engine;
        is_current.then_some(()).ok_or_else(handles::stale)
    }

    /// Locks a part of this slot if it is free, without waiting or allocating.
    fn try_lock<'a, T>(
        &self,
        engine: LwEngine,
        part: &'a TryLock<T>,
    ) -> Outcome<Option<Locked<'a, T>>> {
        // The first check avoids locking another engine's slot. The second is needed because the slot
        // may have passed to another engine in between.
        self.check(engine)?;
        let locked = part.try_lock();
        self.check(engine).map(|()| locked)
    }
}

fn lock<T>(part: &TryLock<T>) -> Locked<'_, T> {
    loop {
        match part.try_lock() {
            Some(locked) => return locked,
            None => thread::sleep(Duration::from_micros(100)),
        }
    }
}

fn busy() -> Failure {
    Failure(LwStatus::Busy, "another thread, or the device, has the renderer".into())
}

/// Reserves a free slot, and returns a handle for the engine that will use it.
pub fn claim() -> Outcome<LwEngine> {
    let try_claim = |(index, slot): (usize, &RendererSlot)| {
        let engine = handles::new_handle(index);
        let swap = slot.engine.compare_exchange(FREE, engine, Ordering::AcqRel, Ordering::Relaxed);
        swap.is_ok().then_some(engine)
    };
    let full = || Failure::refused(format!("there can be at most {SLOT_COUNT} engines at once"));
    SLOTS.iter().enumerate().find_map(try_claim).ok_or_else(full)
}

pub fn put(engine: LwEngine, renderer: Renderer) -> Outcome {
    let state = Box::new(RenderState { renderer, stereo: vec![0.0; 2 * 8192], last_block: None });
    let slot = RendererSlot::of(engine);
    let mut locked = lock(&slot.state);
    slot.check(engine)?;
    *locked = Some(state);
    Ok(())
}

/// Runs `work` on the renderer, or fails if the renderer is in use. This never waits or allocates.
pub fn try_with(engine: LwEngine, work: impl FnOnce(&mut RenderState) -> Outcome) -> Outcome {
    let slot = RendererSlot::of(engine);
    let locked = slot.try_lock(engine, &slot.state)?;
    work(locked.ok_or_else(busy)?.as_mut().ok_or_else(busy)?)
}

/// Runs `work` on the feed of the input, or fails if there is none or it is in use. This never waits
/// or allocates.
pub fn try_with_feed(engine: LwEngine, work: impl FnOnce(&mut InputFeed) -> Outcome) -> Outcome {
    let slot = RendererSlot::of(engine);
    let busy = || Failure(LwStatus::Busy, "another thread has the input".into());
    let mut locked = slot.try_lock(engine, &slot.feed)?.ok_or_else(busy)?;
    work(locked.as_mut().ok_or_else(no_feed)?)
}

pub fn no_feed() -> Failure {
    Failure::refused("no input is open: call lw_input_open")
}

/// Waits for any write in progress to finish, replaces the feed, and returns the old one.
pub fn replace_feed(engine: LwEngine, feed: Option<InputFeed>) -> Outcome<Option<Box<InputFeed>>> {
    let (slot, feed) = (RendererSlot::of(engine), feed.map(Box::new));
    let mut locked = lock(&slot.feed);
    slot.check(engine)?;
    Ok(std::mem::replace(&mut locked, feed))
}

/// Sets an engine's connection to Unity's mixer.
pub fn connect(engine: LwEngine, connection: u64) -> Outcome {
    let slot = RendererSlot::of(engine);
    slot.check(engine)?;
    slot.connection.store(connection, Ordering::Relaxed);
    Ok(())
}

/// Returns each slot's engine and its connection to Unity's mixer.
pub fn connections() -> impl Iterator<Item = (LwEngine, u64)> {
    let read = |slot: &RendererSlot| {
        (slot.engine.load(Ordering::Acquire), slot.connection.load(Ordering::Relaxed))
    };
    SLOTS.iter().map(read)
}

/// Waits for any render in progress to finish, and takes the renderer out of its slot.
pub fn take(engine: LwEngine) -> Outcome<Renderer> {
    let slot = RendererSlot::of(engine);
    let mut locked = lock(&slot.state);
    slot.check(engine)?;
    Ok(locked.take().ok_or_else(busy)?.renderer)
}

/// Frees an engine's slot. It rejects new callbacks, waits for any render in progress, and drops
/// the renderer on this thread.
pub fn free(engine: LwEngine) {
    let slot = RendererSlot::of(engine);
    slot.engine.store(CLOSING, Ordering::Release);
    let state = (lock(&slot.state).take(), lock(&slot.feed).take());
    slot.connection.store(0, Ordering::Relaxed);
    slot.engine.store(FREE, Ordering::Release);
    drop(state);
}
