use arrayvec::ArrayVec;

use super::command::Snapshot;
use crate::{
    SectionId,
    id::TakeId,
    limits,
    param::ParamChange,
    song::{Section, Song},
    time::{Bars, Bpm},
};

/// The song as the machine plays it: the editor's last snapshot, plus the machine's own edits
/// that the editor had not heard of when it made that snapshot.
#[derive(Clone, Debug, Default)]
pub(super) struct Score {
    snapshot: Box<Snapshot>,
    /// How many reports the machine had made when it got the snapshot.
    reports_before: u64,
    /// Each with the number of the report that tells the editor of it.
    amendments: ArrayVec<(u64, Amendment), { 4 * limits::QUEUED_CHANGES }>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Amendment {
    Set(ParamChange),
    /// A free take has set the tempo and the length of its section.
    FreeTake(TakeId, SectionId, Bpm, Bars),
}

impl Score {
    pub fn song(&self) -> &Song {
        &self.snapshot.song
    }

    pub fn section(&self, id: SectionId) -> Option<&Section> {
        self.song().section_by_id(id)
    }

    pub fn reports_absorbed(&self) -> u64 {
        self.snapshot.reports_absorbed
    }

    /// Whether the take was undone. One that ended after the snapshot arrived never counts as such.
    pub fn is_undone(&self, take: TakeId, end_report: u64) -> bool {
        end_report <= self.reports_before && self.snapshot.undone_takes.contains(&take)
    }

    pub fn amend(&mut self, report: u64, amendment: Amendment) {
        if self.amendments.is_full() {
            self.amendments.remove(0);
        }
        self.amendments.push((report, amendment));
        amendment.apply(&mut self.snapshot);
    }

    /// Returns the old snapshot, to be freed elsewhere.
    pub fn replace(&mut self, mut snapshot: Box<Snapshot>, reports: u64) -> Box<Snapshot> {
        self.reports_before = reports;
        self.amendments.retain(|(report, amendment)| {
            let is_for_another_song = snapshot.opens && matches!(amendment, Amendment::Set(_));
            !is_for_another_song && *report > snapshot.reports_absorbed
        });
        self.amendments.iter().for_each(|(_, amendment)| amendment.apply(&mut snapshot));
        std::mem::replace(&mut self.snapshot, snapshot)
    }
}

impl Amendment {
    fn apply(self, Snapshot { song, undone_takes, .. }: &mut Snapshot) {
        match self {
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
