//! Keeps whatever the user's song file lacks in a session, as the jam goes.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use loop_audio::{Engine, Song};

use super::{session::Session, song_path::SongPath, worker::Worker};
use crate::Result;

pub struct Autosave {
    store: Arc<Mutex<Store>>,
    /// Apart from the store, so that drawing never waits for the disk.
    state: Arc<Mutex<SaveState>>,
    _worker: Worker,
}

#[derive(Clone, Default)]
pub struct SaveState {
    pub source: Option<SongPath>,
    /// The session's file, while there is something that the user has not saved.
    pub kept_in: Option<PathBuf>,
    /// Why the last write failed. It is tried again until it works.
    pub problem: Option<String>,
}

struct Store {
    engine: Engine,
    state: Arc<Mutex<SaveState>>,
    source: Option<SongPath>,
    /// What the user's file holds, if that is known.
    saved: Option<Song>,
    session: Option<Session>,
    /// What the session holds, if that is known.
    kept: Option<Song>,
}

impl Autosave {
    /// For a song that has just been opened, or a new one.
    pub fn start(engine: &Engine, source: Option<SongPath>) -> Self {
        Self::spawn(engine, source, None)
    }

    /// For a session whose song has just been opened.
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

    /// Writes the user's song, which ends the need for a session.
    pub fn save_as(&self, path: &Path) -> Result {
        let mut store = lock(&self.store);
        SongPath::check_replaceable(path, store.source.as_ref())?;
        crate::backup::keep_if_edited(path)?;
        // Take the snapshot before saving, so that a note played in between still counts as
        // unsaved.
        let song = store.engine.looper().song_with_takes();
        store.engine.looper().save(path)?;
        store.source = Some(SongPath::as_it_is(path)?);
        store.saved = Some(song);
        store.end_session();
        store.update();
        Ok(())
    }

    fn spawn(engine: &Engine, source: Option<SongPath>, session: Option<Session>) -> Self {
        let song = engine.looper().song();
        let (saved, kept) = if session.is_some() { (None, Some(song)) } else { (Some(song), None) };
        let state = Arc::default();
        let (engine, shared) = (engine.clone(), Arc::clone(&state));
        let mut store = Store { engine, state: shared, source, saved, session, kept };
        store.update();
        let store = Arc::new(Mutex::new(store));
        let shared = Arc::clone(&store);
        Self { store, state, _worker: Worker::repeat(move || lock(&shared).update()) }
    }
}

/// Even a panic keeps the last notes.
impl Drop for Autosave {
    fn drop(&mut self) {
        self.flush();
    }
}

impl Store {
    fn update(&mut self) {
        let problem = self.keep().err().map(|error| error.to_string());
        let kept_in = self.session.as_ref().filter(|_| self.kept.is_some()).map(Session::song);
        *lock(&self.state) = SaveState { source: self.source.clone(), kept_in, problem };
    }

    fn keep(&mut self) -> Result {
        let song = &self.engine.looper().song_with_takes();
        let blank = self.source.is_none() && song.recordings().next().is_none();
        if blank || self.saved.as_ref() == Some(song) {
            self.end_session();
        } else if self.kept.as_ref() != Some(song) {
            let session = match &self.session {
                Some(session) => session,
                None => self.session.insert(Session::create(self.source.as_ref())?),
            };
            self.engine.looper().song_file().save(session.song())?;
            self.kept = Some(song.clone());
        }
        Ok(())
    }

    fn end_session(&mut self) {
        self.kept = None;
        // One that cannot be deleted is offered again, which loses nothing.
        let _ = self.session.take().map(Session::delete);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
