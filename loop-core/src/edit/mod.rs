//! Owns the song: makes edits, undoes them, and turns the machine's takes into recordings.
//!
//! Thread: game. Imports: `machine`.

mod edits;
mod history;
mod merger;
mod songs;
mod stored;
mod takes;

pub use self::{edits::Edit, songs::KeptWork};
use self::{history::History, takes::Takes};
use crate::{
    Error, RecordingId, limits,
    machine::Snapshot,
    param::ParamChange,
    song::{InstrumentSet, Song, check_count},
};

/// If a slider is still for longer than this, its next move begins a new undo step.
const DRAG_SECONDS: f64 = 0.5;

/// Owns the song: makes edits, undoes them, and turns the machine's takes into recordings.
#[derive(Debug, Default)]
pub struct Editor {
    history: History,
    takes: Takes,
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
        Self { history, takes: self.takes.clone(), dragged: vec![], ..*self }
    }

    /// Returns the instruments that have notes in the song, in its history or in a take.
    pub fn instruments(&self) -> InstrumentSet {
        self.history.instruments(usize::MAX) | self.takes.instruments()
    }

    /// Returns the instruments that have notes in takes that have not ended.
    pub fn instruments_of_takes(&self) -> InstrumentSet {
        self.takes.instruments()
    }

    /// Makes an edit as one step of undo. An edit that fails or changes nothing makes no step.
    pub fn apply(&mut self, edit: Edit) -> Result<(), Error> {
        if self.history.push(edit)? {
            let numbers = self.history.song().recordings().map(|it| it.id.0);
            self.last_recording = numbers.fold(self.last_recording, u32::max);
            self.dragged.clear();
            self.needs_snapshot = true;
        }
        Ok(())
    }

    /// Sets a parameter at a time in seconds. While a continuous parameter keeps moving and nothing
    /// else is edited, all its changes are one step of undo.
    pub fn set(&mut self, change: ParamChange, seconds: f64) -> Result<(), Error> {
        let is_continuous = change.param().spec().is_continuous;
        let is_moving = |moved: f64| is_continuous && seconds - moved <= DRAG_SECONDS;
        let is_dragged =
            self.dragged.iter().any(|&(it, moved)| change.overrides(it) && is_moving(moved));
        let has_changed = match is_dragged {
            true => self.history.extend_last_step(change),
            false => self.history.push(Edit::Set(change))?,
        };
        if has_changed {
            self.dragged.retain(|&(it, moved)| !change.overrides(it) && is_moving(moved));
            self.dragged.extend(is_continuous.then_some((change, seconds)));
            self.needs_snapshot = true;
        }
        Ok(())
    }

    /// Removes these instruments' controllers from the song and from its history. Call this when
    /// their ids are freed, so that the sounds that get those ids next start from their defaults.
    pub fn forget_controllers(&mut self, instruments: InstrumentSet) {
        let controlled = self.song().controllers().instruments();
        self.needs_snapshot |= controlled.iter().any(|id| instruments.contains(id));
        if self.history.forget_controllers(instruments) {
            self.dragged.clear();
        }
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
        self.history.can_undo()
    }

    /// Returns whether there is an edit to redo.
    pub fn can_redo(&self) -> bool {
        self.history.can_redo()
    }

    /// Undoes the last edit, if there is one.
    pub fn undo(&mut self) {
        self.takes.asked_since_undo &= !self.can_undo();
        self.undo_or_redo(History::undo);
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
            song: self.song().clone(),
            reports_applied: self.reports,
            undone_takes: undone.copied().collect(),
            opens_song,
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
            self.opens_song = true;
        }
        self.dragged.clear();
        self.needs_snapshot = true;
    }

    fn next_recording(&self, count: u32) -> Result<RecordingId, Error> {
        let total = self.song().recordings().count().saturating_add(count as usize);
        check_count("recordings", total, limits::RECORDINGS)?;
        // Numbers are never reused, so a song file with a number near `u32::MAX` can exhaust them.
        let used_up = Error::TooMany { what: "recording numbers", limit: u32::MAX as usize };
        self.last_recording.checked_add(count + 2).ok_or(used_up)?;
        Ok(RecordingId(self.last_recording + 1))
    }
}
