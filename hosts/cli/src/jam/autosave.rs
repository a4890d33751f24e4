//! Keeps whatever the user's song file lacks in a session, as the jam goes.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use loop_audio::{Engine, InstrumentId, Song, SongFile};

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
    /// How many instruments the song came with.
    own_instruments: usize,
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
        let file = store.engine.looper().song_file();
        store.without_idle_instruments(&file)?.save(path)?;
        store.source = Some(SongPath::as_it_is(path)?);
        store.saved = Some(file.song().clone());
        store.end_session();
        store.update();
        Ok(())
    }

    fn spawn(engine: &Engine, source: Option<SongPath>, session: Option<Session>) -> Self {
        let song = engine.looper().song();
        let (saved, kept) = if session.is_some() { (None, Some(song)) } else { (Some(song), None) };
        let (state, own_instruments) = (Arc::default(), engine.instruments().len());
        let (engine, shared) = (engine.clone(), Arc::clone(&state));
        let mut store =
            Store { engine, state: shared, own_instruments, source, saved, session, kept };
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
        let file = self.engine.looper().song_file();
        let song = file.song();
        let blank = self.source.is_none() && song.recordings().next().is_none();
        if blank || self.saved.as_ref() == Some(song) {
            self.end_session();
        } else if self.kept.as_ref() != Some(song) {
            let session = match &self.session {
                Some(session) => session,
                None => self.session.insert(Session::create(self.source.as_ref())?),
            };
            let path = session.song();
            self.without_idle_instruments(&file)?.save(path)?;
            self.kept = Some(song.clone());
        }
        Ok(())
    }

    fn end_session(&mut self) {
        self.kept = None;
        // One that cannot be deleted is offered again, which loses nothing.
        let _ = self.session.take().map(Session::delete);
    }

    /// Leaves out what the jam added and nobody recorded, so that the song does not depend on it.
    fn without_idle_instruments(&self, file: &SongFile) -> Result<SongFile> {
        let mut song = file.song().clone();
        let is_played =
            |id| song.recordings().flat_map(|it| it.notes()).any(|note| note.instrument.0 == id);
        let (ids, instruments): (Vec<u8>, Vec<_>) = (0..=u8::MAX)
            .zip(file.instruments())
            .filter(|&(id, _)| usize::from(id) < self.own_instruments || is_played(id))
            .filter_map(|(id, (name, preset))| Some((id, (&**name, preset?.clone()))))
            .unzip();
        song.map_instruments(|old| InstrumentId(ids.partition_point(|&id| id < old.0) as u8));
        Ok(SongFile::new(song, &instruments)?)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
