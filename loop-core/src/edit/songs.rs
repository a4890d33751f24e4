//! Opening another song without losing work that has not been saved.

use std::ops::RangeInclusive;

use super::Editor;
use crate::{
    SectionId,
    song::{InstrumentSet, Song},
};

/// What stays in the history when another song is opened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeptWork {
    /// The [number](Editor::song_number) of the song that undo will lead back to.
    pub song_number: u64,
    /// The instruments that it and its history have notes on.
    pub instruments: InstrumentSet,
}

impl Editor {
    /// Starts over with another song. Undo then leads back to the newest song that has
    /// [unsaved work](Self::has_unsaved_work). If none has, the history is cleared.
    pub fn open(&mut self, song: Song) {
        self.open_over(song, false);
    }

    /// Like [`open`](Self::open). If the machine `may_report_notes` for the present song, that song
    /// counts as unsaved.
    pub fn open_over(&mut self, mut song: Song, may_report_notes: bool) {
        song.forget_takes();
        // Fresh ids keep a take that is still on its way out of the new song's sections.
        let first = self.song().next_section.0;
        song.sections.iter_mut().zip(first..).for_each(|(it, id)| it.id = SectionId(id));
        song.next_section.0 = first + song.sections.len() as u64;

        self.last_earlier_recording = self.last_earlier_recording.max(self.last_recording);
        self.last_recording = song.recordings().map(|recording| recording.id.0).max().unwrap_or(0);
        let kept = self.history.last_unsaved(may_report_notes).map(|(index, _)| index);
        // The id of its first section is higher than that of any song before it.
        self.history.open(song, first, kept);
        self.dragged.clear();
        (self.unsent, self.opens) = (true, true);
    }

    /// What [`open_over`](Self::open_over) would keep.
    pub fn work_kept_by_opening(&self, may_report_notes: bool) -> Option<KeptWork> {
        let (index, version) = self.history.last_unsaved(may_report_notes)?;
        let instruments = self.history.instruments(index + 1) | self.takes.instruments();
        Some(KeptWork { song_number: version.song_number, instruments })
    }

    /// Notes that a file holds the song as it is now.
    pub fn mark_saved(&mut self) {
        self.history.mark_saved();
    }

    /// Whether the song has recordings, or expects a take, and no file holds it as it is.
    pub fn has_unsaved_work(&self) -> bool {
        self.history.has_unsaved_work()
    }

    /// Tells the open song from others in the history. A song that is opened later has a higher one.
    pub fn song_number(&self) -> u64 {
        self.history.present().song_number
    }

    /// The numbers of the first and the last song that undo and redo can reach.
    pub fn song_numbers(&self) -> RangeInclusive<u64> {
        self.history.song_numbers()
    }
}
