//! Finds a section's next note without searching all of its recordings.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, binary_heap::PeekMut},
};

use super::transport::Transport;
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
    /// The pass and the position that the playheads were last moved to.
    last_position: Option<(Pass, Ticks)>,
    any_solo: bool,
}

/// A section, and the time for which it had played when the present cycle began.
type Pass = (SectionId, Ticks);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Playhead {
    at: Ticks,
    /// An index into the section's recordings.
    recording: u32,
    /// An index into that recording's schedule.
    note: u32,
    /// The position in the cycle at which the recording's present pass begins.
    pass_start: Ticks,
}

impl Playhead {
    /// Moves to a note of the schedule. After the last note, a recording with a length of its own
    /// starts again.
    fn moved_to(self, note: usize, recording: &Recording) -> Option<Self> {
        let in_pass = |note: usize, pass_start| {
            let (at, _) = recording.scheduled(note)?;
            Some(Self { at: pass_start + at, note: note as u32, pass_start, ..self })
        };
        in_pass(note, self.pass_start)
            .or_else(|| in_pass(0, self.pass_start + recording.own_length()?))
    }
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

    /// Returns the position of the first note at or after the cursor's.
    pub fn next_note(&mut self, section: &Section, transport: &Transport) -> Option<Ticks> {
        let (pass, position) = ((section.id, transport.section_time), transport.position());
        let moved_forward =
            self.last_position.is_some_and(|(it, last)| it == pass && last <= position);
        if !moved_forward || self.soonest().is_some_and(|at| at < position) {
            self.seek(section, transport);
        }
        self.soonest()
    }

    /// Visits the notes at the cursor, and moves past them.
    pub fn advance_past(
        &mut self,
        section: &Section,
        transport: &Transport,
        mut visit: impl FnMut(&Recording, Note),
    ) {
        self.next_note(section, transport);
        let position = transport.position();
        while let Some(mut top) = self.heap.peek_mut().filter(|top| top.0.at == position) {
            let recording = &section.recordings[top.0.recording as usize];
            let index = top.0.note as usize;
            recording.scheduled(index).into_iter().for_each(|(_, &note)| visit(recording, note));
            match top.0.moved_to(index + 1, recording) {
                Some(next) => top.0 = next,
                None => drop(PeekMut::pop(top)),
            }
        }
        self.last_position = Some(((section.id, transport.section_time), position + Ticks(1)));
    }

    fn soonest(&self) -> Option<Ticks> {
        self.heap.peek().map(|top| top.0.at)
    }

    fn seek(&mut self, section: &Section, transport: &Transport) {
        self.last_position = Some(((section.id, transport.section_time), transport.position()));
        self.any_solo = section.has_solo();
        self.heap.clear();
        for (it, recording) in section.recordings.iter().zip(0..) {
            let pass_start = transport.pass_start(it.timing());
            let first = Playhead { at: Ticks::ZERO, recording, note: 0, pass_start };
            let next =
                first.moved_to(it.first_scheduled_from(transport.position() - pass_start), it);
            self.heap.extend(next.filter(|_| it.mix.is_audible(self.any_solo)).map(Reverse));
        }
    }
}
