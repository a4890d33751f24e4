//! The song on the game's side: edits, undo, and the numbers of recordings.

mod history;
mod merger;
mod songs;
mod takes;

pub use songs::KeptWork;

use self::{history::History, takes::Takes};
use crate::{Error, InstrumentSet, RecordingId, Snapshot, Song, Tweak, limits, song::check_count};

/// A slider that rests for longer begins a new step of undo.
const DRAG_SECONDS: f64 = 0.5;

/// Owns the song: makes edits, undoes them, and turns the machine's takes into recordings.
#[derive(Debug, Default)]
pub struct Editor {
    history: History,
    takes: Takes,
    /// The sliders that have moved since any other edit, each with the second of its last move.
    dragged: Vec<(Tweak, f64)>,
    /// The highest number that a recording of the open song has had, or has had set aside.
    last_recording: u32,
    /// The same for all songs that were open before it.
    last_earlier_recording: u32,
    /// The lowest section id that no song or version has had.
    next_section: u64,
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
        &self.history.present().song
    }

    /// A copy without the history, to try out reports that the machine has not made yet.
    pub fn without_history(&self) -> Self {
        let history = History::of(self.history.present().clone());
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

    /// Makes one undoable edit. One that fails or changes nothing leaves no trace.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Song) -> Result<(), Error>) -> Result<(), Error> {
        let mut song = self.song().clone();
        // An undone section's id must not be given to a new one.
        song.next_section.0 = self.unused_section_id();
        edit(&mut song)?;
        song.check_size()?;
        if song != *self.song() {
            self.next_section = self.unused_section_id().max(song.next_section.0);
            self.dragged.clear();
            self.push(song);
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
        self.dragged.retain(|(_, moved)| tweak.slides() && seconds - moved <= DRAG_SECONDS);
        if let Some((_, moved)) = self.dragged.iter_mut().find(|(it, _)| tweak.overrides(*it)) {
            *moved = seconds;
            let present = self.history.present_mut();
            (present.song, present.is_saved, self.unsent) = (song, false, true);
        } else {
            self.dragged.extend(tweak.slides().then_some((tweak, seconds)));
            self.push(song);
        }
    }

    /// Adds a copy of a section at the end. Its recordings get new numbers, in the same order.
    pub fn copy_section(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let mut copy = self.song().section(from)?.clone();
        let count = copy.recordings.len() as u32;
        let first = self.next_recording(count)?;
        copy.recordings.iter_mut().zip(first.0..).for_each(|(it, id)| it.id = RecordingId(id));
        self.edit(|song| {
            song.add_section(to, copy.cycle.bars)?;
            song.section_mut(to).map(|section| section.recordings = copy.recordings)
        })?;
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
            song: present.song.clone(),
            reports_absorbed: self.reports,
            undone_takes: undone.copied().collect(),
            opens,
        }))
    }

    /// The versions that have left the history, for the caller to free where that holds nothing up.
    pub fn take_discarded(&mut self) -> Vec<Song> {
        std::mem::take(&mut self.history.discarded)
    }

    /// Applies a tweak that had been queued. It does not clear redo, since it may have been asked
    /// for before the undo.
    fn apply_queued(&mut self, tweak: Tweak) {
        let mut song = self.song().clone();
        tweak.apply(&mut song);
        if song != *self.song() {
            self.history.repeat_present();
            for version in self.history.onward_mut() {
                tweak.apply(&mut version.song);
                version.is_saved = false;
            }
            self.dragged.clear();
        }
        self.unsent = true;
    }

    fn push(&mut self, song: Song) {
        self.history.push(self.history.present().edited(song));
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

    fn unused_section_id(&self) -> u64 {
        self.next_section.max(self.song().next_section.0)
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
