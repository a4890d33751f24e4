use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{player::PlayerNumber, recording::Recording};
use crate::{
    ClipNoteId, Error, RecordingId, SectionId,
    param::Unsaved,
    time::{Bars, Cycle},
};

/// Identifies a section among the players of a shared song, each of whom has their own
/// [`SectionId`] for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct SharedSectionId(pub(crate) u64);

impl SharedSectionId {
    pub(crate) fn player(self) -> PlayerNumber {
        PlayerNumber::of_note(ClipNoteId(self.0))
    }
}

/// A part of a song, such as a verse: recordings that play together.
#[derive(Clone, Debug)]
pub struct Section {
    pub(crate) id: SectionId,
    pub(crate) shared_id: Unsaved<SharedSectionId>,
    pub(crate) name: Arc<str>,
    pub(crate) cycle: Cycle,
    /// The section's recordings, sorted by id.
    pub(crate) recordings: Vec<Recording>,
}

impl Section {
    /// Returns the id by which the machine identifies the section.
    pub fn id(&self) -> SectionId {
        self.id
    }

    /// Returns the section's name, which is unique in the song.
    pub fn name(&self) -> &Arc<str> {
        &self.name
    }

    /// Returns the section's metre and number of bars.
    pub fn cycle(&self) -> Cycle {
        self.cycle
    }

    /// Returns the section's recordings, oldest first.
    pub fn recordings(&self) -> &[Recording] {
        &self.recordings
    }

    /// Returns whether any recording in the section is solo.
    pub fn has_solo(&self) -> bool {
        self.recordings.iter().any(|recording| recording.mix.solo)
    }

    pub(crate) fn shared_id(&self) -> SharedSectionId {
        self.shared_id.0
    }

    pub(crate) fn recording(&self, id: RecordingId) -> Option<&Recording> {
        self.index_of(id).ok().map(|index| &self.recordings[index])
    }

    pub(crate) fn recording_mut(&mut self, id: RecordingId) -> Option<&mut Recording> {
        self.index_of(id).ok().map(|index| &mut self.recordings[index])
    }

    pub(crate) fn insert(&mut self, mut recording: Recording) {
        recording.set_cycle(self.cycle);
        let (Ok(index) | Err(index)) = self.index_of(recording.id);
        self.recordings.insert(index, recording);
    }

    pub(crate) fn remove(&mut self, id: RecordingId) -> Option<Recording> {
        self.index_of(id).ok().map(|index| self.recordings.remove(index))
    }

    pub(crate) fn set_cycle(&mut self, cycle: Cycle) {
        self.cycle = cycle;
        self.recordings.iter_mut().for_each(|recording| recording.set_cycle(cycle));
    }

    /// Makes the cycle twice as long and repeats the music in its second half.
    pub(crate) fn double(&mut self, last_id: &mut ClipNoteId) -> Result<(), Error> {
        self.cycle.bars = Bars::new(self.cycle.bars.get() * 2)?;
        self.recordings.iter_mut().for_each(|recording| recording.double(self.cycle, last_id));
        Ok(())
    }

    fn index_of(&self, id: RecordingId) -> Result<usize, usize> {
        self.recordings.binary_search_by_key(&id, |recording| recording.id)
    }
}

/// Sections are equal if their music is equal. The id is ignored, because it is not saved.
impl PartialEq for Section {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.cycle, &self.recordings) == (&other.name, other.cycle, &other.recordings)
    }
}
