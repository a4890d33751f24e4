//! Opening another song without losing work that has not been saved.

use std::ops::RangeInclusive;

use super::Editor;
use crate::{
    SectionId,
    song::{InstrumentSet, SharedSectionId, Song},
};

/// The unsaved work that stays in the undo history when another song is opened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeptWork {
    /// The [number](Editor::song_number) of the song that undo will lead back to.
    pub song_number: u64,
    /// The instruments that have notes in that song or in its history.
    pub instruments: InstrumentSet,
}

impl Editor {
    /// Replaces the song with another. Undo then leads back to the newest song that has [unsaved
    /// work](Self::has_unsaved_work). If no song has any, the history is cleared.
    pub fn open(&mut self, song: Song) {
        self.open_over(song, false);
    }

    /// Opens a song as [`open`](Self::open) does. Set `may_report_notes` if the machine may still
    /// report notes for the present song, which then counts as unsaved.
    pub fn open_over(&mut self, mut song: Song, may_report_notes: bool) {
        song.forget_takes();
        // The sections get fresh ids, so that a take that has not been reported yet cannot end up
        // in the new song.
        let first = self.song().next_section.0;
        for (section, index) in song.sections.iter_mut().zip(0..) {
            (section.id, section.shared_id.0) = (SectionId(first + index), SharedSectionId(index));
        }
        self.sharing.forget_song();
        song.next_section.0 = first + song.sections.len() as u64;

        self.last_earlier_recording = self.last_earlier_recording.max(self.last_recording);
        self.last_recording = song.recordings().map(|recording| recording.id.0).max().unwrap_or(0);
        let kept = self.history.last_unsaved(may_report_notes).map(|(index, _)| index);
        // The first section's id serves as the song's number, since it is higher than that of any
        // earlier song.
        self.history.open(song, first, kept);
        self.dragged.clear();
        (self.needs_snapshot, self.opens_song) = (true, true);
    }

    /// Returns the work that [`open_over`](Self::open_over) would keep in the history.
    pub fn work_kept_by_opening(&self, may_report_notes: bool) -> Option<KeptWork> {
        let (index, version) = self.history.last_unsaved(may_report_notes)?;
        let instruments = self.history.instruments(index + 1) | self.takes.instruments();
        Some(KeptWork { song_number: version.song_number, instruments })
    }

    /// Marks the current version of the song as saved to a file.
    pub fn mark_saved(&mut self) {
        self.history.mark_saved();
    }

    /// Returns whether the song expects a take, or has recordings and is not saved in its current
    /// form.
    pub fn has_unsaved_work(&self) -> bool {
        self.history.has_unsaved_work()
    }

    /// Returns a number that identifies the open song among the songs in the history. A song that
    /// is opened later has a higher number.
    pub fn song_number(&self) -> u64 {
        self.history.present().song_number
    }

    /// Returns the numbers of the first and the last song that undo and redo can reach.
    pub fn song_numbers(&self) -> RangeInclusive<u64> {
        self.history.song_numbers()
    }
}
