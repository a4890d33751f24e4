//! Maps a slice in parallel, for loading the samples of a big preset and for stretching takes.

use std::{
    sync::{
        OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

/// The largest number of threads to use, including the calling thread.
const MAX_THREADS: usize = 4;

pub(super) fn available() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS)
}

/// Maps the items on up to `threads` threads, including this one, and returns the results in order.
/// If any item fails, returns the error of the first that does.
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
        // If a thread cannot start, the remaining threads do its share.
        (1..threads).for_each(|_| drop(thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
