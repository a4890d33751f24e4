//! Turning the machine's reports into recordings.
//!
//! A take's step of undo is made as soon as the take is known to end, which may be before the
//! machine has got there. So an undo straight after a stop takes back that take, and not the edit
//! before it. The notes are filled in when the machine reports them.

use std::collections::{BTreeMap, HashMap};

use super::{Editor, merger::Merger};
use crate::{
    Bars, Bpm, InstrumentSet, Note, Report, SectionId, TakeInfo, lineage, machine::TakeId,
};

/// Ended takes that can still get a late note. More than the machine keeps open.
const REMEMBERED_TAKES: usize = 1024;

/// What the editor knows of the machine's takes.
#[derive(Clone, Debug, Default)]
pub(super) struct Takes {
    /// The notes so far of takes that have not ended.
    drafts: HashMap<TakeId, Vec<Note>>,
    /// The takes that have a step of undo, but have not been reported to end, and their sections.
    pub expected: BTreeMap<TakeId, SectionId>,
    /// Each ended take, and whether the song had room for it.
    ended: BTreeMap<TakeId, bool>,
    pub unrecorded_notes: u64,
    /// Whether a take has been asked for since the last undo. If so, its step clears redo.
    pub asked_since_undo: bool,
}

impl Takes {
    pub fn instruments(&self) -> InstrumentSet {
        self.drafts.values().flatten().map(|note| note.instrument).collect()
    }
}

impl Editor {
    /// Takes in the machine's next reports. None may be skipped.
    pub fn absorb(&mut self, reports: impl IntoIterator<Item = Report>) {
        // A lifted pedal ends many notes at once, and their recording is sorted once for all.
        let mut late_notes = BTreeMap::<TakeId, Vec<Note>>::new();
        for report in reports {
            self.reports += 1;
            match report {
                Report::Note(take, note) => match self.takes.ended.get(&take.id) {
                    Some(true) => late_notes.entry(take.id).or_default().push(note),
                    Some(false) => self.takes.unrecorded_notes += 1,
                    None => self.takes.drafts.entry(take.id).or_default().push(note),
                },
                Report::TakeEnded(take, resize) => self.keep(&take, resize),
                Report::TakeCancelled(take) => drop(self.takes.drafts.remove(&take.id)),
                Report::Opened => self.opening -= 1,
                // The song that it was queued for is no longer open.
                Report::Tweaked(_) if self.opens || self.opening > 0 => {}
                Report::Tweaked(tweak) => self.apply_queued(tweak),
            }
        }
        late_notes.into_iter().for_each(|(take, notes)| self.add_late_notes(take, &notes));
    }

    /// Makes the step of undo for a take that is about to end, unless it has one.
    pub fn expect(&mut self, take: &TakeInfo) {
        self.make_step(take, self.takes.asked_since_undo);
    }

    /// Like [`expect`](Self::expect), for a take that is ended only to be undone. Redo brings back
    /// the take, and then whatever had been undone before it.
    pub fn expect_withdrawn(&mut self, take: &TakeInfo) {
        self.make_step(take, false);
    }

    /// Whether a take has its step of undo, but has not been reported to end.
    pub fn expects(&self, take: &TakeInfo) -> bool {
        self.takes.expected.contains_key(&take.id)
    }

    /// Removes the steps of expected takes that did not end after all.
    pub fn stop_expecting(&mut self) {
        for take in std::mem::take(&mut self.takes.expected).into_keys() {
            self.history.settle_take(take, false);
            self.unsent = true;
        }
    }

    fn make_step(&mut self, take: &TakeInfo, forgets_undone: bool) {
        match self.takes.expected.insert(take.id, take.section) {
            Some(section) if section == take.section => return,
            // A take that begins just as the section changes may have been expected in the other
            // one. Its step must move to a version that has the right section.
            Some(_) => {
                self.history.settle_take(take.id, false);
                self.unsent = true;
            }
            None => {}
        }
        self.history.insert_take(take.id, take.section, forgets_undone);
        self.dragged.clear();
    }

    fn keep(&mut self, take: &TakeInfo, resize: Option<(Bpm, Bars)>) {
        self.expect(take);
        let notes = self.takes.drafts.remove(&take.id).unwrap_or_default();
        let mut merger = Merger::default();
        let mut added_to_first = None;
        for version in self.history.versions_mut().filter(|it| it.expected.contains(&take.id)) {
            let added = merger.add_take(&mut version.song, take, &notes, resize);
            added_to_first.get_or_insert(added);
            if added {
                version.newest_take = version.newest_take.max(Some(take.id));
                version.instruments = version.instruments | merger.instruments;
                version.is_saved = false;
            }
        }
        let had_room = added_to_first != Some(false);
        self.history.settle_take(take.id, had_room);
        self.takes.unrecorded_notes += if had_room { merger.left_out } else { notes.len() } as u64;
        self.takes.expected.remove(&take.id);
        if self.takes.ended.len() == REMEMBERED_TAKES {
            self.takes.ended.pop_first();
        }
        self.takes.ended.insert(take.id, had_room);
        self.unsent = true;
    }

    /// A key held past the take's end, or a note delayed by latency, is part of the take's edit.
    /// It joins every version that has the take, and every copy of the recording.
    fn add_late_notes(&mut self, take: TakeId, notes: &[Note]) {
        let mut merger = Merger::default();
        for version in self.history.versions_mut().filter(|it| it.newest_take >= Some(take)) {
            let mut room = version.song.room_for_notes();
            for recording in version.song.recordings_mut() {
                let Some(steps) = recording.lineage().steps_since(take) else { continue };
                let mut edited = vec![];
                notes.iter().for_each(|&it| lineage::apply(steps, it, &mut |it| edited.push(it)));
                room -= merger.add_notes(recording, &edited, room, None);
                version.instruments = version.instruments | recording.instruments();
                version.is_saved = false;
            }
        }
        self.takes.unrecorded_notes += merger.left_out.min(notes.len()) as u64;
        self.unsent = true;
    }
}
