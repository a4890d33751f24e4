use std::sync::Arc;

use super::{
    instrument_set::InstrumentSet,
    mix::Mix,
    note::Note,
    quantize::Quantize,
    take_log::{TakeLog, TakeLogEntry, apply_steps},
};
use crate::{
    ClipNoteId, InstrumentId, RecordingId,
    time::{Cycle, Ticks},
};

/// One cycle of notes. Cloning is cheap, because clones share their notes.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    /// The recording's number.
    pub id: RecordingId,
    /// A label, which may be empty.
    pub name: Arc<str>,
    /// The recording's playback settings.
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
    /// Each note's position after quantising and its index in `source.notes`, sorted by position.
    schedule: Box<[(Ticks, u32)]>,
    instruments: InstrumentSet,
    last_note_id: ClipNoteId,
}

/// The data from which a schedule is computed.
#[derive(Clone, Debug, Default)]
struct Source {
    notes: Arc<[Note]>,
    quantize: Option<Quantize>,
    cycle: Cycle,
    take_log: TakeLog,
}

impl Recording {
    /// Creates a recording of these notes, ready to be added to a song.
    pub fn new(id: RecordingId, mut notes: Vec<Note>, quantize: Option<Quantize>) -> Self {
        notes.sort_by_key(Note::sort_key);
        let mut last_id = ClipNoteId::default();
        let notes = notes.iter().map(|note| note.numbered(&mut last_id)).collect();
        let content = Content::new(Source { notes, quantize, ..Source::default() });
        Self { id, name: Arc::default(), mix: Mix::default(), content }
    }

    /// Returns the notes with their unquantised times, sorted by time.
    pub fn notes(&self) -> &[Note] {
        &self.source().notes
    }

    /// Returns the notes in the order in which they sound, each with its position after quantising.
    ///
    /// Notes past the end of a shortened cycle are kept, but are silent and left out here.
    pub fn schedule(&self) -> impl Iterator<Item = (Ticks, &Note)> {
        (0..).map_while(|index| self.scheduled(index))
    }

    /// Returns the instruments that the recording's notes use.
    pub fn instruments(&self) -> InstrumentSet {
        self.content.0.instruments
    }

    /// Returns the recording's quantising settings, if it has any.
    pub fn quantize(&self) -> Option<Quantize> {
        self.source().quantize
    }

    /// Quantises the recording. `None` restores the timing as played.
    pub fn set_quantize(&mut self, quantize: Option<Quantize>) {
        self.change(|source| source.quantize = quantize);
    }

    /// Moves the notes of one instrument to another.
    pub fn swap_instrument(&mut self, from: InstrumentId, to: InstrumentId) {
        // Swapping adds no notes, so the counter is never used.
        self.apply_step(
            TakeLogEntry::Swapped(from, to),
            self.source().cycle,
            &mut self.last_note_id(),
        );
    }

    /// Applies a step to every note, and logs it so that it also applies to notes that arrive late.
    pub(crate) fn apply_step(
        &mut self,
        step: TakeLogEntry,
        cycle: Cycle,
        last_id: &mut ClipNoteId,
    ) {
        let mut notes = Vec::with_capacity(2 * self.notes().len());
        for &note in self.notes() {
            apply_steps(&[step], note, last_id, &mut |note| notes.push(note));
        }
        self.change(|source| {
            (source.notes, source.cycle) = (sorted(notes), cycle);
            source.take_log.push(step);
        });
    }

    /// Returns the highest id among the recording's notes.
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

    /// Returns the note at `index` in the schedule, with its position.
    pub(crate) fn scheduled(&self, index: usize) -> Option<(Ticks, &Note)> {
        let &(at, note) = self.content.0.schedule.get(index)?;
        Some((at, &self.notes()[note as usize]))
    }

    /// Returns the index in the schedule of the first note at or after `position`.
    pub(crate) fn first_scheduled_from(&self, position: Ticks) -> usize {
        self.content.0.schedule.partition_point(|&(at, _)| at < position)
    }

    /// Returns the position at which a note would sound in this recording.
    pub(crate) fn replay_position(&self, note: &Note) -> Option<Ticks> {
        sounding_position(note.at, self.quantize(), self.source().cycle)
    }

    pub(crate) fn take_log(&self) -> &TakeLog {
        &self.source().take_log
    }

    /// Adds notes. `origin` is the step that logs their take, or `None` if the take is already
    /// logged.
    pub(crate) fn add_notes(&mut self, notes: &[Note], origin: Option<TakeLogEntry>) {
        self.change(|source| {
            source.notes = sorted([&*source.notes, notes].concat());
            origin.into_iter().for_each(|step| source.take_log.push(step));
        });
    }

    /// Clears the take log and the times at which the notes were played live. Only the machine that
    /// recorded the notes can use those.
    pub(crate) fn forget_takes(&mut self) {
        if !self.take_log().is_empty() {
            let forget = |&note: &Note| Note { played: Note::NEVER_PLAYED, ..note };
            self.change(|source| {
                source.notes = source.notes.iter().map(forget).collect();
                source.take_log = TakeLog::default();
            });
        }
    }

    pub(crate) fn set_cycle(&mut self, cycle: Cycle) {
        if self.source().cycle != cycle {
            self.change(|source| source.cycle = cycle);
        }
    }

    /// Returns the address and the size of each block of memory that clones of this recording
    /// share.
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
        let schedule_entry = |(note, index): (&Note, u32)| {
            Some((sounding_position(note.at, source.quantize, source.cycle)?, index))
        };
        let mut schedule = Vec::with_capacity(source.notes.len());
        schedule.extend(source.notes.iter().zip(0..).filter_map(schedule_entry));
        schedule.sort();
        let instruments = source.notes.iter().map(|note| note.instrument).collect();
        let last_note_id = source.notes.iter().map(Note::id).max().unwrap_or_default();
        Self(Arc::new(Scheduled { source, schedule: schedule.into(), instruments, last_note_id }))
    }

    /// Returns an address that all clones share. No other content has that address while a clone is
    /// alive.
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
    notes.sort_by_key(Note::sort_key);
    notes.into()
}

/// Returns the position at which a note played at `at` sounds, or `None` if `at` is past the
/// cycle's end.
pub(crate) fn sounding_position(
    at: Ticks,
    quantize: Option<Quantize>,
    cycle: Cycle,
) -> Option<Ticks> {
    (at < cycle.length()).then(|| quantize.map_or(at, |quantize| quantize.apply(at, cycle)))
}
