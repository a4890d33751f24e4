//! Decides which stretched copies the song needs, and sends them to the audio thread.

use std::collections::{BTreeMap, BTreeSet};

use loop_core::{Audio, Recording, RecordingId, SectionId};

use super::Control;
use crate::{
    Error,
    action::{Action, Logged},
    link::Message,
    load::takes::{MOST_COPY_BYTES, bytes_to_stretch},
    prepared::{Stretch, StretchedAudio},
};

/// While the needs change more often than this, as when a tempo slider is dragged, no copy is begun.
const SETTLING_SECONDS: f64 = 0.1;

type Key = (usize, u64, i16, u32);

#[derive(Default)]
pub(crate) struct Stretching {
    /// The copies that each recording needs. The recordings that are playing come first.
    needed: Vec<(RecordingId, Vec<Stretch>)>,
    /// The number of snapshots, the rate and the section for which `needed` was worked out.
    inputs: Option<(u64, u32, SectionId)>,
    /// The second of the output at which the needs last changed.
    changed_at: Option<f64>,
    /// No copy is begun before this second of the output.
    wait_until: f64,
    /// The needed copies that have been made, with `None` for those that could not be.
    made: BTreeMap<Key, (Stretch, Option<Audio>)>,
    begun: BTreeSet<Key>,
    /// The copies that the audio thread has for each recording.
    sent: BTreeMap<RecordingId, Vec<(Stretch, Option<Audio>)>>,
    /// Whether `sent` is known to match `needed`, so that there is nothing to do.
    is_settled: bool,
    /// The number of threads that are making copies.
    pub workers: usize,
}

impl Stretching {
    fn missing(&self) -> impl Iterator<Item = &Stretch> {
        let needed = if self.is_settled { &[] } else { &self.needed[..] };
        needed
            .iter()
            .flat_map(|(_, stretches)| stretches)
            .filter(|it| !self.made.contains_key(&it.key()))
    }

    pub fn has_missing(&self) -> bool {
        self.missing().next().is_some()
    }

    /// Returns every copy that has yet to be made, once each.
    pub fn all_missing(&self) -> Vec<Stretch> {
        let mut seen = BTreeSet::new();
        self.missing().filter(|it| seen.insert(it.key())).cloned().collect()
    }

    /// Returns the most urgent copy that no thread has begun.
    pub fn next_job(&self) -> Option<&Stretch> {
        self.missing().find(|it| !self.begun.contains(&it.key()))
    }

    pub fn begin_job(&mut self) -> Option<Stretch> {
        self.next_job().cloned().inspect(|it| _ = self.begun.insert(it.key()))
    }

    pub fn finish_job(&mut self, stretch: Stretch, copy: Option<Audio>) {
        self.begun.remove(&stretch.key());
        if self.missing().any(|it| it.key() == stretch.key()) {
            self.made.insert(stretch.key(), (stretch, copy));
        }
    }

    fn keys(&self) -> BTreeSet<Key> {
        self.needed.iter().flat_map(|(_, stretches)| stretches).map(Stretch::key).collect()
    }

    fn is_sent(&self, id: RecordingId, stretches: &[Stretch]) -> bool {
        let sent = self.sent.get(&id).into_iter().flatten();
        sent.map(|(it, _)| it.key()).eq(stretches.iter().map(Stretch::key))
    }
}

impl Control {
    /// Works out which copies the song needs now. Returns whether it is time to make them.
    pub(crate) fn plan_stretching(&mut self) -> bool {
        let (status, song, plan) =
            (self.link.status(), self.song.editor.song(), &mut self.stretching);
        let (rate, section) = (status.transport.rate(), status.transport.section());
        let now = status.span.seconds_at(status.transport.now().0 as f64);
        let inputs = Some((self.link.snapshots_sent, rate, section));
        if std::mem::replace(&mut plan.inputs, inputs) != inputs {
            let (mut seen, mut bytes) = (BTreeSet::new(), 0_usize);
            let mut fits = |stretch: &Stretch| {
                let size = bytes_to_stretch(stretch).unwrap_or(usize::MAX);
                let total =
                    bytes.saturating_add(if seen.contains(&stretch.key()) { 0 } else { size });
                (total <= MOST_COPY_BYTES)
                    .then(|| (bytes, _) = (total, seen.insert(stretch.key())))
                    .is_some()
            };
            let needs = |it: &Recording| {
                let stretches =
                    it.clips().iter().filter_map(|clip| Stretch::of(clip, it, song.tempo, rate));
                Some((it.id, Vec::from_iter(stretches.filter(&mut fits))))
                    .filter(|(_, all)| !all.is_empty())
            };
            let before = plan.keys();
            plan.needed = song.recordings().filter_map(needs).collect();
            let playing = song.section_by_id(section).map_or(&[][..], |it| it.recordings());
            plan.needed
                .sort_by_key(|(id, _)| playing.binary_search_by_key(id, |it| it.id).is_err());

            let keys = plan.keys();
            plan.made.retain(|key, _| keys.contains(key));
            if !keys.is_subset(&before) {
                let is_moving = plan
                    .changed_at
                    .replace(now)
                    .is_some_and(|it| it < now && now < it + SETTLING_SECONDS);
                plan.wait_until = if is_moving { now + SETTLING_SECONDS } else { now };
            }
            plan.is_settled = false;
        }
        now >= plan.wait_until
    }

    /// Lets the copies take over in each recording that has all of its copies.
    pub(crate) fn follow_stretching(&mut self) {
        let plan = &mut self.stretching;
        if plan.is_settled || self.is_replaying_log {
            return;
        }
        let unsent = Vec::from_iter(plan.needed.iter().filter(|(id, it)| !plan.is_sent(*id, it)));
        let is_ready =
            |stretches: &[Stretch]| stretches.iter().all(|it| plan.made.contains_key(&it.key()));
        let ready = Vec::from_iter(unsent.iter().filter(|(_, it)| is_ready(it)).map(|(id, _)| *id));
        let needed = BTreeSet::from_iter(plan.needed.iter().map(|(id, _)| id));
        let has_spare = plan.sent.keys().any(|id| !needed.contains(id));
        plan.is_settled = unsent.is_empty() && !has_spare;
        if has_spare || !ready.is_empty() {
            // If the queue is full, the next call tries again.
            let _ = self.perform_now(Action::Logged(Logged::Stretched(ready)));
        }
    }

    /// Sends the copies for these recordings, and takes back those of recordings that need none.
    pub(super) fn send_stretched(&mut self, recordings: &[RecordingId]) -> Result<(), Error> {
        self.link.check_room(1)?;
        self.plan_stretching();
        let Stretching { needed, made, sent, .. } = &mut self.stretching;
        let mut earlier = std::mem::take(sent);
        for (id, stretches) in needed {
            let new = || stretches.iter().filter_map(|it| made.get(&it.key()).cloned()).collect();
            sent.extend(
                recordings.contains(id).then(new).or(earlier.remove(id)).map(|it| (*id, it)),
            );
        }
        let copy = |(stretch, copy): &(Stretch, Option<Audio>)| {
            Some((stretch.key(), StretchedAudio { stretch: stretch.clone(), copy: copy.clone()? }))
        };
        let mut seen = BTreeSet::new();
        let copies = sent.values().flatten().filter_map(copy).filter(|(key, _)| seen.insert(*key));
        self.link.push(Message::Stretched(copies.map(|(_, it)| it).collect()));
        Ok(())
    }
}
