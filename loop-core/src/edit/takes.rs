//! Turns the machine's reports into recordings.
//!
//! A take's undo step is made as soon as the take is known to be ending, which may be before the
//! machine has ended it. So an undo straight after a stop undoes that take, and not the edit before
//! it. The notes are added when the machine reports them.

use std::collections::{BTreeMap, HashMap};

use super::{
    Editor,
    edits::Edit,
    merger::{EndedTake, Merger},
};
use crate::{
    SectionId,
    id::TakeId,
    limits,
    machine::{Report, TakeInfo},
    param::{Param, ParamChange, Target},
    song::{Clip, InstrumentSet, Material, Recording},
    time::{Bars, Bpm},
};

/// The number of ended takes that can still receive a late note. It exceeds the number of takes
/// that the machine tracks.
const REMEMBERED_TAKES: usize = 1024;

/// The editor's record of the machine's takes.
#[derive(Clone, Debug, Default)]
pub(super) struct Takes {
    /// The notes and curves reported so far for each take that has not ended.
    drafts: HashMap<TakeId, Material>,
    /// The section of each take that has an undo step, but whose end has not been reported.
    pub expected: BTreeMap<TakeId, SectionId>,
    /// Each ended take, and whether the song had room for it.
    ended: BTreeMap<TakeId, bool>,
    pub unrecorded_notes: u64,
    /// Whether a take has been requested since the last undo. If so, the take's undo step clears
    /// the redo history.
    pub asked_since_undo: bool,
}

impl Takes {
    pub fn instruments(&self) -> InstrumentSet {
        self.drafts.values().fold(InstrumentSet::default(), |set, it| set | it.instruments())
    }

    /// Returns the place for a take's next note or segment: its draft, or its entry in `late` if it
    /// has ended. Returns `None` if the song had no room for the take.
    fn material_of<'a>(
        &'a mut self,
        take: TakeId,
        late: &'a mut BTreeMap<TakeId, Material>,
    ) -> Option<&'a mut Material> {
        match self.ended.get(&take) {
            Some(was_added) => was_added.then(|| late.entry(take).or_default()),
            None => Some(self.drafts.entry(take).or_default()),
        }
    }
}

impl Editor {
    /// Processes the machine's next reports. Every report must be passed in, in order.
    pub fn apply_reports(&mut self, reports: impl IntoIterator<Item = Report>) {
        // Lifting the pedal ends many notes at once. Late notes are collected first, so that their
        // recording is sorted only once.
        let mut late = BTreeMap::new();
        for report in reports {
            self.reports += 1;
            match report {
                Report::Note(take, note) => match self.takes.material_of(take.id, &mut late) {
                    Some(material) => material.notes.push(note),
                    None => self.takes.unrecorded_notes += 1,
                },
                Report::Segment(take, segment) => {
                    let material = self.takes.material_of(take.id, &mut late);
                    material.into_iter().for_each(|it| it.segments.push(segment));
                }
                Report::Clip(take, clip) => {
                    let audio = self.input.audio(clip.range, self.is_trial);
                    let clips =
                        clip.placements().map(|placement| Clip { audio: audio.clone(), placement });
                    if let Some(material) = self.takes.material_of(take.id, &mut late) {
                        material.clips.extend(clips);
                    }
                }
                Report::TakeEnded(take, resize) => self.commit_take(&take, resize),
                Report::TakeCancelled(take) => drop(self.takes.drafts.remove(&take.id)),
                Report::Opened => self.unconfirmed_opens -= 1,
                // The change was queued for a song that is no longer open.
                Report::ParamChanged(_) | Report::RemoteParamChanged(_)
                    if self.opens_song || self.unconfirmed_opens > 0 => {}
                Report::RemoteParamChanged(change) => self.apply_queued_remote(change),
                Report::ParamChanged(change) => self.apply_queued(change),
            }
        }
        late.into_iter().for_each(|(take, material)| self.add_late(take, material));
    }

    /// Makes the undo step for a take that is about to end, unless the take already has one.
    pub fn expect(&mut self, take: &TakeInfo) {
        self.make_step(take, self.takes.asked_since_undo);
    }

    /// Works like [`expect`](Self::expect), for a take that an undo is interrupting. The redo
    /// history is kept: redo restores the take, and then any edits that were undone before it.
    pub fn expect_withdrawn(&mut self, take: &TakeInfo) {
        self.make_step(take, false);
    }

    /// Returns whether a take has its undo step, but its end has not been reported.
    pub fn expects(&self, take: &TakeInfo) -> bool {
        self.takes.expected.contains_key(&take.id)
    }

    /// Removes the steps of expected takes that did not end after all.
    pub fn stop_expecting(&mut self) {
        for take in std::mem::take(&mut self.takes.expected).into_keys() {
            self.history.stop_expecting(take, false);
            self.needs_snapshot = true;
        }
    }

    fn make_step(&mut self, take: &TakeInfo, forgets_undone: bool) {
        match self.takes.expected.insert(take.id, take.section) {
            Some(section) if section == take.section => return,
            // A take that begins just as the section changes may have been expected in the other
            // one. Its step must move to a version that has the right section.
            Some(_) => {
                self.history.stop_expecting(take.id, false);
                self.needs_snapshot = true;
            }
            None => {}
        }
        self.restore_section(take.section);
        self.history.insert_take(take, forgets_undone);
        self.dragged.clear();
    }

    /// Adds a take that has ended to every version that expects it.
    fn commit_take(&mut self, take: &TakeInfo, resize: Option<(Bpm, Bars)>) {
        self.expect(take);
        let mut material = self.takes.drafts.remove(&take.id).unwrap_or_default();
        let (played, room) = (material.notes.len(), self.room_for(take));
        material.notes.truncate(room);
        if room > 0 {
            self.add_take(take, material, resize);
        }
        self.history.stop_expecting(take.id, room > 0);
        self.takes.unrecorded_notes += played.saturating_sub(room) as u64;
        self.takes.expected.remove(&take.id);
        if self.takes.ended.len() == REMEMBERED_TAKES {
            self.takes.ended.pop_first();
        }
        self.takes.ended.insert(take.id, room > 0);
        self.needs_snapshot = true;
    }

    /// Returns how many of a take's notes fit, since a song past its limits would not load again.
    fn room_for(&self, take: &TakeInfo) -> usize {
        let song = self.song();
        let section = song.section_by_id(take.section);
        let is_full = song.recordings().count() >= limits::RECORDINGS;
        match section.filter(|_| self.history.present().expected.contains(&take.id)) {
            Some(section) if is_full && section.recording(take.recording).is_none() => 0,
            Some(_) => song.room_for_notes(),
            // The take is not in the present song. The history checks the size if undo or redo
            // restores the take.
            None => usize::MAX,
        }
    }

    fn add_take(&mut self, info: &TakeInfo, mut material: Material, resize: Option<(Bpm, Bars)>) {
        let is_in_present = self.history.present().expected.contains(&info.id);
        let author = self.author();
        let (song, versions) = self.history.parts_mut();
        material.number_notes(&mut song.last_note_id.0);
        let take =
            EndedTake { info, author, material: &material, bars: resize.map(|(_, bars)| bars) };
        let tempo = resize.map(|(it, _)| ParamChange::of_checked(Target::Song, Param::Tempo, it));
        let instruments = material.instruments();

        let mut merger = Merger::default();
        if let Some(section) = song.section_by_id_mut(info.section).filter(|_| is_in_present) {
            merger.add_to_section(section, &take);
            tempo.map(|tempo| song.set(tempo));
        }
        let mut song_number = None;
        for version in versions.filter(|it| it.expected.contains(&info.id)) {
            if *song_number.get_or_insert(version.song_number) != version.song_number {
                break;
            }
            let has_section = merger.add_to_edit(&mut version.edit, &take);
            if let Some(tempo) = tempo {
                version.edit.overwrite(tempo);
                // An edit that brings the take's section back must bring the take's tempo with it.
                let edits = [std::mem::take(&mut version.edit)].into_iter();
                version.edit = edits.chain(has_section.then_some(Edit::Set(tempo))).collect();
            }
            version.newest_take = version.newest_take.max(Some(info.id));
            version.instruments = version.instruments | instruments;
            version.is_saved = false;
        }
    }

    /// Adds what arrives after its take has ended: its clips, keys that were held past its end, or
    /// notes and curves that latency delayed. They are part of the take's undo step, so they are added to
    /// every version that has the take, and to every copy of its recording.
    fn add_late(&mut self, take: TakeId, mut material: Material) {
        let was_saved = self.history.present().is_saved;
        let (song, versions) = self.history.parts_mut();
        let (mut last_played, mut room) = (song.last_note_id.0, song.room_for_notes());
        material.number_notes(&mut last_played);
        material.clips.truncate(limits::CLIPS.saturating_sub(song.clip_count()));

        let (mut merger, mut last_id) = (Merger::default(), last_played);
        // Adds at most `room` notes. Returns how many there were, if the recording has the take.
        let mut add = |recording: &mut Recording, room: usize| {
            let steps = recording.take_log().steps_since(take)?;
            // Repeats are numbered from the same id in every version, and one step at a time. So a
            // repeat has the same id in all the versions that hold it.
            let (mut edited, mut last_repeat) = (material.clone(), last_played);
            steps.for_each(|step| edited.transform(step, &mut last_repeat));
            last_id = last_id.max(last_repeat);
            let wanted = edited.notes.len();
            edited.notes.truncate(room);
            merger.add_material(recording, &edited, None);
            Some(wanted)
        };
        let (mut left_out, mut is_in_present) = (0, false);
        for recording in song.recordings_mut() {
            let Some(wanted) = add(recording, room) else { continue };
            is_in_present = true;
            left_out = left_out.max(wanted.saturating_sub(room));
            room = room.saturating_sub(wanted);
        }
        for version in versions.filter(|it| it.newest_take >= Some(take)) {
            for recording in version.edit.recordings_mut() {
                add(recording, usize::MAX);
                version.instruments = version.instruments | recording.instruments();
            }
            version.is_saved = false;
        }
        song.last_note_id.0 = last_id;
        if was_saved && !is_in_present {
            self.history.mark_saved();
        }
        self.takes.unrecorded_notes += left_out.min(material.notes.len()) as u64;
        self.needs_snapshot = true;
    }
}
