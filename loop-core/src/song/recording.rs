use std::sync::Arc;

use super::{
    instrument_set::InstrumentSet,
    lineage::{Lineage, Step, apply_steps},
    mix::Mix,
    note::Note,
    quantize::Quantize,
};
use crate::{
    ClipNoteId, InstrumentId, RecordingId,
    time::{Cycle, Ticks},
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
    pub(crate) content: Content,
}

/// A recording's notes and their timing. Every version of a song in the undo history shares them,
/// until an edit replaces them.
#[derive(Clone, Debug)]
pub(crate) struct Content(Arc<Scheduled>);

#[derive(Debug)]
struct Scheduled {
    source: Source,
    /// Where each note sounds and its index, in sounding order.
    schedule: Box<[(Ticks, u32)]>,
    instruments: InstrumentSet,
    last_note_id: ClipNoteId,
}

/// What a schedule is worked out from.
#[derive(Clone, Debug, Default)]
struct Source {
    notes: Arc<[Note]>,
    quantize: Option<Quantize>,
    cycle: Cycle,
    lineage: Lineage,
}

impl Recording {
    /// A recording of these notes, to be added to a song.
    pub fn new(id: RecordingId, mut notes: Vec<Note>, quantize: Option<Quantize>) -> Self {
        notes.sort_by_key(Note::order);
        let mut last_id = ClipNoteId::default();
        let notes = notes.iter().map(|note| note.numbered(&mut last_id)).collect();
        let content = Content::new(Source { notes, quantize, ..Source::default() });
        Self { id, name: Arc::default(), mix: Mix::default(), content }
    }

    /// The notes as they were played, in that order.
    pub fn notes(&self) -> &[Note] {
        &self.source().notes
    }

    /// The notes in the order they sound, each with its place in the cycle after quantising.
    ///
    /// Notes past the end of a shortened cycle are kept, but are silent and left out here.
    pub fn schedule(&self) -> impl Iterator<Item = (Ticks, &Note)> {
        (0..).map_while(|index| self.scheduled(index))
    }

    /// The instruments that its notes are played on.
    pub fn instruments(&self) -> InstrumentSet {
        self.content.0.instruments
    }

    /// How it is quantised.
    pub fn quantize(&self) -> Option<Quantize> {
        self.source().quantize
    }

    /// Quantises it, or with `None` restores the timing as played.
    pub fn set_quantize(&mut self, quantize: Option<Quantize>) {
        self.change(|source| source.quantize = quantize);
    }

    /// Moves the notes of one instrument to another.
    pub fn swap_instrument(&mut self, from: InstrumentId, to: InstrumentId) {
        // Swapping adds no notes, so the counter is never used.
        self.reshape(Step::Swapped(from, to), self.source().cycle, &mut self.last_note_id());
    }

    /// Applies a step to every note, and to those that its takes have yet to deliver.
    pub(crate) fn reshape(&mut self, step: Step, cycle: Cycle, last_id: &mut ClipNoteId) {
        let mut notes = Vec::with_capacity(2 * self.notes().len());
        for &note in self.notes() {
            apply_steps(&[step], note, last_id, &mut |note| notes.push(note));
        }
        self.change(|source| {
            (source.notes, source.cycle) = (sorted(notes), cycle);
            source.lineage.push(step);
        });
    }

    /// Returns the highest id among its notes.
    pub(crate) fn last_note_id(&self) -> ClipNoteId {
        self.content.0.last_note_id
    }

    /// Removes the `count` notes that were added last.
    pub(crate) fn remove_newest_notes(&mut self, count: usize) {
        let mut notes = self.notes().to_vec();
        notes.sort_by_key(Note::id);
        notes.truncate(notes.len().saturating_sub(count));
        self.change(|source| source.notes = sorted(notes));
    }

    pub(crate) fn map_instruments(&mut self, map: impl Fn(InstrumentId) -> InstrumentId) {
        if self.instruments().iter().any(|id| map(id) != id) {
            let moved = |&note: &Note| Note { instrument: map(note.instrument), ..note };
            self.change(|source| source.notes = sorted(source.notes.iter().map(moved).collect()));
        }
    }

    /// The note at `index` in the schedule, with its place.
    pub(crate) fn scheduled(&self, index: usize) -> Option<(Ticks, &Note)> {
        let &(at, note) = self.content.0.schedule.get(index)?;
        Some((at, &self.notes()[note as usize]))
    }

    /// The index in the schedule of the first note at or after `position`.
    pub(crate) fn first_scheduled_from(&self, position: Ticks) -> usize {
        self.content.0.schedule.partition_point(|&(at, _)| at < position)
    }

    /// Where a note would sound in it.
    pub(crate) fn place(&self, note: &Note) -> Option<Ticks> {
        sounding_place(note.at, self.quantize(), self.source().cycle)
    }

    pub(crate) fn lineage(&self) -> &Lineage {
        &self.source().lineage
    }

    /// Adds notes. `origin` is their take's step in the lineage, unless the lineage has it already.
    pub(crate) fn add_notes(&mut self, notes: &[Note], origin: Option<Step>) {
        self.change(|source| {
            source.notes = sorted([&*source.notes, notes].concat());
            origin.into_iter().for_each(|step| source.lineage.push(step));
        });
    }

    /// Forgets which takes it came from and when its notes were played. Both mean something only
    /// to the machine that recorded them.
    pub(crate) fn forget_takes(&mut self) {
        if !self.lineage().is_empty() {
            let forget = |&note: &Note| Note { played: Note::NEVER_PLAYED, ..note };
            self.change(|source| {
                source.notes = source.notes.iter().map(forget).collect();
                source.lineage = Lineage::default();
            });
        }
    }

    pub(crate) fn fit(&mut self, cycle: Cycle) {
        if self.source().cycle != cycle {
            self.change(|source| source.cycle = cycle);
        }
    }

    /// The address and the size of each block of memory that its clones share.
    pub(crate) fn shared_memory(&self) -> [(usize, usize); 3] {
        let schedule = size_of::<Scheduled>() + size_of_val(&*self.content.0.schedule);
        [
            (self.content.address(), schedule),
            (self.notes().as_ptr().addr(), size_of_val(self.notes())),
            (self.name.as_ptr().addr(), self.name.len()),
        ]
    }

    fn source(&self) -> &Source {
        &self.content.0.source
    }

    fn change(&mut self, change: impl FnOnce(&mut Source)) {
        let mut source = self.source().clone();
        change(&mut source);
        self.content = Content::new(source);
    }
}

impl Content {
    fn new(source: Source) -> Self {
        let place = |(note, index): (&Note, u32)| {
            Some((sounding_place(note.at, source.quantize, source.cycle)?, index))
        };
        let mut schedule = Vec::with_capacity(source.notes.len());
        schedule.extend(source.notes.iter().zip(0..).filter_map(place));
        schedule.sort();
        let instruments = source.notes.iter().map(|note| note.instrument).collect();
        let last_note_id = source.notes.iter().map(Note::id).max().unwrap_or_default();
        Self(Arc::new(Scheduled { source, schedule: schedule.into(), instruments, last_note_id }))
    }

    /// The same for all clones, and for nothing else while one of them lives.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

/// Contents are equal if their music is. Shared notes are not compared one by one.
impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        let (this, that) = (&self.0.source, &other.0.source);
        (this.quantize, this.cycle) == (that.quantize, that.cycle)
            && (Arc::ptr_eq(&this.notes, &that.notes) || this.notes == that.notes)
    }
}

fn sorted(mut notes: Vec<Note>) -> Arc<[Note]> {
    notes.sort_by_key(Note::order);
    notes.into()
}

/// Where a note played at `at` sounds, unless that is past the cycle's end.
pub(crate) fn sounding_place(at: Ticks, quantize: Option<Quantize>, cycle: Cycle) -> Option<Ticks> {
    (at < cycle.length()).then(|| quantize.map_or(at, |quantize| quantize.apply(at, cycle)))
}
