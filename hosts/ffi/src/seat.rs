//! The slots through which the host's audio callback reaches each engine's renderer.
//!
//! The slots are static, so a callback can safely read one even after its engine is destroyed. The
//! callback only try-locks a slot, and never takes the renderer out. All waiting and all freeing
//! happen on control threads.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::Duration,
};

use loop_audio::Renderer;
use try_lock::{Locked, TryLock};

use crate::{
    handles::{self, LwEngine},
    status::{Failure, LwStatus, Outcome},
};

/// The number of slots, and so the number of engines that can exist at once.
pub const SEATS: usize = 64;

const FREE: u64 = 0;
/// Marks a slot whose engine is being destroyed. No real handle is this small.
const CLOSING: u64 = 1;

struct Seat {
    engine: AtomicU64,
    occupant: TryLock<Option<Box<Occupant>>>,
}

pub struct Occupant {
    pub renderer: Renderer,
    /// A scratch buffer for stereo that is then converted to another number of channels.
    pub stereo: Vec<f32>,
}

static ALL: [Seat; SEATS] =
    [const { Seat { engine: AtomicU64::new(FREE), occupant: TryLock::new(None) } }; SEATS];

impl Seat {
    fn of(engine: LwEngine) -> &'static Self {
        &ALL[handles::seat_of(engine)]
    }

    fn check(&self, engine: LwEngine) -> Outcome {
        let is_here = engine > CLOSING && self.engine.load(Ordering::Acquire) == engine;
        is_here.then_some(()).ok_or_else(handles::stale)
    }

    fn wait(&self) -> Locked<'_, Option<Box<Occupant>>> {
        loop {
            match self.occupant.try_lock() {
                Some(occupant) => return occupant,
                None => thread::sleep(Duration::from_micros(100)),
            }
        }
    }
}

fn busy() -> Failure {
    Failure(LwStatus::Busy, "another thread, or the device, has the renderer".into())
}

/// Reserves a free slot, and returns a handle for the engine that will use it.
pub fn claim() -> Outcome<LwEngine> {
    let try_seat = |(index, seat): (usize, &Seat)| {
        let engine = handles::fresh(index);
        let swap = seat.engine.compare_exchange(FREE, engine, Ordering::AcqRel, Ordering::Relaxed);
        swap.is_ok().then_some(engine)
    };
    let full = || Failure::refused(format!("there can be at most {SEATS} engines at once"));
    ALL.iter().enumerate().find_map(try_seat).ok_or_else(full)
}

pub fn put(engine: LwEngine, renderer: Renderer) -> Outcome {
    let occupant = Box::new(Occupant { renderer, stereo: vec![0.0; 2 * 8192] });
    let seat = Seat::of(engine);
    let mut place = seat.wait();
    seat.check(engine)?;
    *place = Some(occupant);
    Ok(())
}

/// Runs `work` on the renderer, or fails if the renderer is in use. This never waits or allocates.
pub fn try_with(engine: LwEngine, work: impl FnOnce(&mut Occupant) -> Outcome) -> Outcome {
    let seat = Seat::of(engine);
    // The first check avoids locking another engine's slot. The second is needed because the slot
    // may have passed to another engine in between.
    seat.check(engine)?;
    let place = seat.occupant.try_lock();
    seat.check(engine)?;
    work(place.ok_or_else(busy)?.as_mut().ok_or_else(busy)?)
}

/// Waits for any render in progress to finish, and takes the renderer out of its slot.
pub fn take(engine: LwEngine) -> Outcome<Renderer> {
    let seat = Seat::of(engine);
    let mut place = seat.wait();
    seat.check(engine)?;
    Ok(place.take().ok_or_else(busy)?.renderer)
}

/// Frees an engine's slot. It rejects new callbacks, waits for any render in progress, and drops
/// the renderer on this thread.
pub fn vacate(engine: LwEngine) {
    let seat = Seat::of(engine);
    seat.engine.store(CLOSING, Ordering::Release);
    let occupant = seat.wait().take();
    seat.engine.store(FREE, Ordering::Release);
    drop(occupant);
}
