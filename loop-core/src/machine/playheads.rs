//! Finding a section's next note, at a cost that does not grow with its recordings.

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
/// They move on note by note. After a jump or an edit, each is found again by a binary search.
#[derive(Clone, Debug, Default)]
pub(super) struct Playheads {
    heap: BinaryHeap<Reverse<Playhead>>,
    /// The section and the position that they were last moved to.
    place: Option<(SectionId, Ticks)>,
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
    pub fn with_room() -> Self {
        Self { heap: BinaryHeap::with_capacity(limits::RECORDINGS), ..Self::default() }
    }

    /// Call this whenever the song changes.
    pub fn invalidate(&mut self) {
        self.place = None;
    }

    /// Whether the section that they were last moved in has a solo recording.
    pub fn any_solo(&self) -> bool {
        self.any_solo
    }

    /// The place of the first note at or after `position`.
    pub fn next_note(&mut self, section: &Section, position: Ticks) -> Option<Ticks> {
        let went_on = self.place.is_some_and(|(id, last)| id == section.id && last <= position);
        if !went_on || self.soonest().is_some_and(|at| at < position) {
            self.seek(section, position);
        }
        self.soonest()
    }

    /// Visits the notes at `position`, and moves past them.
    pub fn pass(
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
        self.place = Some((section.id, position + Ticks(1)));
    }

    fn soonest(&self) -> Option<Ticks> {
        self.heap.peek().map(|top| top.0.at)
    }

    fn seek(&mut self, section: &Section, position: Ticks) {
        (self.place, self.any_solo) = (Some((section.id, position)), section.has_solo());
        self.heap.clear();
        for (it, recording) in section.recordings.iter().zip(0..) {
            let note = it.first_scheduled_from(position);
            if let Some((at, _)) = it.scheduled(note).filter(|_| it.mix.is_audible(self.any_solo)) {
                self.heap.push(Reverse(Playhead { at, recording, note: note as u32 }));
            }
        }
    }
}
