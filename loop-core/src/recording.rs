use std::{cell::Cell, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{
    Cycle, InstrumentId, Key, Note, Quantize, Ticks,
    lineage::{self, Lineage, Step},
    unit::{Unsaved, unit},
};

/// One cycle of notes. Cheap to clone: clones share their notes.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// Its number.
    pub id: RecordingId,
    /// A label, which may be empty.
    pub name: Arc<str>,
    /// How it is played back.
    pub mix: Mix,
    quantize: Option<Quantize>,
    notes: Notes,
    /// Where each note sounds and its index, in sounding order.
    schedule: Unsaved<Arc<[(Ticks, u32)]>>,
    cycle: Cycle,
    pub(crate) lineage: Unsaved<Lineage>,
}

impl Recording {
    /// A recording of these notes, to be added to a song.
    pub fn new(id: RecordingId, notes: Vec<Note>, quantize: Option<Quantize>) -> Self {
        let mut recording = Self {
            id,
            name: Arc::default(),
            mix: Mix::default(),
            quantize,
            notes: Notes::default(),
            schedule: Unsaved::default(),
            cycle: Cycle::default(),
            lineage: Unsaved::default(),
        };
        recording.set_notes(notes);
        recording
    }

    /// The notes as they were played, in that order.
    pub fn notes(&self) -> &[Note] {
        &self.notes.0
    }

    /// The notes in the order they sound, each with its place in the cycle after quantising.
    ///
    /// Notes past the end of a shortened cycle are kept, but are silent and left out here.
    pub fn schedule(&self) -> impl Iterator<Item = (Ticks, &Note)> {
        self.schedule_from(Ticks::ZERO, &Cell::new(0))
    }

    /// How it is quantised.
    pub fn quantize(&self) -> Option<Quantize> {
        self.quantize
    }

    /// Quantises it, or with `None` restores the timing as played.
    pub fn set_quantize(&mut self, quantize: Option<Quantize>) {
        self.quantize = quantize;
        self.reschedule();
    }

    /// Moves the notes of one instrument to another.
    pub fn swap_instrument(&mut self, from: InstrumentId, to: InstrumentId) {
        self.reshape(Step::Swapped(from, to));
    }

    /// Does something to every note, and to those that its takes have yet to deliver.
    pub(crate) fn reshape(&mut self, step: Step) {
        let mut notes = vec![];
        for &note in self.notes() {
            lineage::apply(&[step], note, &mut |note| notes.push(note));
        }
        self.set_notes(notes);
        self.lineage.0.push(step);
    }

    pub(crate) fn map_instruments(&mut self, map: impl Fn(InstrumentId) -> InstrumentId) {
        let moved = |&note: &Note| Note { instrument: map(note.instrument), ..note };
        if self.notes().iter().any(|note| map(note.instrument) != note.instrument) {
            self.set_notes(self.notes().iter().map(moved).collect());
        }
    }

    /// `bookmark` is where the last look-up ended. Playback is nearly always there or one note on,
    /// so its cost does not grow with the recording. A wrong one costs only a binary search.
    pub(crate) fn schedule_from(
        &self,
        position: Ticks,
        bookmark: &Cell<usize>,
    ) -> impl Iterator<Item = (Ticks, &Note)> + use<'_> {
        let schedule = &self.schedule.0;
        let search = || schedule.partition_point(|&(at, _)| at < position);
        let first = self.first_near(bookmark.get(), position).unwrap_or_else(search);
        bookmark.set(first);
        schedule[first..].iter().map(|&(at, index)| (at, &self.notes.0[index as usize]))
    }

    /// Where the schedule reaches `position`, if that is at `bookmark` or one note on.
    fn first_near(&self, bookmark: usize, position: Ticks) -> Option<usize> {
        let is_past =
            |index: usize| self.schedule.0.get(index).is_some_and(|&(at, _)| at < position);
        let is_first = |&index: &usize| !is_past(index) && (index == 0 || is_past(index - 1));
        [bookmark, bookmark + 1].into_iter().find(is_first)
    }

    /// Where a note would sound in it.
    pub(crate) fn place(&self, note: &Note) -> Option<Ticks> {
        sounding_place(note.at, self.quantize, self.cycle)
    }

    pub(crate) fn add_notes(&mut self, notes: &[Note]) {
        self.set_notes([self.notes(), notes].concat());
    }

    pub(crate) fn set_notes(&mut self, mut notes: Vec<Note>) {
        notes.sort_by_key(Note::order);
        self.notes = Notes(notes.into());
        self.reschedule();
    }

    pub(crate) fn fit(&mut self, cycle: Cycle) {
        if self.cycle != cycle {
            self.cycle = cycle;
            self.reschedule();
        }
    }

    fn reschedule(&mut self) {
        let place = |(note, index)| Some((self.place(note)?, index));
        let mut schedule: Vec<_> = self.notes().iter().zip(0..).filter_map(place).collect();
        schedule.sort();
        self.schedule = Unsaved(schedule.into());
    }
}

/// Where a note played at `at` sounds, unless that is past the cycle's end.
pub(crate) fn sounding_place(at: Ticks, quantize: Option<Quantize>, cycle: Cycle) -> Option<Ticks> {
    (at < cycle.length()).then(|| quantize.map_or(at, |quantize| quantize.apply(at, cycle)))
}

/// Shared notes, which compare at once when they are the same ones.
#[derive(Clone, Debug, Default)]
struct Notes(Arc<[Note]>);

impl PartialEq for Notes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

/// A recording's number, unique in its song. They count up from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RecordingId(pub u32);

/// How a recording is played back.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mix {
    /// A muted recording is silent, even if it is solo.
    pub muted: bool,
    /// While any recording of a section is solo, the others are silent.
    pub solo: bool,
    /// Its level.
    pub volume: Volume,
    /// Its place between the speakers.
    pub pan: Pan,
    /// How far its pitched notes are moved. Kits stay as they are.
    pub transpose: Semitones,
}

impl Mix {
    /// Whether it sounds in a section that has, or has not, a solo recording.
    pub fn is_audible(&self, any_solo: bool) -> bool {
        !self.muted && (self.solo || !any_solo)
    }

    /// The key that a note sounds on, unless transposing takes it out of MIDI's range.
    pub fn key_of(&self, note: &Note, pitched: bool) -> Option<Key> {
        if pitched { note.key.transposed(self.transpose) } else { Some(note.key) }
    }
}

unit! {
    /// A linear gain, 0 to 4. At 1 the level is unchanged.
    Volume(f32), "volume", 0, 4
}

impl Volume {
    /// No sound.
    pub const SILENT: Self = Self(0.0);
}

impl Default for Volume {
    fn default() -> Self {
        Self(1.0)
    }
}

unit! {
    /// A place between the speakers, from -1 (left) to 1 (right).
    #[derive(Default)]
    Pan(f32), "pan", -1, 1
}

unit! {
    /// An interval of up to four octaves either way.
    #[derive(Default)]
    Semitones(i8), "transpose", -48, 48
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{NoteKind, Velocity};

    fn recording(ticks: &[i64]) -> Recording {
        let (key, velocity) = (Key::new(60).unwrap(), Velocity::new(1.0).unwrap());
        let note = |&at| Note::new(Ticks(at), InstrumentId(0), key, velocity, NoteKind::Impact);
        Recording::new(RecordingId(1), ticks.iter().map(note).collect(), None)
    }

    #[test]
    fn any_bookmark_finds_the_same_notes() {
        let ticks = [0, 2, 2, 3, 5];
        let recording = recording(&ticks);
        for (position, bookmark) in (0..7).flat_map(|at| (0..8).map(move |index| (at, index))) {
            let found = recording.schedule_from(Ticks(position), &Cell::new(bookmark));
            let expected = ticks.into_iter().filter(|&at| at >= position);
            assert!(found.map(|(at, _)| at.0).eq(expected), "{position} from {bookmark}");
        }
    }

    #[test]
    fn playing_on_needs_no_search() {
        let recording = recording(&[10, 20, 30]);
        let bookmark = Cell::new(0);
        for (position, first) in [(0, 0), (10, 0), (11, 1), (20, 1), (21, 2), (31, 3), (32, 3)] {
            assert_eq!(recording.first_near(bookmark.get(), Ticks(position)), Some(first));
            recording.schedule_from(Ticks(position), &bookmark).next();
        }
    }
}
