use arrayvec::ArrayVec;

use super::Snapshot;
use crate::{Bars, Section, SectionId, Song, Tweak, limits};

/// The song as the machine plays it: the editor's last snapshot, plus the machine's own edits
/// that the editor had not heard of when it made that snapshot.
#[derive(Debug, Default)]
pub(super) struct Score {
    snapshot: Box<Snapshot>,
    /// Each with the number of the report that tells the editor of it.
    amendments: ArrayVec<(u64, Amendment), { 4 * limits::QUEUED_CHANGES }>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Amendment {
    Tweak(Tweak),
    Bars(SectionId, Bars),
}

impl Score {
    pub fn new(song: Song) -> Self {
        Self { snapshot: Box::new(Snapshot { song, ..Snapshot::default() }), ..Self::default() }
    }

    pub fn song(&self) -> &Song {
        &self.snapshot.song
    }

    pub fn section(&self, id: SectionId) -> Option<&Section> {
        self.song().section_by_id(id)
    }

    pub fn reports_absorbed(&self) -> u64 {
        self.snapshot.reports_absorbed
    }

    pub fn amend(&mut self, report: u64, amendment: Amendment) {
        if self.amendments.is_full() {
            self.amendments.remove(0);
        }
        self.amendments.push((report, amendment));
        amendment.apply(&mut self.snapshot.song);
    }

    /// Returns the old snapshot, to be freed elsewhere.
    pub fn replace(&mut self, mut snapshot: Box<Snapshot>) -> Box<Snapshot> {
        self.amendments
            .retain(|(report, _)| !snapshot.opens && *report > snapshot.reports_absorbed);
        self.amendments.iter().for_each(|(_, amendment)| amendment.apply(&mut snapshot.song));
        std::mem::replace(&mut self.snapshot, snapshot)
    }
}

impl Amendment {
    fn apply(self, song: &mut Song) {
        match self {
            Self::Tweak(tweak) => tweak.apply(song),
            Self::Bars(section, bars) => {
                if let Some(section) = song.section_by_id_mut(section) {
                    section.cycle.bars = bars;
                }
            }
        }
    }
}
