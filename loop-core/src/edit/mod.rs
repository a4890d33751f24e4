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

/// A slider that rests for longer begins a new step of undo.
const DRAG_SECONDS: f64 = 0.5;

/// Owns the song: makes edits, undoes them, and turns the machine's takes into recordings.
#[derive(Debug, Default)]
pub struct Editor {
    history: History,
    takes: Takes,
    /// The sliders that have moved since any other edit, each with the second of its last move.
    dragged: Vec<(ParamChange, f64)>,
    /// The highest number that a recording of the open song has had, or has had set aside.
    last_recording: u32,
    /// The same for all songs that were open before it.
    last_earlier_recording: u32,
    reports: u64,
    unsent: bool,
    /// Whether the next snapshot is the first of an opened song.
    opens: bool,
    /// How many such snapshots the machine has not reported yet.
    opening: u32,
}

impl Editor {
    /// The song as it is now.
    pub fn song(&self) -> &Song {
        self.history.song()
    }

    /// A copy without the history, to try out reports that the machine has not made yet.
    pub fn without_history(&self) -> Self {
        let history = self.history.present_alone();
        Self { history, takes: self.takes.clone(), dragged: vec![], ..*self }
    }

    /// The instruments that have notes in the song, in its history or in a take.
    pub fn instruments(&self) -> InstrumentSet {
        self.history.instruments(usize::MAX) | self.takes.instruments()
    }

    /// The instruments that have notes in takes that have not ended.
    pub fn instruments_of_takes(&self) -> InstrumentSet {
        self.takes.instruments()
    }

    /// Makes an edit as one step of undo. An edit that fails or changes nothing makes no step.
    pub fn apply(&mut self, edit: Edit) -> Result<(), Error> {
        if self.history.push(edit)? {
            self.dragged.clear();
            self.unsent = true;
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
            self.unsent = true;
        }
        Ok(())
    }

    /// Adds a copy of a section at the end. Its recordings get new numbers, in the same order.
    pub fn copy_section(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let count = self.song().section(from)?.recordings.len() as u32;
        self.apply(Edit::CopySection(from.into(), to.into(), self.next_recording(count)?))?;
        self.last_recording += count;
        Ok(())
    }

    /// Sets numbers aside for `takes` recordings, and returns the first. A full song refuses.
    pub fn reserve_recordings(&mut self, takes: u32) -> Result<RecordingId, Error> {
        check_count("notes", self.song().note_count() + 1, limits::NOTES)?;
        let first = self.next_recording(takes)?;
        self.last_recording += takes;
        self.takes.asked_since_undo = true;
        Ok(first)
    }

    /// Whether this number has been given to a recording, or set aside for one.
    pub fn has_numbered(&self, id: RecordingId) -> bool {
        (1..=self.last_recording).contains(&id.0)
    }

    /// How many notes of takes were left out because the song had reached a limit.
    pub fn unrecorded_notes(&self) -> u64 {
        self.takes.unrecorded_notes
    }

    /// How many of the machine's reports it has taken in.
    pub fn reports(&self) -> u64 {
        self.reports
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
        self.takes.asked_since_undo &= !self.can_undo();
        self.walk(History::undo);
    }

    /// Makes the last undone edit again, if there is one.
    pub fn redo(&mut self) {
        self.walk(History::redo);
    }

    /// A copy of the song for the machine, if the machine's is out of date.
    pub fn take_snapshot(&mut self) -> Option<Box<Snapshot>> {
        if !std::mem::take(&mut self.unsent) {
            return None;
        }
        let opens = std::mem::take(&mut self.opens);
        self.opening += u32::from(opens);
        let present = self.history.present();
        let undone = self.takes.expected.keys().filter(|take| !present.expected.contains(take));
        Some(Box::new(Snapshot {
            song: self.song().clone(),
            reports_absorbed: self.reports,
            undone_takes: undone.copied().collect(),
            opens,
        }))
    }

    /// The edits that have left the history, for the caller to free where that holds nothing up.
    pub fn take_discarded(&mut self) -> Vec<Edit> {
        std::mem::take(&mut self.history.discarded)
    }

    /// Applies a change that had waited for a beat. It does not clear redo, since the player may have
    /// queued it before the undo.
    fn apply_queued(&mut self, change: ParamChange) {
        if self.history.insert_change(change) {
            self.dragged.clear();
        }
        self.unsent = true;
    }

    fn walk(&mut self, step: fn(&mut History)) {
        let song_number = self.song_number();
        step(&mut self.history);
        if self.song_number() != song_number {
            self.last_recording = self.last_recording.max(self.last_earlier_recording);
            self.opens = true;
        }
        self.dragged.clear();
        self.unsent = true;
    }

    fn next_recording(&self, count: u32) -> Result<RecordingId, Error> {
        let total = self.song().recordings().count().saturating_add(count as usize);
        check_count("recordings", total, limits::RECORDINGS)?;
        // Numbers are never used twice, so a hand-written one near the top can use them up.
        let used_up = Error::TooMany { what: "recording numbers", limit: u32::MAX as usize };
        self.last_recording.checked_add(count + 2).ok_or(used_up)?;
        Ok(RecordingId(self.last_recording + 1))
    }
}
