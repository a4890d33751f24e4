//! Other players' changes in the undo history.
//!
//! They are steps like any other, so the history stays one line of versions. But undo and redo
//! never take them. Instead, the player's nearest own step is first moved past them:
//!
//! ```text
//! A ──own──► B ──remote──► present      becomes      A ──remote──► X ──own──► present
//! ```
//!
//! X is the present song with the changes from B to A. The edits on both sides of a remote step
//! store whole songs, so the versions between two remote steps can simply be dropped.

use std::mem::replace;

use super::{History, Version};
use crate::{edit::edits::Edit, song::Song};

impl History {
    /// Makes `song` the present song, as a step by other players. What was undone can still be
    /// redone.
    pub fn push_remote(&mut self, song: Song) {
        let earlier = replace(&mut self.song, song);
        let remote = Version { is_remote: true, ..self.present().successor(self.present().step) };
        if self.can_redo() {
            // The undone steps start from the earlier song, so another remote step leads back to it.
            let edit = Edit::ReplaceSong(earlier.clone());
            self.versions.insert(self.present + 1, Version { edit, ..remote.clone() });
        }
        self.add_step(Edit::ReplaceSong(earlier), remote);
        self.tidy();
    }

    /// Returns the index of the version that the player's last own step leads to.
    pub(super) fn own_undo(&self) -> Option<usize> {
        (1..=self.present).rfind(|&index| !self.versions[index].is_remote)
    }

    /// Returns the index of the version that the player's next undone step leads to.
    pub(super) fn own_redo(&self) -> Option<usize> {
        (self.present + 1..self.versions.len()).find(|&index| !self.versions[index].is_remote)
    }

    /// Returns whether undo would return to a song that was open earlier.
    pub fn would_undo_opening(&self) -> bool {
        let number = |index: usize| self.versions[index].song_number;
        self.own_undo().is_some_and(|index| number(index - 1) != number(index))
    }

    /// Moves the player's last own step past any remote steps, so that it leads to the present.
    pub(super) fn raise_own_undo(&mut self) {
        let Some(step) = self.own_undo().filter(|&it| it < self.present) else { return };
        let between = Version { is_remote: true, ..self.rebased(step, step - 1) };
        let label = self.versions[step].step;
        self.discarded.extend(self.versions.drain(step..self.present).map(|it| it.edit));
        self.versions.insert(step, between);
        self.present = step + 1;
        (self.versions[step + 1].step, self.versions[step + 1].is_remote) = (label, false);
        self.tidy();
    }

    /// Moves the player's next undone step past any remote steps, so that it starts at the present.
    pub(super) fn raise_own_redo(&mut self) {
        let next = self.present + 1;
        let Some(step) = self.own_redo().filter(|&it| it > next) else { return };
        let between = self.rebased(step - 1, step);
        self.versions[step].is_remote = true;
        self.discarded.extend(self.versions.drain(next..step).map(|it| it.edit));
        self.versions.insert(next, between);
        self.tidy();
    }

    /// Returns the version that the present song becomes by the step from `near` to `far`. The
    /// version at `far` is made to store its whole song, since a remote step is about to border it.
    fn rebased(&mut self, near: usize, far: usize) -> Version {
        let (from, to) = (self.song_at(near), self.song_at(far));
        let is_same_song = self.versions[near].song_number == self.versions[far].song_number;
        let mut song = if is_same_song { self.song.clone() } else { to.clone() };
        if is_same_song {
            song.merge(&from, &to);
        }
        self.discarded.push(replace(&mut self.versions[far].edit, Edit::ReplaceSong(to)));
        let is_saved = self.versions[far].is_saved && !is_same_song;
        Version { edit: Edit::ReplaceSong(song), is_saved, ..self.versions[far].clone() }
    }

    fn song_at(&self, index: usize) -> Song {
        let mut song = self.song.clone();
        for passed in (index..self.present).rev().chain(self.present + 1..=index) {
            // An edit fails only if a limit has removed its recording, as in `go_to`.
            let _ = self.versions[passed].edit.clone().apply(&mut song);
        }
        song
    }

    /// Drops the versions that undo and redo can no longer stop at, and measures those that border
    /// a remote step near the present.
    fn tidy(&mut self) {
        for index in (0..self.versions.len()).rev() {
            let follows_own = index > 0 && !self.versions[index].is_remote;
            let precedes_own = self.versions.get(index + 1).is_some_and(|it| !it.is_remote);
            if index != self.present && !follows_own && !precedes_own {
                self.discarded.extend(self.versions.remove(index).map(|it| it.edit));
                self.present -= usize::from(index < self.present);
            }
        }
        let near = self.present.saturating_sub(2)..self.versions.len().min(self.present + 3);
        near.for_each(|index| self.measure(index));
        self.enforce_limits();
    }
}
