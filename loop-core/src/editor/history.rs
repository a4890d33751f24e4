//! The versions of a song that undo and redo walk through.

use std::{collections::VecDeque, ops::RangeInclusive};

use crate::{InstrumentSet, SectionId, Song, limits, machine::TakeId};

/// Every version of the song, oldest first. Versions share their notes, so most are small.
#[derive(Debug)]
pub(super) struct History {
    versions: VecDeque<Version>,
    /// The index of the song as it is now. The versions after it have been undone.
    present: usize,
    /// Songs that nothing leads back to. Freeing thousands takes time, so the caller chooses when.
    pub discarded: Vec<Song>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Version {
    pub song: Song,
    /// The takes that belong in the song, but whose end the machine has not reported yet.
    pub expected: Vec<TakeId>,
    /// The newest take in the song. Late notes of newer takes skip this version.
    pub newest_take: Option<TakeId>,
    /// Whether a file holds the song.
    pub is_saved: bool,
    /// Counts the songs that have been opened. All edits of one song share its number.
    pub song_number: u64,
    pub instruments: InstrumentSet,
    /// The bytes that dropping this version would free.
    bytes: usize,
}

impl Version {
    pub fn opened(song: Song, song_number: u64) -> Self {
        let instruments = song.instruments();
        Self { song, is_saved: true, song_number, instruments, ..Self::default() }
    }

    /// The version that an edit makes of this one.
    pub fn edited(&self, song: Song) -> Self {
        let (expected, instruments) = (self.expected.clone(), song.instruments());
        let Self { newest_take, song_number, .. } = *self;
        Self { song, expected, newest_take, song_number, instruments, ..Self::default() }
    }

    pub fn has_unsaved_work(&self) -> bool {
        !self.expected.is_empty() || !self.is_saved && self.song.recordings().next().is_some()
    }
}

impl Default for History {
    fn default() -> Self {
        Self::of(Version::default())
    }
}

impl History {
    pub fn of(version: Version) -> Self {
        Self { versions: [version].into(), present: 0, discarded: vec![] }
    }

    pub fn present(&self) -> &Version {
        &self.versions[self.present]
    }

    pub fn present_mut(&mut self) -> &mut Version {
        &mut self.versions[self.present]
    }

    pub fn versions_mut(&mut self) -> impl Iterator<Item = &mut Version> {
        self.versions.iter_mut()
    }

    /// The present version and those that redo leads to, as far as they are of the same song.
    pub fn onward_mut(&mut self) -> impl Iterator<Item = &mut Version> {
        let number = self.present().song_number;
        self.versions.range_mut(self.present..).take_while(move |it| it.song_number == number)
    }

    /// The instruments that the oldest `count` versions have notes on.
    pub fn instruments(&self, count: usize) -> InstrumentSet {
        let versions = self.versions.iter().take(count);
        versions.fold(InstrumentSet::default(), |set, version| set | version.instruments)
    }

    /// The numbers of the first and the last song.
    pub fn song_numbers(&self) -> RangeInclusive<u64> {
        self.versions[0].song_number..=self.versions[self.versions.len() - 1].song_number
    }

    /// The last version of the newest song that has unsaved work, with its index. That is the
    /// present song, or one that another was opened over.
    pub fn last_unsaved(&self, is_present_unsaved: bool) -> Option<(usize, &Version)> {
        let number_at = |index: usize| self.versions[index].song_number;
        let is_unsaved_end = |&index: &usize| match index == self.present {
            true => is_present_unsaved || self.present().has_unsaved_work(),
            false => {
                number_at(index) != number_at(index + 1) && self.versions[index].has_unsaved_work()
            }
        };
        (0..=self.present).rev().find(is_unsaved_end).map(|index| (index, &self.versions[index]))
    }

    /// Marks the present version as the one that a file holds. A save may have replaced the file
    /// that held another version of the same song.
    pub fn mark_saved(&mut self) {
        let number = self.present().song_number;
        self.versions.iter_mut().for_each(|it| it.is_saved &= it.song_number != number);
        self.present_mut().is_saved = true;
    }

    pub fn can_undo(&self) -> bool {
        self.present > 0
    }

    pub fn can_redo(&self) -> bool {
        self.present + 1 < self.versions.len()
    }

    pub fn undo(&mut self) {
        self.present -= usize::from(self.can_undo());
    }

    pub fn redo(&mut self) {
        self.present += usize::from(self.can_redo());
    }

    /// Makes `version` the present one, in place of all that had been undone.
    pub fn push(&mut self, version: Version) {
        self.forget_undone(0);
        self.insert_after(self.present, version);
    }

    /// Puts `version` after the one at `index`, in place of all later ones. With no index, it
    /// starts again from `version` alone.
    pub fn branch(&mut self, index: Option<usize>, version: Version) {
        if let Some(index) = index {
            self.present = index;
            return self.push(version);
        }
        self.discarded.extend(self.versions.drain(..).map(|version| version.song));
        self.versions.push_back(version);
        self.present = 0;
    }

    /// Repeats the present version as a new step, and keeps what has been undone.
    pub fn repeat_present(&mut self) {
        self.insert_after(self.present, self.present().edited(self.present().song.clone()));
    }

    /// Makes a step for a take in `section`, and marks every version from there on as expecting it.
    ///
    /// The step is the newest, unless the section is gone. Then it goes just before the edit that
    /// removed the section, so that undoing that edit brings the take back too.
    pub fn insert_take(&mut self, take: TakeId, section: SectionId, forgets_undone: bool) {
        let mut nearest_first =
            (0..=self.present).rev().chain(self.present + 1..self.versions.len());
        let has_section =
            |&index: &usize| self.versions[index].song.section_by_id(section).is_some();
        let Some(index) = nearest_first.find(has_section) else { return };
        if index == self.present {
            self.forget_undone(if forgets_undone { 0 } else { limits::REDO_PAST_A_TAKE });
        }
        let mut version = self.versions[index].edited(self.versions[index].song.clone());
        version.expected.push(take);
        self.versions.range_mut(index + 1..).for_each(|later| later.expected.push(take));
        self.insert_after(index, version);
    }

    /// Ends the wait for a take. If it added nothing to the song, its step is removed.
    pub fn settle_take(&mut self, take: TakeId, was_added: bool) {
        let first = self.versions.iter().position(|version| version.expected.contains(&take));
        self.versions.iter_mut().for_each(|version| version.expected.retain(|&it| it != take));
        let Some(step) = first.filter(|&step| step > 0) else { return };
        if !was_added {
            self.discarded.extend(self.versions.remove(step).map(|version| version.song));
            self.present -= usize::from(step <= self.present);
        }
        self.measure(step - 1);
        self.keep_to_limits();
    }

    /// Drops the undone versions, except for the `kept` that redo comes to first.
    fn forget_undone(&mut self, kept: usize) {
        let last = (self.present + kept).min(self.versions.len() - 1);
        self.discarded.extend(self.versions.drain(last + 1..).map(|version| version.song));
        self.measure(last);
    }

    fn insert_after(&mut self, index: usize, version: Version) {
        self.versions.insert(index + 1, version);
        self.present += usize::from(index <= self.present);
        self.measure(index);
        self.measure(index + 1);
        self.keep_to_limits();
    }

    fn measure(&mut self, index: usize) {
        let next = self.versions.get(index + 1).map(|next| &next.song);
        let bytes = next.map_or(0, |next| self.versions[index].song.bytes_apart_from(next));
        self.versions[index].bytes = bytes;
    }

    /// Drops the oldest versions. The last edit can always be undone, however large it is.
    fn keep_to_limits(&mut self) {
        let mut bytes: usize = self.versions.iter().map(|version| version.bytes).sum();
        while self.present > 1
            && (self.versions.len() > limits::UNDO_DEPTH + 1 || bytes > limits::UNDO_BYTES)
            && let Some(oldest) = self.versions.pop_front()
        {
            bytes -= oldest.bytes;
            self.discarded.push(oldest.song);
            self.present -= 1;
        }
    }
}
