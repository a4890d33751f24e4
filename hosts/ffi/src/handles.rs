//! The table of objects that the host refers to by integer handles.
//!
//! A handle is `generation * SLOT_COUNT + slot`, where `slot` is the index of its engine's renderer
//! slot. No generation is used twice, so a stale handle can never refer to a newer object.

use std::{
    any::Any,
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use parking_lot::Mutex;

use crate::{
    renderer_slot::SLOT_COUNT,
    status::{Failure, LwStatus, Outcome},
};

/// An engine. Destroying it makes all of its other handles stale.
pub type LwEngine = u64;
/// An instrument. Its handle never changes, and lasts as long as its engine.
pub type LwInstrument = u64;
/// A sustained note that is held.
pub type LwNote = u64;
/// A reader of events.
pub type LwEvents = u64;
/// A position in space that sounds come from.
pub type LwEmitter = u64;
/// A pad, a key, a button, a slider or a region.
pub type LwSurface = u64;
/// One playing instance of a cue.
pub type LwCue = u64;
/// An engine's part in a shared loop.
pub type LwSession = u64;
/// A follower of a MIDI clock.
pub type LwClockReceiver = u64;
/// A source of MIDI messages.
pub type LwMidiSender = u64;
/// An interned name. It lasts as long as its engine. Within one engine, equal names have equal
/// handles.
pub type LwName = u64;

struct Entry {
    engine: LwEngine,
    object: Arc<dyn Any + Send + Sync>,
}

/// The lock is held only to look up, add or remove an entry. No object is used or freed while it is
/// held.
static TABLE: Mutex<BTreeMap<u64, Entry>> = Mutex::new(BTreeMap::new());

pub fn stale() -> Failure {
    Failure(LwStatus::StaleHandle, "the handle is stale, or of another kind".into())
}

pub fn new_handle(slot: usize) -> u64 {
    static GENERATION: AtomicU64 = AtomicU64::new(1);
    GENERATION.fetch_add(1, Ordering::Relaxed) * SLOT_COUNT as u64 + slot as u64
}

pub fn slot_index(handle: u64) -> usize {
    (handle % SLOT_COUNT as u64) as usize
}

pub fn add_engine(engine: LwEngine, object: impl Any + Send + Sync) {
    TABLE.lock().insert(engine, Entry { engine, object: Arc::new(object) });
}

/// Adds an object to the engine that owns the handle `sibling`, and returns the object's handle.
/// Fails if that engine has been destroyed.
pub fn add(sibling: u64, object: impl Any + Send + Sync) -> Outcome<u64> {
    let (handle, object) = (new_handle(slot_index(sibling)), Arc::new(object));
    let mut table = TABLE.lock();
    let engine = table.get(&sibling).ok_or_else(stale)?.engine;
    table.insert(handle, Entry { engine, object });
    Ok(handle)
}

pub fn get<T: Any + Send + Sync>(handle: u64) -> Outcome<Arc<T>> {
    let object = TABLE.lock().get(&handle).ok_or_else(stale)?.object.clone();
    object.downcast().map_err(|_| stale())
}

/// Looks up an object as `get` does, but returns `None` for the handle 0.
pub fn optional<T: Any + Send + Sync>(handle: u64) -> Outcome<Option<Arc<T>>> {
    (handle != 0).then(|| get(handle)).transpose()
}

pub fn engine_of(handle: u64) -> Outcome<LwEngine> {
    Ok(TABLE.lock().get(&handle).ok_or_else(stale)?.engine)
}

/// Removes an object from the table and returns it. If several threads try at once, only one
/// succeeds.
pub fn take<T: Any + Send + Sync>(handle: u64) -> Outcome<Arc<T>> {
    let object = get(handle)?;
    TABLE.lock().remove(&handle).map(|_| object).ok_or_else(stale)
}

pub fn remove_all_of(engine: LwEngine) {
    let taken: Vec<_> = TABLE.lock().extract_if(.., |_, entry| entry.engine == engine).collect();
    drop(taken);
}
