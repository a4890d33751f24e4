//! The undo history: the song as it is now, and the edits that lead from it to every other version.
//!
//! ```text
//! version 0 ◄─edit─ version 1 ◄─edit─ the present song ─edit─► version 3
//!            undo               undo                    redo
//! ```
//!
//! Undo applies the edit that leads to the previous version, and keeps that edit's inverse for
//! redo.

mod remote;

use std::{
    cmp::Reverse,
    collections::VecDeque,
    iter::repeat,
    mem::{replace, take},
    ops::RangeInclusive,
};

use super::{edits::Edit, step::UndoStep};
use crate::{
    Error, InstrumentId, SectionId,
    id::TakeId,
    limits,
    machine::TakeInfo,
    param::{Param, ParamChange, Target},
    song::{InstrumentSet, Recording, Song},
};

#[derive(Debug)]
pub(super) struct History {
    song: Song,
    /// Every version of the song, oldest first.
    versions: VecDeque<Version>,
    /// The index of the present version, which `song` holds. The versions after it have been
    /// undone.
    present: usize,
    /// Edits that have been removed from the history. Freeing thousands of edits takes time, so the
    /// caller chooses when to do it.
    pub discarded: Vec<Edit>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Version {
    /// The edit that moves the song to this version from its neighbour on the side of the present:
    /// an undo for an earlier version, and a redo for a later one. Any music that the edit stores
    /// belongs to this version. The present version's edit is empty.
    pub edit: Edit,
    /// The kind of change that first led to this version.
    step: UndoStep,
    /// Whether other players made that change. Undo and redo pass over such a step.
    is_remote: bool,
    /// The takes that belong in this version, but whose end the machine has not reported yet.
    pub expected: Vec<TakeId>,
    /// The newest take in this version. A note that arrives late from a newer take is not added to
    /// this version.
    pub newest_take: Option<TakeId>,
    /// Whether this version has been saved to a file.
    pub is_saved: bool,
    /// Identifies the opened song that this is a version of. All versions of one song share the
    /// number.
    pub song_number: u64,
    /// The instruments that have notes in the music that `edit` stores.
    pub instruments: InstrumentSet,
    /// The bytes that dropping `edit` would free.
    bytes: usize,
    /// The bytes of audio that it would free besides.
    audio_bytes: usize,
}

impl Version {
    /// Returns the initial state of a new version that follows this one.
    fn successor(&self, step: UndoStep) -> Self {
        let Self { newest_take, song_number, .. } = *self;
        Self { step, expected: self.expected.clone(), newest_take, song_number, ..Self::default() }
    }

    fn has_unsaved_work(&self, has_recordings: bool) -> bool {
        !self.expected.is_empty() || !self.is_saved && has_recordings
    }
}

impl Default for History {
    fn default() -> Self {
        let versions = [Version::default()].into();
        Self { song: Song::default(), versions, present: 0, discarded: vec![] }
    }
}

impl History {
    /// Returns a copy that has only the present version.
    pub fn present_alone(&self) -> Self {
        let versions = [self.present().clone()].into();
        Self { song: self.song.clone(), versions, present: 0, discarded: vec![] }
    }

    pub fn song(&self) -> &Song {
        &self.song
    }

    pub fn present(&self) -> &Version {
        &self.versions[self.present]
    }

    /// Returns the present song and every version, so that notes can be added without making an
    /// undo step.
    pub fn parts_mut(&mut self) -> (&mut Song, impl Iterator<Item = &mut Version>) {
        (&mut self.song, self.versions.iter_mut())
    }

    /// Returns the instruments that have notes in the oldest `count` versions. An earlier version
    /// stores only differences, so `count` must reach the present version or the end of a song.
    pub fn instruments(&self, count: usize) -> InstrumentSet {
        let present = if count > self.present { self.song.instruments() } else { <_>::default() };
        self.versions.iter().take(count).fold(present, |set, version| set | version.instruments)
    }

    /// Returns the numbers of the first and the last song.
    pub fn song_numbers(&self) -> RangeInclusive<u64> {
        self.versions[0].song_number..=self.versions[self.versions.len() - 1].song_number
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.present().has_unsaved_work(self.song.recordings().next().is_some())
    }

    /// Finds the newest song that has unsaved work. That is the present song, or a song that was
    /// replaced by opening another. Returns that song's last version, with its index.
    pub fn last_unsaved(&self, is_present_unsaved: bool) -> Option<(usize, &Version)> {
        if is_present_unsaved || self.has_unsaved_work() {
            return Some((self.present, self.present()));
        }
        // The edit that leads back to another song stores the whole of that song.
        self.versions.range(..self.present).enumerate().rfind(|&(index, version)| {
            version.song_number != self.versions[index + 1].song_number
                && version.has_unsaved_work(version.edit.recordings().next().is_some())
        })
    }

    /// Marks the present version as saved. The song's other versions count as unsaved from now on,
    /// since the save may have replaced the file that held one of them.
    pub fn mark_saved(&mut self) {
        let number = self.present().song_number;
        self.versions.iter_mut().for_each(|it| it.is_saved &= it.song_number != number);
        self.versions[self.present].is_saved = true;
    }

    pub fn can_undo(&self) -> bool {
        self.own_undo().is_some()
    }

    pub fn can_redo(&self) -> bool {
        self.own_redo().is_some()
    }

    pub fn next_undo(&self) -> Option<UndoStep> {
        self.own_undo().map(|index| self.versions[index].step)
    }

    pub fn next_redo(&self) -> Option<UndoStep> {
        self.own_redo().map(|index| self.versions[index].step)
    }

    /// Forgets every version but the present one.
    pub fn clear(&mut self) {
        self.forget_undone(0);
        let earlier = self.versions.drain(..take(&mut self.present));
        self.discarded.extend(earlier.map(|version| version.edit));
    }

    pub fn undo(&mut self) {
        self.raise_own_undo();
        self.go_to(self.present - usize::from(self.can_undo()));
    }

    pub fn redo(&mut self) {
        self.raise_own_redo();
        self.go_to(self.present + usize::from(self.can_redo()));
    }

    /// Makes an edit as a new step, and forgets what had been undone. Returns false if the edit
    /// changes nothing, and then makes no step.
    pub fn push(&mut self, edit: Edit) -> Result<bool, Error> {
        let (mut song, step) = (self.song.clone(), UndoStep::of(&edit));
        let inverse = edit.apply(&mut song)?;
        song.check_size()?;
        song.check_consistency()?;
        // An edit of a recording that is still empty is kept, so that it applies when the audio arrives.
        let is_edit_for_later = |(new, old): (&Recording, &Recording)| {
            new.note_count() == 0 && new.clips().is_empty() && new.take_log() != old.take_log()
        };
        if song == self.song
            && !song.recordings().zip(self.song.recordings()).any(is_edit_for_later)
        {
            return Ok(false);
        }
        song.count_note_ids();
        self.song = song;
        self.forget_undone(0);
        self.add_step(inverse, self.present().successor(step));
        self.enforce_limits();
        Ok(true)
    }

    /// Makes a change as part of the last step, as for a slider that is still being dragged.
    /// Returns false if it changes nothing.
    pub fn extend_last_step(&mut self, change: ParamChange) -> bool {
        self.raise_own_undo();
        let Some(inverse) = self.song.set(change).filter(|&it| it != change) else { return false };
        self.versions[self.present].is_saved = false;
        let undo = &mut self.versions[self.present - 1].edit;
        if !undo.parts().iter().any(|it| matches!(it, Edit::Set(it) if change.overrides(*it))) {
            *undo = [Edit::Set(inverse), take(undo)].into_iter().collect();
        }
        true
    }

    /// Makes a change as a new step, but keeps the undone versions and applies the change to them
    /// too. Returns false if it changes nothing.
    pub fn insert_change(&mut self, change: ParamChange) -> bool {
        let Some(inverse) = self.song.set(change).filter(|&it| it != change) else { return false };
        let step = UndoStep::of(&Edit::Set(change));
        self.add_step(Edit::Set(inverse), self.present().successor(step));
        let number = self.present().song_number;
        let undone = self.versions.range_mut(self.present + 1..);
        for version in undone.take_while(|it| it.song_number == number) {
            version.edit.overwrite(change);
            version.is_saved = false;
        }
        self.enforce_limits();
        true
    }

    /// In every version, unsets the controllers of the instruments that are `gone`, and gives each
    /// instrument's mix to its `heirs`. Removes the steps that then change nothing, and returns
    /// whether there were any.
    pub fn hand_on_settings(
        &mut self,
        gone: InstrumentSet,
        heirs: &impl Fn(InstrumentId) -> InstrumentSet,
    ) -> bool {
        self.song.hand_on_settings(gone, heirs);
        let (count, present, mut index) = (self.versions.len(), self.present, 0);
        self.versions.retain_mut(|version| {
            let is_empty = version.edit.hand_on_settings(gone, heirs);
            self.present -= usize::from(is_empty && index < present);
            index += 1;
            !is_empty
        });
        self.versions.len() < count
    }

    /// Makes `song` the present song. Undo then leads to the version at index `kept`, and all
    /// versions after that one are forgotten. With no index, the whole history is forgotten.
    pub fn open(&mut self, song: Song, song_number: u64, kept: Option<usize>) {
        self.go_to(kept.unwrap_or(self.present));
        self.forget_undone(0);
        let inverse = Edit::ReplaceSong(song).apply(&mut self.song).unwrap_or_default();
        self.song.count_note_ids();
        self.add_step(inverse, Version { is_saved: true, song_number, ..Version::default() });
        if kept.is_none() {
            self.clear();
        }
        self.enforce_limits();
    }

    /// Makes a step for a take, and marks every version from that step on as expecting
    /// the take. The step changes nothing until the take's notes are added to those versions.
    ///
    /// The step is the newest one, unless the section has been deleted. Then the step goes just
    /// before the deletion, so that undoing the deletion brings the take back too.
    pub fn insert_take(&mut self, take: &TakeInfo, forgets_undone: bool) {
        let TakeInfo { id: take, section, recording, .. } = *take;
        let (present, Some(index)) = (self.present, self.nearest_with(section)) else { return };
        if index == present {
            self.forget_undone(if forgets_undone { 0 } else { limits::REDO_PAST_A_TAKE });
        }
        self.go_to(index);
        // A free take sets the tempo, so undoing the take must restore that as well.
        let tempo = ParamChange::of_checked(Target::Song, Param::Tempo, self.song.tempo);
        let section = self.song.section_by_id(section).cloned().map(Edit::ReplaceSection);
        let inverse = section.into_iter().chain([Edit::Set(tempo)]).collect();
        self.add_step(inverse, self.present().successor(UndoStep::Take(recording)));
        self.versions.range_mut(self.present..).for_each(|version| version.expected.push(take));
        self.go_to(present + usize::from(index <= present));
        self.enforce_limits();
    }

    /// Stops expecting a take. If the take added nothing to the song, its step is removed.
    pub fn stop_expecting(&mut self, take: TakeId, was_added: bool) {
        let first = self.versions.iter().position(|version| version.expected.contains(&take));
        self.versions.iter_mut().for_each(|version| version.expected.retain(|&it| it != take));
        let Some(step) = first.filter(|&step| step > 0) else { return };
        let is_undone = step > self.present;
        if was_added {
            self.measure(if is_undone { step } else { step - 1 });
        } else if let Some(mut removed) = self.versions.remove(step) {
            if !is_undone {
                // The take added nothing, so its version and the previous one are the same song.
                // The edit that led to the take's version now leads to the previous one.
                removed.edit = replace(&mut self.versions[step - 1].edit, removed.edit);
                self.present -= 1;
                self.measure(step - 1);
            }
            self.discarded.push(removed.edit);
        }
        self.enforce_limits();
    }

    /// Returns the index of the nearest version that contains `section`. Earlier versions are
    /// searched before undone ones.
    fn nearest_with(&self, section: SectionId) -> Option<usize> {
        if self.song.section_by_id(section).is_some() {
            return Some(self.present);
        }
        let mut others = (0..self.present).rev().chain(self.present + 1..self.versions.len());
        others.find(|&index| self.versions[index].edit.sections().any(|it| it.id == section))
    }

    /// Undoes or redoes until the version at `index` is the present one.
    fn go_to(&mut self, index: usize) {
        while self.present != index {
            let next = if index < self.present { self.present - 1 } else { self.present + 1 };
            let inverse = take(&mut self.versions[next].edit).apply(&mut self.song);
            let restore_excess = trim_to_limits(&self.song).apply(&mut self.song);
            // Errors are ignored here. An edit fails only if `trim_to_limits` has removed its
            // recording in an earlier step.
            self.versions[self.present].edit = restore_excess.into_iter().chain(inverse).collect();
            let left = replace(&mut self.present, next);
            self.measure(left);
            self.measure(next);
        }
    }

    /// Adds `version` after the present version, and makes it the present. `inverse` is the edit
    /// that undoes the step.
    fn add_step(&mut self, inverse: Edit, version: Version) {
        self.versions[self.present].edit = inverse;
        self.measure(self.present);
        self.present += 1;
        self.versions.insert(self.present, version);
    }

    /// Forgets the undone versions, except for the first `kept` that redo would reach.
    fn forget_undone(&mut self, kept: usize) {
        let end = (self.present + 1 + kept).min(self.versions.len());
        self.discarded.extend(self.versions.drain(end..).map(|version| version.edit));
    }

    /// Updates the size and the instruments of a version whose edit has changed.
    fn measure(&mut self, index: usize) {
        let Version { edit, bytes, audio_bytes, instruments, .. } = &mut self.versions[index];
        *bytes = edit.bytes_apart_from(&self.song);
        *audio_bytes = edit.audio_bytes_apart_from(&self.song);
        *instruments = edit.instruments();
    }

    /// Forgets the oldest versions until the history is within its limits. The last edit can always
    /// be undone, however large it is.
    fn enforce_limits(&mut self) {
        let mut bytes: usize = self.versions.iter().map(|version| version.bytes).sum();
        let mut audio_bytes: usize = self.versions.iter().map(|it| it.audio_bytes).sum();
        while self.present > 1
            && self.own_undo() != Some(1)
            && (self.versions.len() > limits::UNDO_DEPTH + 1
                || bytes > limits::UNDO_BYTES
                || audio_bytes > limits::UNDO_AUDIO_BYTES)
            && let Some(oldest) = self.versions.pop_front()
        {
            bytes -= oldest.bytes;
            audio_bytes -= oldest.audio_bytes;
            self.discarded.push(oldest.edit);
            self.present -= 1;
        }
    }
}

/// Returns the edit that removes a song's newest recordings and notes until it is within its
/// limits.
///
/// A take is added to the stored music without a check, since only the present song's size is
/// known. So undo or redo can lead to a song that is too large, and such a song would not load once
/// saved.
fn trim_to_limits(song: &Song) -> Edit {
    if song.check_size().is_ok() {
        return Edit::default();
    }
    let mut recordings = song.recordings().count().saturating_sub(limits::RECORDINGS);
    let mut notes = song.note_count().saturating_sub(limits::NOTES);
    let in_sections = song.sections.iter().flat_map(|it| it.recordings.iter().zip(repeat(it.id)));
    let mut newest_first: Vec<_> = in_sections.collect();
    newest_first.sort_by_key(|(recording, _)| Reverse((recording.last_note_id(), recording.id)));
    let removals = newest_first.into_iter().map_while(|(recording, section)| {
        (recordings + notes > 0).then(|| {
            let stays = recordings == 0 && notes < recording.note_count();
            let mut rest = stays.then(|| recording.clone());
            rest.iter_mut().for_each(|rest| rest.remove_newest_notes(notes));
            recordings = recordings.saturating_sub(1);
            notes = notes.saturating_sub(recording.note_count());
            Edit::PutRecording(section, recording.id, rest)
        })
    });
    removals.collect()
}
