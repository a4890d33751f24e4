//! The versions of a song that undo and redo walk through.

use std::collections::VecDeque;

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
    pub awaited: Vec<TakeId>,
    /// No later take is in the song, so a late note of one need not look here.
    pub newest_take: Option<TakeId>,
    /// Whether a file holds the song.
    pub is_saved: bool,
    /// Whether the song was opened in place of the version before it.
    pub was_opened: bool,
    pub instruments: InstrumentSet,
    /// What it holds that the next version does not.
    bytes: usize,
}

impl Version {
    pub fn opened(song: Song) -> Self {
        let instruments = song.instruments();
        Self { song, is_saved: true, was_opened: true, instruments, ..Self::default() }
    }

    /// The version that an edit makes of this one.
    pub fn edited(&self, song: Song) -> Self {
        let (awaited, instruments) = (self.awaited.clone(), song.instruments());
        Self { song, awaited, newest_take: self.newest_take, instruments, ..Self::default() }
    }

    fn has_unsaved_work(&self) -> bool {
        !self.awaited.is_empty() || !self.is_saved && self.song.recordings().next().is_some()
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
        let onward = self.versions.range_mut(self.present..).enumerate();
        onward.take_while(|(steps, it)| *steps == 0 || !it.was_opened).map(|(_, version)| version)
    }

    /// The instruments that any version has notes on.
    pub fn instruments(&self) -> InstrumentSet {
        self.versions.iter().fold(InstrumentSet::default(), |set, it| set | it.instruments)
    }

    /// Whether the present song, or one that another was opened over, has work that no file holds.
    pub fn has_unsaved_work(&self) -> bool {
        let pairs = self.versions.iter().zip(self.versions.iter().skip(1));
        let replaced = pairs.filter(|(_, next)| next.was_opened).map(|(version, _)| version);
        replaced.chain([self.present()]).any(Version::has_unsaved_work)
    }

    pub fn can_undo(&self) -> bool {
        self.present > 0
    }

    pub fn can_redo(&self) -> bool {
        self.present + 1 < self.versions.len()
    }

    /// Steps back, and says whether that led to another song than the one that was open.
    pub fn undo(&mut self) -> bool {
        let leaves_song = self.can_undo() && self.present().was_opened;
        self.present -= usize::from(self.can_undo());
        leaves_song
    }

    /// Steps forward, and says whether that led to another song than the one that was open.
    pub fn redo(&mut self) -> bool {
        let moves = self.can_redo();
        self.present += usize::from(moves);
        moves && self.present().was_opened
    }

    /// Makes `version` the present one, in place of all that had been undone.
    pub fn push(&mut self, version: Version) {
        self.forget_undone();
        self.insert_after(self.present, version);
    }

    /// Starts again from `version` alone.
    pub fn restart(&mut self, version: Version) {
        self.discarded.extend(self.versions.drain(..).map(|version| version.song));
        self.versions.push_back(version);
        self.present = 0;
    }

    /// Repeats the present version as a new step, and keeps what has been undone.
    pub fn repeat_present(&mut self) {
        self.insert_after(self.present, self.present().edited(self.present().song.clone()));
    }

    /// Makes a step for a take in `section`, and marks every version from there on as awaiting it.
    ///
    /// The step is the newest, unless the section is gone. Then it goes just before the edit that
    /// removed the section, so that undoing that edit brings the take back too.
    pub fn insert_take(&mut self, take: TakeId, section: SectionId, forgets_undone: bool) {
        let mut nearest_first =
            (0..=self.present).rev().chain(self.present + 1..self.versions.len());
        let has_section =
            |&index: &usize| self.versions[index].song.section_by_id(section).is_some();
        let Some(index) = nearest_first.find(has_section) else { return };
        if forgets_undone && index == self.present {
            self.forget_undone();
        }
        let mut version = self.versions[index].edited(self.versions[index].song.clone());
        version.awaited.push(take);
        self.versions.range_mut(index + 1..).for_each(|later| later.awaited.push(take));
        self.insert_after(index, version);
    }

    /// Ends the wait for a take. If it added nothing to the song, its step is removed.
    pub fn settle_take(&mut self, take: TakeId, was_added: bool) {
        let first = self.versions.iter().position(|version| version.awaited.contains(&take));
        self.versions.iter_mut().for_each(|version| version.awaited.retain(|&it| it != take));
        let Some(step) = first.filter(|&step| step > 0) else { return };
        if !was_added {
            self.discarded.extend(self.versions.remove(step).map(|version| version.song));
            self.present -= usize::from(step <= self.present);
        }
        self.measure(step - 1);
        self.keep_to_limits();
    }

    fn forget_undone(&mut self) {
        self.discarded.extend(self.versions.drain(self.present + 1..).map(|version| version.song));
        self.measure(self.present);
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
