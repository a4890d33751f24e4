use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use loop_core::RecordingId;

use crate::{
    Error,
    link::{EMITTERS, EmitterId},
};

/// The engine's emitters, and what is on them.
#[derive(Default)]
pub(crate) struct Emitters {
    named: HashMap<Arc<str>, EmitterId>,
    /// By id: how many names, instruments and recordings keep each in being.
    holders: Vec<usize>,
    pub recordings: BTreeMap<RecordingId, EmitterId>,
}

impl Emitters {
    pub fn find(&self, name: &str) -> Result<EmitterId, Error> {
        self.named.get(name).copied().ok_or_else(|| Error::NoEmitter(name.into()))
    }

    /// Names are used again, so that the replay of a log has no more than there were at once.
    pub fn free_name(&self) -> Arc<str> {
        let first = self.holders.iter().position(|&count| count == 0).unwrap_or(self.holders.len());
        let mut names = (first + 1..).map(|number| format!("emitter {number}"));
        names.find(|name| !self.named.contains_key(&**name)).unwrap_or_default().into()
    }

    /// Makes an emitter. One that had this name is removed.
    pub fn add(&mut self, name: &Arc<str>) -> Result<EmitterId, Error> {
        let last = self.named.get(name).map(|id| usize::from(id.0));
        let vacant = last.filter(|&last| self.holders[last] == 1);
        let vacant = vacant.or_else(|| self.holders.iter().position(|&count| count == 0));
        let index = vacant.unwrap_or(self.holders.len());
        if index == EMITTERS {
            return Err(Error::TooMany { what: "emitters", limit: EMITTERS });
        }
        self.holders.resize(self.holders.len().max(index + 1), 0);
        let id = EmitterId(index as u16);
        let replaced = self.named.insert(name.clone(), id);
        self.exchange(replaced, Some(id));
        Ok(id)
    }

    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        let id = self.find(name)?;
        self.named.remove(name);
        self.exchange(Some(id), None);
        Ok(())
    }

    pub fn set_recording(&mut self, recording: RecordingId, emitter: Option<EmitterId>) {
        let old = self.recordings.remove(&recording);
        self.recordings.extend(emitter.map(|emitter| (recording, emitter)));
        self.exchange(old, emitter);
    }

    pub fn are_all_held(&self) -> bool {
        self.holders.len() == EMITTERS && !self.holders.contains(&0)
    }

    /// The fewest of `recordings` that are all that holds some emitter. The first win a tie.
    pub fn sole_holders(&self, mut recordings: Vec<RecordingId>) -> Vec<RecordingId> {
        let emitter_of = |recording: &RecordingId| usize::from(self.recordings[recording].0);
        let mut others = self.holders.clone();
        recordings.iter().for_each(|recording| others[emitter_of(recording)] -= 1);
        let freeable = recordings.iter().map(emitter_of).filter(|&emitter| others[emitter] == 0);
        let chosen = freeable.min_by_key(|&emitter| self.holders[emitter]);
        recordings.retain(|recording| Some(emitter_of(recording)) == chosen);
        recordings
    }

    pub fn forget_recordings(&mut self) {
        std::mem::take(&mut self.recordings)
            .into_values()
            .for_each(|id| self.exchange(Some(id), None));
    }

    /// Notes that a holder has left one emitter for another.
    pub fn exchange(&mut self, old: Option<EmitterId>, new: Option<EmitterId>) {
        new.into_iter().for_each(|id| self.holders[usize::from(id.0)] += 1);
        old.into_iter().for_each(|id| self.holders[usize::from(id.0)] -= 1);
    }
}
