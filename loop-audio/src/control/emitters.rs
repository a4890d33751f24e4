use std::{collections::HashMap, sync::Arc, time::Instant};

use loop_core::{RecordingId, limits};

use crate::{
    Error,
    spatial::{EMITTERS, EmitterId, LONGEST_STEP_SECONDS},
};

/// The engine's emitters, and what is on them.
#[derive(Default)]
pub(super) struct Emitters {
    named: HashMap<Arc<str>, EmitterId>,
    /// By id: how many names, instruments and recordings keep each in being.
    holders: Vec<usize>,
    pub recordings: HashMap<RecordingId, EmitterId>,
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

    /// Whether either the emitters or the recordings on them are at their limit.
    pub fn is_full(&self) -> bool {
        let all_held = self.holders.len() == EMITTERS && !self.holders.contains(&0);
        all_held || self.recordings.len() == limits::RECORDINGS
    }

    /// Whether taking a recording off its emitter would help with that.
    pub fn would_make_room(&self, recording: RecordingId) -> bool {
        let holds_alone = |id: &EmitterId| self.holders[usize::from(id.0)] == 1;
        self.recordings.len() == limits::RECORDINGS
            || self.recordings.get(&recording).is_some_and(holds_alone)
    }

    pub fn forget_recordings(&mut self) {
        self.recordings.drain().for_each(|(_, id)| self.holders[usize::from(id.0)] -= 1);
    }

    /// Notes that a holder has left one emitter for another.
    pub fn exchange(&mut self, old: Option<EmitterId>, new: Option<EmitterId>) {
        new.into_iter().for_each(|id| self.holders[usize::from(id.0)] += 1);
        old.into_iter().for_each(|id| self.holders[usize::from(id.0)] -= 1);
    }
}

/// When a pose held.
#[derive(Clone, Copy, Debug)]
pub(super) enum PoseTime {
    Game(Instant),
    /// Seconds of output.
    Output(f64),
}

impl PoseTime {
    /// The seconds since the last pose, unless that is too old to give a speed.
    pub fn step_since(self, last: Option<Self>) -> Option<f32> {
        let seconds = match (last?, self) {
            (Self::Game(last), Self::Game(now)) => now.duration_since(last).as_secs_f32(),
            (Self::Output(last), Self::Output(now)) => (now - last).max(0.0) as f32,
            _ => return None,
        };
        // Frames that come at once are still steps, where a move of no time is a placing.
        (seconds <= LONGEST_STEP_SECONDS).then_some(seconds.max(1e-6))
    }

    /// Predicted times can go backwards, and the overlap must not count twice.
    pub fn no_earlier_than(self, last: Option<Self>) -> Self {
        match (last, self) {
            (Some(Self::Game(last)), Self::Game(now)) => Self::Game(now.max(last)),
            _ => self,
        }
    }
}
