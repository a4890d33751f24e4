use std::{collections::BTreeMap, sync::Arc};

use loop_core::RecordingId;

use crate::{
    Error,
    link::{EMITTERS, EmitterId},
};

/// The engine's emitters, and the recordings that use them.
#[derive(Default)]
pub(crate) struct Emitters {
    named: foldhash::HashMap<Arc<str>, EmitterId>,
    /// The number of names, instruments and recordings that refer to each emitter, indexed by id.
    /// An id whose count is 0 is free.
    reference_counts: Vec<usize>,
    pub recordings: BTreeMap<RecordingId, EmitterId>,
}

impl Emitters {
    pub fn find(&self, name: &str) -> Result<EmitterId, Error> {
        self.named.get(name).copied().ok_or_else(|| Error::NoEmitter(name.into()))
    }

    /// Returns an emitter's name, unless it has been removed.
    pub fn name_of(&self, id: EmitterId) -> Option<Arc<str>> {
        self.named.iter().find(|&(_, &it)| it == id).map(|(name, _)| name.clone())
    }

    /// Returns an unused name. Names are reused, so that the replay of a log never has more
    /// emitters than existed at once.
    pub fn free_name(&self) -> Arc<str> {
        let first = self
            .reference_counts
            .iter()
            .position(|&count| count == 0)
            .unwrap_or(self.reference_counts.len());
        let mut names = (first + 1..).map(|number| format!("emitter {number}"));
        names.find(|name| !self.named.contains_key(&**name)).unwrap_or_default().into()
    }

    /// Adds an emitter. Any emitter that already has this name is removed.
    pub fn add(&mut self, name: &Arc<str>) -> Result<EmitterId, Error> {
        let last = self.named.get(name).map(|id| usize::from(id.0));
        let vacant = last.filter(|&last| self.reference_counts[last] == 1);
        let vacant = vacant.or_else(|| self.reference_counts.iter().position(|&count| count == 0));
        let index = vacant.unwrap_or(self.reference_counts.len());
        if index == EMITTERS {
            return Err(Error::TooMany { what: "emitters", limit: EMITTERS });
        }
        self.reference_counts.resize(self.reference_counts.len().max(index + 1), 0);
        let id = EmitterId(index as u16);
        let replaced = self.named.insert(name.clone(), id);
        self.move_reference(replaced, Some(id));
        Ok(id)
    }

    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        let id = self.find(name)?;
        self.named.remove(name);
        self.move_reference(Some(id), None);
        Ok(())
    }

    pub fn set_recording(&mut self, recording: RecordingId, emitter: Option<EmitterId>) {
        let old = self.recordings.remove(&recording);
        self.recordings.extend(emitter.map(|emitter| (recording, emitter)));
        self.move_reference(old, emitter);
    }

    pub fn are_all_in_use(&self) -> bool {
        self.reference_counts.len() == EMITTERS && !self.reference_counts.contains(&0)
    }

    /// Returns the smallest group of `recordings` whose removal would free an emitter. In a tie,
    /// the group that comes first wins.
    pub fn smallest_group_to_free(&self, mut recordings: Vec<RecordingId>) -> Vec<RecordingId> {
        let emitter_of = |recording: &RecordingId| usize::from(self.recordings[recording].0);
        let mut others = self.reference_counts.clone();
        recordings.iter().for_each(|recording| others[emitter_of(recording)] -= 1);
        let freeable = recordings.iter().map(emitter_of).filter(|&emitter| others[emitter] == 0);
        let chosen = freeable.min_by_key(|&emitter| self.reference_counts[emitter]);
        recordings.retain(|recording| Some(emitter_of(recording)) == chosen);
        recordings
    }

    pub fn forget_recordings(&mut self) {
        std::mem::take(&mut self.recordings)
            .into_values()
            .for_each(|id| self.move_reference(Some(id), None));
    }

    /// Moves one reference from the emitter `old` to the emitter `new`.
    pub fn move_reference(&mut self, old: Option<EmitterId>, new: Option<EmitterId>) {
        new.into_iter().for_each(|id| self.reference_counts[usize::from(id.0)] += 1);
        old.into_iter().for_each(|id| self.reference_counts[usize::from(id.0)] -= 1);
    }
}
