//! The work that an engine does by itself once it has audio: it collects the input, watches it, and
//! stretches takes.
//!
//! One thread does the quick work at short intervals, and starts others for the stretching. An
//! offline render does it all on its own thread instead, before each block.

#![allow(clippy::disallowed_methods, reason = "not on the audio thread")]

use std::{
    sync::{Arc, OnceLock, Weak, atomic::Ordering},
    thread,
    time::Duration,
};

use super::engine::{Engine, Shared};
use crate::{
    link::BackgroundWork,
    load::takes::{KeptAudio, stretch, stretch_all},
    prepared::Stretch,
};

const INTERVAL: Duration = Duration::from_millis(10);
/// More threads than this would take too much of a headset's processor from the game.
const STRETCHING_THREADS: usize = 2;

#[derive(Default)]
pub(super) struct Background {
    pub engine: OnceLock<Weak<Shared>>,
    pub kept: Arc<KeptAudio>,
}

impl BackgroundWork for Background {
    fn catch_up(&self) {
        self.engine.get().and_then(Weak::upgrade).into_iter().for_each(|it| Engine(it).catch_up());
    }
}

impl Engine {
    /// Does on the calling thread what the engine's own threads do for audio takes: it collects the
    /// input, and makes every stretched copy that is due, which may take a second.
    ///
    /// Only a target with no threads needs this, such as WebAssembly. Call it there in each frame.
    pub fn catch_up(&self) {
        if self.follow_audio() {
            self.stretch_now();
            self.control().follow_stretching();
        }
    }

    /// Starts the background thread, unless it has been started or the engine renders offline.
    pub(super) fn start_background_work(&self) {
        if self.atomics().has_audio.swap(true, Ordering::Relaxed)
            || self.lock().timing.offline_now.is_some()
        {
            return;
        }
        let weak = Arc::downgrade(&self.0);
        let run = move || {
            while let Some(engine) = weak.upgrade().map(Engine) {
                if engine.follow_audio() {
                    engine.start_stretching();
                }
                drop(engine);
                thread::sleep(INTERVAL);
            }
        };
        // Where there are no threads, the game calls `catch_up`.
        let _ = thread::Builder::new().name("loopwood-takes".into()).spawn(run);
    }

    /// Makes every copy that the song lacks.
    pub(super) fn stretch_now(&self) {
        let mut control = self.control();
        control.plan_stretching();
        let missing = control.stretching.all_missing();
        drop(control);
        for (copy, stretch) in stretch_all(&missing).into_iter().zip(missing) {
            self.lock().stretching.finish_job(stretch, copy);
        }
    }

    /// Does the quick work, and returns whether a copy is due to be made.
    fn follow_audio(&self) -> bool {
        let mut control = self.control();
        control.follow_input();
        let is_due = control.plan_stretching() && !control.is_replaying_log;
        control.follow_stretching();
        let is_due = is_due && control.stretching.has_missing();
        let (measurement, kept) = (control.take_measurement(), Arc::clone(&control.link.kept));
        drop(control);

        kept.free_unused();
        if let Some((clicks, input)) = measurement {
            let round_trip = clicks.round_trip(&input);
            self.control().finish_measurement(round_trip);
        }
        is_due
    }

    fn start_stretching(&self) {
        let stretching = &mut self.lock().stretching;
        if stretching.workers == STRETCHING_THREADS || stretching.next_job().is_none() {
            return;
        }
        // The thread holds the engine only between jobs, so that the game can drop it at any time.
        let weak = Arc::downgrade(&self.0);
        let run = move || {
            while let Some(job) = weak.upgrade().and_then(|it| Engine(it).begin_stretching()) {
                let copy = stretch(&job);
                let Some(shared) = weak.upgrade() else { return };
                Engine(shared).lock().stretching.finish_job(job, copy);
            }
        };
        let started = thread::Builder::new().name("loopwood-stretch".into()).spawn(run);
        stretching.workers += usize::from(started.is_ok());
    }

    /// Returns a thread's next job. If there is none, the thread is counted as ended.
    fn begin_stretching(&self) -> Option<Stretch> {
        let mut control = self.control();
        let job = control.plan_stretching().then(|| control.stretching.begin_job()).flatten();
        control.stretching.workers -= usize::from(job.is_none());
        job
    }
}
