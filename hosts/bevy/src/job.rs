//! Loads assets into the engine in the background. Loading decodes samples, which must not delay a
//! frame.

use bevy_tasks::{AsyncComputeTaskPool, Task, TaskPool, futures::check_ready};

/// Runs one job at a time, so that the most recently requested version of an asset is loaded last.
pub(crate) struct Job<T> {
    /// True if the newest version of the asset has yet to start loading.
    pub wanted: bool,
    running: Option<Task<T>>,
}

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self { wanted: true, running: None }
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn is_busy(&self) -> bool {
        self.wanted || self.running.is_some()
    }

    /// Starts the job if it is wanted and `work` returns one. Returns the job's result once, when
    /// it has finished. With `blocking`, the job runs on this thread, so that an offline run is
    /// deterministic.
    pub fn poll<Work>(&mut self, blocking: bool, work: impl FnOnce() -> Option<Work>) -> Option<T>
    where
        Work: FnOnce() -> T + Send + 'static,
    {
        if self.wanted && self.running.is_none() {
            let work = work()?;
            self.wanted = false;
            if blocking {
                return Some(work());
            }
            let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
            self.running = Some(pool.spawn(async move { work() }));
        }
        check_ready(self.running.as_mut()?).inspect(|_| self.running = None)
    }
}
