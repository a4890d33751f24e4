//! Saves the jam to a session folder whenever it differs from the user's song file.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use loop_audio::{Engine, InputState, Song};

use super::{session::Session, song_path::SongPath, worker::Worker};
use crate::Result;

/// The least time between saves while the microphone is open. A take of audio changes all the time.
const AUDIO_INTERVAL: Duration = Duration::from_millis(300);

pub struct Autosave {
    store: Arc<Mutex<Store>>,
    /// This has its own lock, separate from the store's, so that drawing never waits for the disk.
    state: Arc<Mutex<SaveState>>,
    _worker: Worker,
}

#[derive(Clone, Default)]
pub struct SaveState {
    pub source: Option<SongPath>,
    /// The session's file, while there is something that the user has not saved.
    pub autosave_path: Option<PathBuf>,
    /// The error from the last write, if it failed. The write is retried until it succeeds.
    pub problem: Option<String>,
}

struct Store {
    engine: Engine,
    state: Arc<Mutex<SaveState>>,
    source: Option<SongPath>,
    /// The song in the user's file, if known.
    saved: Option<Song>,
    session: Option<Session>,
    /// The song in the session's file, if known.
    autosaved: Option<Song>,
}

impl Autosave {
    /// Starts autosaving a new song, or one that has just been opened.
    pub fn start(engine: &Engine, source: Option<SongPath>) -> Self {
        Self::spawn(engine, source, None)
    }

    /// Starts autosaving to an existing session, whose song has just been opened.
    pub fn resume(engine: &Engine, session: Session) -> Self {
        Self::spawn(engine, session.source(), Some(session))
    }

    pub fn state(&self) -> SaveState {
        lock(&self.state).clone()
    }

    /// Brings the session up to date now.
    pub fn flush(&self) -> SaveState {
        lock(&self.store).update();
        self.state()
    }

    /// Writes the user's song file, and deletes the session, which is then not needed.
    pub fn save_as(&self, path: &Path) -> Result {
        let mut store = lock(&self.store);
        SongPath::check_replaceable(path, store.source.as_ref())?;
        crate::backup::back_up_if_edited(path)?;
        // Take the snapshot before saving, so that a note played in between still counts as
        // unsaved.
        let song = store.engine.looper().song_with_takes();
        store.engine.looper().save(path)?;
        store.source = Some(SongPath::inspect(path)?);
        store.saved = Some(song);
        store.end_session();
        store.update();
        Ok(())
    }

    fn spawn(engine: &Engine, source: Option<SongPath>, session: Option<Session>) -> Self {
        let song = engine.looper().song();
        let (saved, autosaved) =
            if session.is_some() { (None, Some(song)) } else { (Some(song), None) };
        let state = Arc::default();
        let (engine, shared) = (engine.clone(), Arc::clone(&state));
        let mut store = Store { engine, state: shared, source, saved, session, autosaved };
        store.update();
        let store = Arc::new(Mutex::new(store));
        let shared = Arc::clone(&store);
        let mut last = Instant::now();
        let update = move || {
            let mut store = lock(&shared);
            if last.elapsed() >= AUDIO_INTERVAL || store.engine.input().state() != InputState::Open
            {
                last = Instant::now();
                store.update();
            }
        };
        Self { store, state, _worker: Worker::repeat(update) }
    }
}

/// Flushing on drop saves the last notes even after a panic.
impl Drop for Autosave {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Store {
    fn update(&mut self) {
        let problem = self.sync_session().err().map(|error| error.to_string());
        let autosave_path =
            self.session.as_ref().filter(|_| self.autosaved.is_some()).map(Session::song);
        *lock(&self.state) = SaveState { source: self.source.clone(), autosave_path, problem };
    }

    fn sync_session(&mut self) -> Result {
        let song = &self.engine.looper().song_with_takes();
        let blank = self.source.is_none() && song.recordings().next().is_none();
        if blank || self.saved.as_ref() == Some(song) {
            self.end_session();
        } else if self.autosaved.as_ref() != Some(song) {
            let session = match &self.session {
                Some(session) => session,
                None => self.session.insert(Session::create(self.source.as_ref())?),
            };
            self.engine.looper().save_copy(session.song())?;
            self.autosaved = Some(song.clone());
        }
        Ok(())
    }

    fn end_session(&mut self) {
        self.autosaved = None;
        // A session that cannot be deleted is offered again at the next start, which is harmless.
        let _ = self.session.take().map(Session::delete);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
