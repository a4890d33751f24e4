use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

/// The threads to use at most, the caller's included.
const MOST: usize = 4;

pub(super) fn available() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MOST)
}

/// Maps the items in order, on this thread and others. The error is that of the first that fails.
pub(super) fn try_map<T: Sync, U: Send + Sync, E: Send + Sync>(
    threads: usize,
    items: &[T],
    map: impl Fn(&T) -> Result<U, E> + Sync,
) -> Result<Vec<U>, E> {
    let results: Vec<_> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let work = || {
        while let index = next.fetch_add(1, Ordering::Relaxed)
            && index < items.len()
        {
            if results[index].get_or_init(|| map(&items[index])).is_err() {
                next.store(items.len(), Ordering::Relaxed);
            }
        }
    };
    thread::scope(|scope| {
        // A thread that cannot start only leaves more for this one.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
