use std::{collections::VecDeque, mem};

use crate::{Song, limits};

/// The song, with what it was before each edit. Versions share their notes, so each is small.
#[derive(Debug, Default)]
pub(crate) struct History {
    past: VecDeque<Version>,
    present: Version,
    undone: Vec<Version>,
    edits: u64,
}

#[derive(Debug, Default)]
struct Version {
    song: Song,
    /// The number of the edit that made it.
    edit: u64,
}

impl History {
    pub fn new(song: Song) -> Self {
        Self { present: Version { song, edit: 0 }, ..Self::default() }
    }

    pub fn song(&self) -> &Song {
        &self.present.song
    }

    /// Makes `song` the present one and returns the number of this edit.
    pub fn push(&mut self, song: Song) -> u64 {
        self.edits += 1;
        if self.past.len() == limits::UNDO_DEPTH {
            self.past.pop_front();
        }
        self.past.push_back(mem::replace(&mut self.present, Version { song, edit: self.edits }));
        self.undone.clear();
        self.edits
    }

    /// The present song, to change as part of the edit that made it.
    pub fn amend(&mut self) -> &mut Song {
        &mut self.present.song
    }

    /// The number of the edit that made the present song, unless a later one was undone.
    pub fn last_edit(&self) -> Option<u64> {
        self.undone.is_empty().then_some(self.present.edit)
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    pub fn undo(&mut self) {
        if let Some(earlier) = self.past.pop_back() {
            self.undone.push(mem::replace(&mut self.present, earlier));
        }
    }

    pub fn redo(&mut self) {
        if let Some(later) = self.undone.pop() {
            self.past.push_back(mem::replace(&mut self.present, later));
        }
    }

    /// Every version made by `edit` or after it, for completing that edit late.
    pub fn since(&mut self, edit: u64) -> impl Iterator<Item = &mut Song> {
        let past = self.past.iter_mut().rev().take_while(move |version| version.edit >= edit);
        past.chain([&mut self.present])
            .chain(&mut self.undone)
            .filter(move |version| version.edit >= edit)
            .map(|version| &mut version.song)
    }
}
