//! Bringing an asset into the engine. That decodes its samples, which must not hold up a frame.

use bevy_tasks::{AsyncComputeTaskPool, Task, TaskPool, futures::check_ready};

/// Runs one job at a time, so that the version of an asset that was asked for last wins.
pub(crate) struct Job<T> {
    /// Whether the engine lacks the newest version.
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

    /// Starts the work if it is wanted and `work` can give it, and gives its outcome once.
    /// `at_once` does it on this thread, so that an offline run is the same every time.
    pub fn poll<Work>(&mut self, at_once: bool, work: impl FnOnce() -> Option<Work>) -> Option<T>
    where
        Work: FnOnce() -> T + Send + 'static,
    {
        if self.wanted && self.running.is_none() {
            let work = work()?;
            self.wanted = false;
            if at_once {
                return Some(work());
            }
            let pool = AsyncComputeTaskPool::get_or_init(TaskPool::default);
            self.running = Some(pool.spawn(async move { work() }));
        }
        check_ready(self.running.as_mut()?).inspect(|_| self.running = None)
    }
}
