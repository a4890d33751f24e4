//! The recent versions of the looper's song.
//!
//! Saving triggers a reload, and the player may edit the song before it arrives. A file that
//! matches a recent version is the game's own save.

use std::{collections::VecDeque, sync::Arc};

use loop_audio::{Looper, Song, SongFile};

use super::compare::is_same_song;

/// The number of versions to keep. Even at one change a frame they span several seconds, which is
/// far longer than a reload takes.
const RECENT: usize = 512;

#[derive(Clone, Default)]
pub(super) struct Versions {
    /// The last version that both the looper and the file have held.
    on_disk: Option<Arc<SongFile>>,
    /// The looper's versions since then, oldest first.
    recent: VecDeque<Arc<SongFile>>,
    /// The looper's song at the last call to `follow`.
    seen: Option<Song>,
}

impl Versions {
    /// Starts a history from a file that has just been opened.
    pub fn of(file: Arc<SongFile>) -> Self {
        Self { on_disk: Some(file), ..Self::default() }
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

    pub fn on_disk(&self) -> impl Iterator<Item = &SongFile> {
        self.on_disk.as_deref().into_iter()
    }

    /// Returns the oldest version that is the same as `file`.
    pub fn find(&self, file: &SongFile) -> Option<Arc<SongFile>> {
        self.on_disk.iter().chain(&self.recent).find(|version| is_same_song(file, version)).cloned()
    }

    /// Records that the file holds `version`. Earlier versions are forgotten. If someone edits the
    /// file back to one of them, the file is then opened, and not mistaken for the game's own save.
    pub fn set_on_disk(&mut self, version: &Arc<SongFile>) {
        if let Some(index) = self.recent.iter().position(|other| Arc::ptr_eq(other, version)) {
            self.recent.drain(..=index);
        }
        self.on_disk = Some(version.clone());
    }
}
