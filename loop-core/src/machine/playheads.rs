//! Finds a section's next note without searching all of its recordings.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
};

use crate::{
    SectionId, limits,
    song::{Note, Recording, Section},
    time::Ticks,
};

/// The next note of each audible recording in the section that plays, soonest first.
///
/// The playheads advance one note at a time. After a jump or an edit, each is found again by a
/// binary search.
#[derive(Clone, Debug, Default)]
pub(super) struct Playheads {
    heap: BinaryHeap<Reverse<Playhead>>,
    /// The section and the position that the playheads were last moved to.
    last_position: Option<(SectionId, Ticks)>,
    any_solo: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Playhead {
    at: Ticks,
    /// An index into the section's recordings.
    recording: u32,
    /// An index into that recording's schedule.
    note: u32,
}

impl Playheads {
    pub fn preallocated() -> Self {
        Self { heap: BinaryHeap::with_capacity(limits::RECORDINGS), ..Self::default() }
    }

    /// Makes the next lookup search again. Call this whenever the song changes.
    pub fn invalidate(&mut self) {
        self.last_position = None;
    }

    /// Returns whether the section of the last lookup has a solo recording.
    pub fn any_solo(&self) -> bool {
        self.any_solo
    }

    /// Returns the position of the first note at or after `position`.
    pub fn next_note(&mut self, section: &Section, position: Ticks) -> Option<Ticks> {
        let moved_forward =
            self.last_position.is_some_and(|(id, last)| id == section.id && last <= position);
        if !moved_forward || self.soonest().is_some_and(|at| at < position) {
            self.seek(section, position);
        }
        self.soonest()
    }

    /// Visits the notes at `position`, and moves past them.
    pub fn advance_past(
        &mut self,
        section: &Section,
        position: Ticks,
        mut visit: impl FnMut(&Recording, Note),
    ) {
        self.next_note(section, position);
        while let Some(mut top) = self.heap.peek_mut().filter(|top| top.0.at == position) {
            let recording = &section.recordings[top.0.recording as usize];
            let index = top.0.note as usize;
            recording.scheduled(index).into_iter().for_each(|(_, &note)| visit(recording, note));
            match recording.scheduled(index + 1) {
                Some((at, _)) => top.0 = Playhead { at, note: top.0.note + 1, ..top.0 },
                None => drop(PeekMut::pop(top)),
            }
        }
        self.last_position = Some((section.id, position + Ticks(1)));
    }

    fn soonest(&self) -> Option<Ticks> {
        self.heap.peek().map(|top| top.0.at)
    }

    fn seek(&mut self, section: &Section, position: Ticks) {
        (self.last_position, self.any_solo) = (Some((section.id, position)), section.has_solo());
        self.heap.clear();
        for (it, recording) in section.recordings.iter().zip(0..) {
            let note = it.first_scheduled_from(position);
            if let Some((at, _)) = it.scheduled(note).filter(|_| it.mix.is_audible(self.any_solo)) {
                self.heap.push(Reverse(Playhead { at, recording, note: note as u32 }));
            }
        }
    }
}
