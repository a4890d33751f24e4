use arrayvec::ArrayVec;

use super::command::{Snapshot, TakeNumbering};
use crate::{
    SectionId,
    id::TakeId,
    limits,
    param::{Param, ParamChange},
    song::{Section, Song},
    time::{Bars, Bpm},
};

/// The machine's copy of the song. It is the editor's last snapshot, plus the machine's own edits
/// that the editor had not received when it made that snapshot.
#[derive(Clone, Debug, Default)]
pub(super) struct SongCopy {
    snapshot: Box<Snapshot>,
    /// The number of reports that the machine had made when the snapshot arrived.
    reports_before: u64,
    /// Whether any recording of the snapshot has a curve.
    has_curves: bool,
    has_audio: bool,
    /// The machine's own edits, each with the number of the report that sends it to the editor.
    local_edits: ArrayVec<(u64, LocalEdit), { 4 * limits::QUEUED_CHANGES }>,
}

/// An edit that the machine makes to its own copy of the song, without waiting for the editor.
#[derive(Clone, Copy, Debug)]
pub(super) enum LocalEdit {
    Set(ParamChange),
    /// A free take has set the tempo and the length of its section.
    FreeTake(TakeId, SectionId, Bpm, Bars),
}

impl SongCopy {
    pub fn song(&self) -> &Song {
        &self.snapshot.song
    }

    pub fn section(&self, id: SectionId) -> Option<&Section> {
        self.song().section_by_id(id)
    }

    pub fn has_curves(&self) -> bool {
        self.has_curves
    }

    pub fn has_audio(&self) -> bool {
        self.has_audio
    }

    pub fn numbering(&self) -> Option<TakeNumbering> {
        self.snapshot.numbering
    }

    pub fn reports_applied(&self) -> u64 {
        self.snapshot.reports_applied
    }

    /// Returns whether the take was undone. This is never true of a take that ended after the
    /// snapshot arrived.
    pub fn is_undone(&self, take: TakeId, end_report: u64) -> bool {
        end_report <= self.reports_before && self.snapshot.undone_takes.contains(&take)
    }

    pub fn apply_local_edit(&mut self, report: u64, edit: LocalEdit) {
        if self.local_edits.is_full() {
            self.local_edits.remove(0);
        }
        self.local_edits.push((report, edit));
        edit.apply(&mut self.snapshot);
    }

    /// Installs a new snapshot, and applies to it the local edits that it lacks. Returns the old
    /// snapshot, to be freed on another thread.
    pub fn replace(&mut self, mut snapshot: Box<Snapshot>, reports: u64) -> Box<Snapshot> {
        self.reports_before = reports;
        self.has_curves = snapshot.song.recordings().any(|it| !it.all_curves().is_empty());
        self.has_audio = snapshot.song.has_audio();
        self.local_edits.retain(|(report, edit)| {
            let is_for_another_song = snapshot.opens_song && matches!(edit, LocalEdit::Set(_));
            !is_for_another_song && *report > snapshot.reports_applied
        });
        self.local_edits.iter().for_each(|(_, edit)| edit.apply(&mut snapshot));
        std::mem::replace(&mut self.snapshot, snapshot)
    }
}

impl LocalEdit {
    fn apply(self, Snapshot { song, undone_takes, .. }: &mut Snapshot) {
        match self {
            // Setting a controller or the mix allocates, so that is left to the editor.
            Self::Set(change) if change.param() == Param::Controller || change.is_of_the_mix() => {}
            Self::Set(change) => _ = song.set(change),
            Self::FreeTake(take, section, tempo, bars) => {
                if !undone_takes.contains(&take)
                    && let Some(section) = song.section_by_id_mut(section)
                {
                    section.cycle.bars = bars;
                    song.tempo = tempo;
                }
            }
        }
    }
}
