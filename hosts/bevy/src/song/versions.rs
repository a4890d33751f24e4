//! What the looper has held lately.
//!
//! A file that the game saves comes back as a reload a moment later, by when the player may have
//! changed the song again. Finding the file among these versions tells it from someone's edit.

use std::{collections::VecDeque, sync::Arc};

use loop_audio::{Looper, Song, SongFile};

use super::compare::is_same_song;

/// At one change a frame, that is several seconds: far longer than a reload takes.
const RECENT: usize = 512;

#[derive(Clone, Default)]
pub(super) struct Versions {
    /// The last version that both the looper and the file have held.
    filed: Option<Arc<SongFile>>,
    /// The looper's versions since then, oldest first.
    recent: VecDeque<Arc<SongFile>>,
    /// The looper's song at the last look.
    seen: Option<Song>,
}

impl Versions {
    /// For a file that has just been opened.
    pub fn of(file: Arc<SongFile>) -> Self {
        Self { filed: Some(file), ..Self::default() }
    }

    /// Adds the looper's song, if it has changed.
    pub fn follow(&mut self, looper: &Looper) {
        let song = Some(looper.song());
        if self.seen != song {
            self.seen = song;
            if self.recent.len() == RECENT {
                self.recent.pop_front();
            }
            self.recent.push_back(Arc::new(looper.song_file()));
        }
    }

    pub fn filed(&self) -> impl Iterator<Item = &SongFile> {
        self.filed.as_deref().into_iter()
    }

    /// The oldest version that is the same as `file`.
    pub fn find(&self, file: &SongFile) -> Option<Arc<SongFile>> {
        self.filed.iter().chain(&self.recent).find(|version| is_same_song(file, version)).cloned()
    }

    /// Forgets the versions before this one, so that an edit which restores one of them is opened.
    pub fn set_filed(&mut self, version: &Arc<SongFile>) {
        if let Some(index) = self.recent.iter().position(|other| Arc::ptr_eq(other, version)) {
            self.recent.drain(..=index);
        }
        self.filed = Some(version.clone());
    }
}
