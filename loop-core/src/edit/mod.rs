//! Owns the song: makes edits, undoes them, and turns the machine's takes into recordings.
//!
//! Thread: game. Imports: `machine`.

mod edits;
mod history;
mod merger;
mod sharing;
mod songs;
mod step;
mod stored;
mod takes;

pub use self::{edits::Edit, songs::KeptWork, step::UndoStep};
use self::{history::History, sharing::Sharing, takes::Takes};
use crate::{
    ClipNoteId, Error, InstrumentId, RecordingId, limits,
    machine::Snapshot,
    param::{Param, ParamChange},
    song::{InputHistory, InstrumentSet, Note, Recording, Song, check_count},
};

/// If a slider is still for longer than this, its next move begins a new undo step.
const DRAG_SECONDS: f64 = 0.5;

/// Owns the song: makes edits, undoes them, and turns the machine's takes into recordings.
#[derive(Debug, Default)]
pub struct Editor {
    history: History,
    takes: Takes,
    sharing: Sharing,
    /// The input's recent audio. The caller adds each page before the reports that need it.
    pub input: InputHistory,
    /// Whether this is a copy that tries out reports, so that its takes have not really ended.
    is_trial: bool,
    /// The sliders that have moved since the last edit of another kind, each with the time of its
    /// last move in seconds.
    dragged: Vec<(ParamChange, f64)>,
    /// The highest recording number that has been used or reserved in the open song.
    last_recording: u32,
    /// The highest recording number that was used or reserved in any song that was open earlier.
    last_earlier_recording: u32,
    /// The number of reports received from the machine.
    reports: u64,
    /// Whether the machine's copy of the song is out of date.
    needs_snapshot: bool,
    /// Whether an edit, an undo or a redo has changed the song since the last snapshot.
    is_edited: bool,
    /// Whether the next snapshot is the first of an opened song.
    opens_song: bool,
    /// The number of snapshots that opened a song, and that the machine has not confirmed with
    /// `Report::Opened` yet.
    unconfirmed_opens: u32,
}

impl Editor {
    /// Returns the current song.
    pub fn song(&self) -> &Song {
        self.history.song()
    }

    /// Returns a copy of the editor without its undo history. Use it to try out reports that the
    /// machine has not made yet.
    pub fn without_history(&self) -> Self {
        let history = self.history.present_alone();
        let (takes, input, sharing) =
            (self.takes.clone(), self.input.clone(), self.sharing.clone());
        Self { history, takes, input, sharing, is_trial: true, dragged: vec![], ..*self }
    }

    /// Returns the instruments that have notes in the song, in its history or in a take.
    pub fn instruments(&self) -> InstrumentSet {
        self.history.instruments(usize::MAX) | self.takes.instruments() | self.sharing.instruments()
    }

    /// Returns the instruments that have notes in takes that have not ended.
    pub fn instruments_of_takes(&self) -> InstrumentSet {
        self.takes.instruments()
    }

    /// Makes an edit as one step of undo. An edit that fails or changes nothing makes no step.
    pub fn apply(&mut self, edit: Edit) -> Result<(), Error> {
        self.check_right_to(&edit)?;
        if self.history.push(edit)? {
            self.count_recording_ids();
            self.dragged.clear();
            (self.needs_snapshot, self.is_edited) = (true, true);
        }
        Ok(())
    }

    /// Adds a note to a recording as one step of undo, and returns the note's id.
    pub fn add_note(&mut self, recording: RecordingId, note: Note) -> Result<ClipNoteId, Error> {
        let id = ClipNoteId(self.song().last_note_id.0.0 + 1);
        self.apply(Edit::PutNote(recording, id, Some(note))).map(|()| id)
    }

    /// Adds a recording to a section under the next number, as one step of undo. Returns the
    /// number.
    pub fn insert_recording(
        &mut self,
        section: &str,
        recording: Recording,
    ) -> Result<RecordingId, Error> {
        let (section, id) = (self.song().section(section)?.id, self.next_recording(1)?);
        let recording = Recording { author: self.author(), ..recording };
        self.apply(Edit::PutRecording(section, id, Some(recording))).map(|()| id)
    }

    /// Sets a parameter at a time in seconds. While a continuous parameter keeps moving and nothing
    /// else is edited, all its changes are one step of undo.
    pub fn set(&mut self, change: ParamChange, seconds: f64) -> Result<(), Error> {
        self.set_together(&[change], seconds)
    }

    /// Works like [`set`](Self::set), for several changes that are undone as one.
    pub fn set_together(&mut self, changes: &[ParamChange], seconds: f64) -> Result<(), Error> {
        changes.iter().try_for_each(|&change| self.check_right_to_set(change))?;
        let mut has_step = false;
        for &change in changes {
            let is_continuous = change.param().spec().is_continuous;
            let is_moving = |moved: f64| is_continuous && seconds - moved <= DRAG_SECONDS;
            let is_dragged =
                self.dragged.iter().any(|&(it, moved)| change.overrides(it) && is_moving(moved));
            let has_changed = match has_step || is_dragged && self.history.can_undo() {
                true => self.history.extend_last_step(change),
                false => self.history.push(Edit::Set(change))?,
            };
            if has_changed {
                self.dragged.retain(|&(it, moved)| !change.overrides(it) && is_moving(moved));
                self.dragged.extend(is_continuous.then_some((change, seconds)));
                self.is_edited |= matches!(change.param(), Param::Mute | Param::Solo);
                (self.needs_snapshot, has_step) = (true, true);
            }
        }
        Ok(())
    }

    /// Updates the settings in the song and in its history when instrument ids are freed, or an
    /// instrument gets a new preset.
    ///
    /// The ids that are `gone` lose their settings, so that the sounds that get them next start
    /// from their defaults. In each of the `successions`, the second id gets the mix of the first.
    pub fn hand_on_settings(
        &mut self,
        gone: InstrumentSet,
        successions: &[(InstrumentId, InstrumentId)],
    ) {
        let heirs = |id| {
            let keeps_own = !gone.contains(id) && successions.iter().all(|&(_, heir)| heir != id);
            let others = successions.iter().filter(|&&(from, _)| from == id).map(|&(_, heir)| heir);
            others.chain(keeps_own.then_some(id)).collect()
        };
        let settings = |song: &Song| (song.controllers().clone(), song.mix().clone());
        let before = settings(self.song());
        if self.history.hand_on_settings(gone, &heirs) {
            self.dragged.clear();
        }
        self.needs_snapshot |= settings(self.song()) != before;
    }

    /// Adds a copy of a section at the end. Its recordings get new numbers, in the same order.
    pub fn copy_section(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let count = self.song().section(from)?.recordings.len() as u32;
        self.apply(Edit::CopySection(from.into(), to.into(), self.next_recording(count)?))
    }

    /// Reserves numbers for `takes` recordings, and returns the first. Fails if the song is full.
    pub fn reserve_recordings(&mut self, takes: u32) -> Result<RecordingId, Error> {
        check_count("notes", self.song().note_count() + 1, limits::NOTES)?;
        let first = self.next_recording(takes)?;
        self.last_recording += takes;
        self.takes.asked_since_undo = true;
        Ok(first)
    }

    /// Returns whether this number has been given to a recording, or reserved for one.
    pub fn has_numbered(&self, id: RecordingId) -> bool {
        (1..=self.last_recording).contains(&id.0)
    }

    /// Returns the number of played notes that were left out because the song had reached a limit.
    pub fn unrecorded_notes(&self) -> u64 {
        self.takes.unrecorded_notes
    }

    /// Returns the number of reports that the editor has received from the machine.
    pub fn reports(&self) -> u64 {
        self.reports
    }

    /// Returns whether there is an edit to undo.
    pub fn can_undo(&self) -> bool {
        self.history.can_undo() && !self.is_undo_barred()
    }

    /// Returns whether there is an edit to redo.
    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// Returns the step that undo would take back.
    pub fn next_undo(&self) -> Option<UndoStep> {
        self.history.next_undo().filter(|_| !self.is_undo_barred())
    }

    /// Returns the step that redo would make again.
    pub fn next_redo(&self) -> Option<UndoStep> {
        self.history.next_redo()
    }

    /// Forgets every step of undo and redo. The song stays as it is.
    pub fn clear_history(&mut self) {
        self.history.clear();
        self.dragged.clear();
    }

    /// Undoes the last edit, if there is one.
    pub fn undo(&mut self) {
        self.takes.asked_since_undo &= !self.can_undo();
        if !self.is_undo_barred() {
            self.undo_or_redo(History::undo);
        }
    }

    /// Redoes the last undone edit, if there is one.
    pub fn redo(&mut self) {
        self.undo_or_redo(History::redo);
    }

    /// Returns a copy of the song for the machine, or `None` if the machine's copy is up to date.
    pub fn take_snapshot(&mut self) -> Option<Box<Snapshot>> {
        if !std::mem::take(&mut self.needs_snapshot) {
            return None;
        }
        let opens_song = std::mem::take(&mut self.opens_song);
        self.unconfirmed_opens += u32::from(opens_song);
        let present = self.history.present();
        let undone = self.takes.expected.keys().filter(|take| !present.expected.contains(take));
        Some(Box::new(Snapshot {
            song: self.song_with_previews(),
            numbering: self.sharing.numbering(),
            reports_applied: self.reports,
            undone_takes: undone.copied().collect(),
            opens_song,
            is_edited: std::mem::take(&mut self.is_edited),
        }))
    }

    /// Returns the edits that have been removed from the history, so that the caller can free them
    /// where the delay does no harm.
    pub fn take_discarded(&mut self) -> Vec<Edit> {
        std::mem::take(&mut self.history.discarded)
    }

    /// Applies a change that the machine had queued for a beat. This does not clear the redo
    /// history, because the player may have queued the change before the undo.
    fn apply_queued(&mut self, change: ParamChange) {
        if self.history.insert_change(change) {
            self.dragged.clear();
        }
        self.needs_snapshot = true;
    }

    fn undo_or_redo(&mut self, step: fn(&mut History)) {
        let song_number = self.song_number();
        step(&mut self.history);
        if self.song_number() != song_number {
            self.last_recording = self.last_recording.max(self.last_earlier_recording);
            self.sharing.forget_song();
            self.opens_song = true;
        }
        self.dragged.clear();
        (self.needs_snapshot, self.is_edited) = (true, true);
    }

    fn next_recording(&self, count: u32) -> Result<RecordingId, Error> {
        let total = self.song().recordings().count().saturating_add(count as usize);
        check_count("recordings", total, limits::RECORDINGS)?;
        // Numbers are never reused, so a song file with a number near `u32::MAX` can exhaust them.
        let limit = self.last_allowed_recording();
        let used_up = Error::TooMany { what: "recording numbers", limit: limit as usize };
        self.last_recording.checked_add(count + 2).filter(|&it| it <= limit).ok_or(used_up)?;
        Ok(RecordingId(self.last_recording + 1))
    }
}
