use std::collections::{BTreeMap, HashMap};

use crate::{
    Bars, Bpm, Cycle, Error, Note, Recording, RecordingId, Report, Snapshot, Song, TakeInfo, Tweak,
    history::History, limits, lineage::Step, machine::TakeId, song::check_count,
};

/// Ended takes that can still get a late note. More than the machine keeps open.
const REMEMBERED_TAKES: usize = 1024;

/// A slider that rests for longer begins a new step of undo.
const DRAG_SECONDS: f64 = 0.5;

/// Owns the song: makes edits, undoes them, and turns the machine's takes into recordings.
#[derive(Debug, Default)]
pub struct Editor {
    history: History,
    /// The notes so far of takes that have not ended.
    drafts: HashMap<TakeId, (TakeInfo, Vec<Note>)>,
    ended: BTreeMap<TakeId, Outcome>,
    unrecorded_notes: u64,
    /// The sliders being dragged, each with the second of its last move.
    dragged: Vec<(Tweak, f64)>,
    /// The edit that they are part of.
    drag_edit: Option<u64>,
    last_recording: u32,
    reports: u64,
    unsent: bool,
    /// Whether the next snapshot is the first of an opened song.
    opens: bool,
    /// Such snapshots that the machine has not reported yet.
    opening: u32,
}

/// What became of a take that has ended.
#[derive(Clone, Copy, Debug)]
enum Outcome {
    /// It is in the song from this edit on.
    Kept(u64),
    NoRoom,
    /// The player deleted it with its section, so no note of it is missed.
    Deleted,
}

impl Editor {
    /// The song as it is now.
    pub fn song(&self) -> &Song {
        self.history.song()
    }

    /// The song as it will be if the take in progress is kept.
    pub fn song_with_drafts(&self) -> Song {
        let mut song = self.song().clone();
        for (take, notes) in self.drafts.values() {
            add_take(&mut song, take, notes);
        }
        song
    }

    /// Starts over with another song and no history.
    pub fn open(&mut self, mut song: Song) {
        // Times and takes mean something only to the machine that recorded them.
        for recording in song.sections.iter_mut().flat_map(|section| &mut section.recordings) {
            if !std::mem::take(&mut recording.lineage.0).is_empty() {
                let forget = |&note: &Note| Note { played: Note::NEVER_PLAYED, ..note };
                recording.set_notes(recording.notes().iter().map(forget).collect());
            }
        }
        self.last_recording = song.recordings().map(|recording| recording.id.0).max().unwrap_or(0);
        self.history = History::new(song);
        self.drag_edit = None;
        self.ended.clear();
        self.drafts.clear();
        (self.unsent, self.opens) = (true, true);
    }

    /// Makes one undoable edit. One that fails or changes nothing leaves no trace.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Song) -> Result<(), Error>) -> Result<(), Error> {
        let mut song = self.song().clone();
        edit(&mut song)?;
        song.check_size()?;
        if song != *self.song() {
            self.history.push(song);
            self.unsent = true;
        }
        Ok(())
    }

    /// Makes a tweak at a time in seconds. While a tempo, volume or pan keeps moving and nothing
    /// else is edited, its changes are one step of undo.
    pub fn tweak(&mut self, tweak: Tweak, seconds: f64) {
        let mut song = self.song().clone();
        tweak.apply(&mut song);
        if song == *self.song() {
            return;
        }
        let unbroken = self.drag_edit.is_some() && self.drag_edit == self.history.last_edit();
        self.dragged.retain(|(_, moved)| unbroken && seconds - moved <= DRAG_SECONDS);
        if let Some((_, moved)) = self.dragged.iter_mut().find(|(it, _)| tweak.overrides(*it)) {
            *moved = seconds;
            *self.history.amend() = song;
        } else {
            let edit = self.history.push(song);
            self.drag_edit = tweak.slides().then_some(edit);
            self.dragged.push((tweak, seconds));
        }
        self.unsent = true;
    }

    /// Adds a copy of a section at the end. Its recordings get new numbers.
    pub fn copy_section(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let original = self.song().section(from)?.clone();
        let first = self.next_recording(original.recordings.len() as u32)?;
        self.edit(|song| {
            song.add_section(to, original.cycle.bars)?;
            original.recordings.iter().zip(first.0..).try_for_each(|(recording, id)| {
                let mut copy = recording.clone();
                copy.id = RecordingId(id);
                song.add_recording(to, copy)
            })
        })?;
        self.last_recording += original.recordings.len() as u32;
        Ok(())
    }

    /// Sets numbers aside for `takes` recordings, and returns the first. A full song refuses.
    pub fn reserve_recordings(&mut self, takes: u32) -> Result<RecordingId, Error> {
        check_count("notes", self.song().note_count() + 1, limits::NOTES)?;
        let first = self.next_recording(takes)?;
        self.last_recording += takes;
        Ok(first)
    }

    /// Whether this number has been given to a recording, or set aside for one.
    pub fn has_numbered(&self, id: RecordingId) -> bool {
        (1..=self.last_recording).contains(&id.0)
    }

    /// Whether a take in progress has reported a note.
    pub fn has_draft(&self) -> bool {
        !self.drafts.is_empty()
    }

    /// How many notes of takes were left out because the song had reached a limit.
    pub fn unrecorded_notes(&self) -> u64 {
        self.unrecorded_notes
    }

    /// Whether there is an edit to undo.
    pub fn can_undo(&self) -> bool {
        self.history.can_undo()
    }

    /// Whether there is an undone edit to make again.
    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// Takes back the last edit, if there is one.
    pub fn undo(&mut self) {
        self.history.undo();
        self.unsent = true;
    }

    /// Makes the last undone edit again, if there is one.
    pub fn redo(&mut self) {
        self.history.redo();
        self.unsent = true;
    }

    /// Takes in the machine's next report. None may be skipped.
    pub fn absorb(&mut self, report: Report) {
        self.reports += 1;
        match report {
            Report::Opened => self.opening -= 1,
            _ if self.opens || self.opening > 0 => {}
            Report::Note(take, note) => match self.ended.get(&take.id) {
                Some(&Outcome::Kept(edit)) => self.add_late_note(&take, note, edit),
                Some(Outcome::NoRoom) => self.unrecorded_notes += 1,
                Some(Outcome::Deleted) => {}
                None => self.drafts.entry(take.id).or_insert((take, vec![])).1.push(note),
            },
            Report::TakeEnded(take, resize) => self.keep(&take, resize),
            Report::TakeCancelled(take) => drop(self.drafts.remove(&take.id)),
            Report::Tweaked(tweak) => {
                // A tweak adds no notes, so it cannot pass a limit.
                let _ = self.edit(|song| {
                    tweak.apply(song);
                    Ok(())
                });
                self.unsent = true;
            }
        }
    }

    /// A copy of the song for the machine, if the machine's is out of date.
    pub fn take_snapshot(&mut self) -> Option<Box<Snapshot>> {
        if !std::mem::take(&mut self.unsent) {
            return None;
        }
        let opens = std::mem::take(&mut self.opens);
        self.opening += u32::from(opens);
        Some(Box::new(Snapshot {
            song: self.song().clone(),
            reports_absorbed: self.reports,
            opens,
        }))
    }

    fn next_recording(&self, count: u32) -> Result<RecordingId, Error> {
        let total = self.song().recordings().count().saturating_add(count as usize);
        check_count("recordings", total, limits::RECORDINGS)?;
        // Numbers are never used twice, so a hand-written one near the top can use them up.
        let used_up = Error::TooMany { what: "recording numbers", limit: u32::MAX as usize };
        self.last_recording.checked_add(count + 2).ok_or(used_up)?;
        Ok(RecordingId(self.last_recording + 1))
    }

    fn keep(&mut self, take: &TakeInfo, resize: Option<(Bpm, Bars)>) {
        let notes = self.drafts.remove(&take.id).map(|(_, notes)| notes).unwrap_or_default();
        let outcome = self.store(take, &notes, resize);
        if self.ended.len() == REMEMBERED_TAKES {
            self.ended.pop_first();
        }
        self.ended.insert(take.id, outcome);
        self.unsent = true;
    }

    /// Makes a take an edit, unless the song has no place for it.
    fn store(&mut self, take: &TakeInfo, notes: &[Note], resize: Option<(Bpm, Bars)>) -> Outcome {
        let mut song = self.song().clone();
        let Some(section) = song.section_by_id_mut(take.section) else { return Outcome::Deleted };
        if let Some((tempo, bars)) = resize {
            section.set_cycle(Cycle { bars, ..section.cycle });
            song.tempo = tempo;
        }
        let added = add_take(&mut song, take, notes);
        self.unrecorded_notes += (notes.len() - added.unwrap_or(0)) as u64;
        added.map_or(Outcome::NoRoom, |_| Outcome::Kept(self.history.push(song)))
    }

    /// A key held past the take's end, or a note delayed by latency, is part of the same edit.
    fn add_late_note(&mut self, take: &TakeInfo, note: Note, edit: u64) {
        let mut left_out = false;
        for song in self.history.since(edit) {
            let mut room = song.room_for_notes();
            for recording in song.sections.iter_mut().flat_map(|section| &mut section.recordings) {
                let mut notes = vec![];
                recording.lineage.0.follow(take.id, note, &mut |note| notes.push(note));
                left_out |= notes.len() > room;
                notes.truncate(room);
                room -= notes.len();
                if !notes.is_empty() {
                    recording.add_notes(&notes);
                }
            }
        }
        self.unrecorded_notes += u64::from(left_out);
        self.unsent = true;
    }
}

/// Adds the first notes of a take, as many as fit: a song past its limits would not load again.
///
/// Returns how many that is, or `None` if the song has no place for the take.
fn add_take(song: &mut Song, take: &TakeInfo, notes: &[Note]) -> Option<usize> {
    let room = Some(song.room_for_notes()).filter(|&room| room > 0)?;
    let is_full = song.recordings().count() >= limits::RECORDINGS;
    let section = song.section_by_id_mut(take.section)?;
    if section.recording(take.recording).is_none() && !is_full {
        section.insert(Recording::new(take.recording, vec![], take.quantize));
    }
    let recording = section.recording_mut(take.recording)?;
    let notes = &notes[..notes.len().min(room)];
    recording.add_notes(notes);
    recording.lineage.0.push(Step::Took(take.id));
    Some(notes.len())
}
