//! A thread that saves the song whenever it changes, so that no frame waits for the disk.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError, Sender},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use bevy::prelude::*;
use loopwood_bevy::loop_audio::{Looper, Recording, SongFile};

use super::file::OwnedFile;

const INTERVAL: Duration = Duration::from_millis(100);
/// A take of audio changes all the time, so it is saved less often.
const AUDIO_INTERVAL: Duration = Duration::from_millis(400);

/// The handle of the autosave thread. Dropping it saves the song once more, and waits for the
/// write.
#[derive(Resource)]
pub struct Autosave {
    is_failing: Arc<AtomicBool>,
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Autosave {
    /// Starts the thread. The looper's current song is not written until it changes.
    pub fn start(looper: Looper, file: OwnedFile) -> Self {
        let is_failing = Arc::<AtomicBool>::default();
        let saved = looper.song_file();
        let mut saver = Saver { looper, file, saved, is_failing: is_failing.clone() };
        let (stop, stopped) = mpsc::channel();
        let thread = thread::spawn(move || {
            while stopped.recv_timeout(saver.interval()) == Err(RecvTimeoutError::Timeout) {
                saver.save();
            }
            // Clear the flag, so that a failure of the final write is logged even if the previous
            // write failed too.
            saver.is_failing.store(false, Ordering::Relaxed);
            saver.save();
        });
        Self { is_failing, stop, thread: Some(thread) }
    }

    /// Returns true if the last write failed. The write is retried until it succeeds.
    pub fn is_failing(&self) -> bool {
        self.is_failing.load(Ordering::Relaxed)
    }
}

impl Drop for Autosave {
    fn drop(&mut self) {
        // Both fail only if the thread has panicked, which has been reported.
        let _ = self.stop.send(());
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

struct Saver {
    looper: Looper,
    file: OwnedFile,
    saved: SongFile,
    is_failing: Arc<AtomicBool>,
}

impl Saver {
    fn interval(&self) -> Duration {
        let mut clips = self.saved.song().recordings().flat_map(Recording::clips);
        if clips.any(|clip| clip.audio.is_growing()) { AUDIO_INTERVAL } else { INTERVAL }
    }

    fn save(&mut self) {
        let song = self.looper.song_file();
        let outcome = if is_same(&song, &self.saved) {
            Ok(())
        } else {
            self.file.write(&self.looper).map(|()| self.saved = song)
        };
        let was_failing = self.is_failing.swap(outcome.is_err(), Ordering::Relaxed);
        match outcome {
            Err(error) if !was_failing => error!("The song is not saved: {error}"),
            Ok(()) if was_failing => info!("The song is saved again"),
            _ => {}
        }
    }
}

fn is_same(one: &SongFile, other: &SongFile) -> bool {
    let sounds = |file: &SongFile| -> Vec<_> {
        let instruments = file.instruments();
        instruments
            .map(|(name, it)| {
                (name.clone(), it.map(|it| (it.origin().clone(), it.sampling().cloned())))
            })
            .collect()
    };
    one.song() == other.song() && sounds(one) == sounds(other)
}
