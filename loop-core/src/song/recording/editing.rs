//! The edits of a recording's notes, curves and timing.

use super::Recording;
use crate::{
    ClipNoteId, Error, InstrumentId, RecordingId,
    id::TakeId,
    limits,
    param::Unsaved,
    song::{
        Curve, CurveLink, Curves, InstrumentSet, Material, Note, NoteList, Quantize, Scope,
        Semitones, Timing, Transform,
    },
    time::{Cycle, Ticks},
};

impl Recording {
    /// Creates a recording whose notes each have a list of curves, timed from the note's start.
    pub fn with_note_curves(
        id: RecordingId,
        notes: impl IntoIterator<Item = (Note, Vec<Curve>)>,
        quantize: Option<Quantize>,
    ) -> Result<Self, Error> {
        let mut material = Material::default();
        for ((note, curves), number) in notes.into_iter().zip(0..) {
            note.check()?;
            for curve in &curves {
                curve.expression.check_for_a_note(None).and_then(|()| curve.check())?;
            }
            // A take's links are made from the ids of live notes, which are all lower than this.
            let link = CurveLink::new(u64::MAX, number);
            material.segments.extend(Curves::segments_of(Scope::Note(link), &curves)?);
            material.notes.push(Note { curves: Unsaved(link), ..note });
        }
        Ok(Self::of_material(id, material, quantize))
    }

    /// Replaces the curves that move all the recording's notes on an instrument.
    pub fn set_curves(&mut self, instrument: InstrumentId, curves: &[Curve]) -> Result<(), Error> {
        curves.iter().try_for_each(Curve::check)?;
        let scope = Scope::Instrument(instrument);
        let segments = Curves::segments_of(scope, curves)?;
        self.change(|source| {
            let others = source.curves.segments().filter(|segment| segment.scope != scope);
            source.curves = Curves::new(others.chain(segments).collect());
        });
        Ok(())
    }

    /// Quantises the recording. `None` restores the timing as played.
    pub fn set_quantize(&mut self, quantize: Option<Quantize>) {
        self.change(|source| source.timing.quantize = quantize);
    }

    /// Gives the recording a length of its own, or with `None` makes it follow its section's.
    pub fn set_own_length(&mut self, length: Option<Ticks>) -> Result<(), Error> {
        length
            .map(|it| it.check("a recording's length", limits::SHORTEST_RECORDING))
            .transpose()?;
        self.change(|source| source.timing.own_length = length);
        Ok(())
    }

    /// Moves the notes of one instrument to another.
    pub fn swap_instrument(&mut self, from: InstrumentId, to: InstrumentId) {
        self.transform_in_place(Transform::Swap(from, to));
    }

    /// Moves the notes and curves later, or earlier if `by` is negative, and round the end.
    pub(crate) fn shift(&mut self, by: Ticks) {
        let length = self.length();
        self.fix_quantize();
        self.transform_in_place(Transform::Shift { by: by.wrapped(length), length });
    }

    pub(crate) fn reverse(&mut self) {
        // A value that holds after its curve must hold before it once reversed, so the holds are
        // first made into segments.
        let length = self.length();
        self.change(|source| {
            let of_notes = source.curves.segments().filter(|it| it.instrument().is_none());
            let scopes = source.curved_instruments().iter().map(Scope::Instrument);
            let flat = scopes.flat_map(|scope| source.curves.flattened(scope, length));
            source.curves = Curves::new(of_notes.chain(flat).collect());
        });
        self.fix_quantize();
        self.transform_in_place(Transform::Reverse(length));
    }

    /// Multiplies the recording's length, and every time in it.
    pub(crate) fn stretch(&mut self, factor: f64) -> Result<(), Error> {
        Error::check_range("a stretch", factor, 1.0 / 16.0, 16.0)?;
        let length = self.length().scaled(factor);
        self.fix_quantize();
        self.set_own_length(Some(length).filter(|&it| it != self.timing().cycle.length()))?;
        self.transform_in_place(Transform::Stretch(factor));
        Ok(())
    }

    /// Takes in the notes and curves of another recording, on the beats and keys where they sound.
    pub(crate) fn merge(
        &mut self,
        mut other: Self,
        pitched: InstrumentSet,
        last_id: &mut ClipNoteId,
    ) -> Result<(), Error> {
        if self.length() != other.length() {
            return Err(Error::UnequalLengths);
        }
        if self.quantize() != other.quantize() {
            self.fix_quantize();
            other.fix_quantize();
        }
        // The difference may be too large for one interval, so it is applied in two.
        other.transform_in_place(Transform::Transpose(other.mix.transpose, pitched));
        let back = Semitones::new(-self.mix.transpose.get())?;
        other.transform_in_place(Transform::Transpose(back, pitched));
        other.transform_in_place(Transform::Relink(last_id.0));

        let mut material = other.source().material();
        material.number_notes(last_id);
        self.add_material(&material, None);
        self.change(|source| {
            source.take_log.merge(other.take_log());
            source.curves.renumber_layers();
        });
        Ok(())
    }

    /// Repeats the recording in a cycle that has been doubled, unless it has a length of its own.
    pub(crate) fn double(&mut self, cycle: Cycle, last_id: &mut ClipNoteId) {
        if self.own_length().is_none() {
            self.transform(Transform::Double(self.length()), last_id);
        }
        self.set_cycle(cycle);
    }

    /// Adds, replaces or removes the note with this id, and returns the note that had it.
    pub(crate) fn put_note(&mut self, id: ClipNoteId, note: Option<Note>) -> Option<Note> {
        let previous = self.note(id).copied();
        let note = note.map(|note| Note { id: Unsaved(id), played: Note::NEVER_PLAYED, ..note });
        self.change(|source| source.notes = source.notes.with_note(id, note));
        previous
    }

    /// Removes the `count` notes that were added last.
    pub(crate) fn remove_newest_notes(&mut self, count: usize) {
        let mut notes = Vec::from_iter(self.source().notes.iter().copied());
        notes.sort_by_key(Note::id);
        notes.truncate(notes.len().saturating_sub(count));
        self.change(|source| source.notes = NoteList::new(notes));
    }

    pub(crate) fn map_instruments(&mut self, map: impl Fn(InstrumentId) -> InstrumentId) {
        if self.instruments().iter().any(|id| map(id) != id) {
            let mut material = self.source().material();
            material.notes.iter_mut().for_each(|note| note.instrument = map(note.instrument));
            for segment in &mut material.segments {
                segment.scope =
                    segment.instrument().map(&map).map_or(segment.scope, Scope::Instrument);
            }
            self.change(|source| source.set_material(material));
        }
    }

    /// Adds notes and segments. `take` is their take, or `None` if that is already logged.
    pub(crate) fn add_material(&mut self, material: &Material, take: Option<TakeId>) {
        self.change(|source| {
            if !material.notes.is_empty() {
                let notes = source.notes.iter().chain(&material.notes);
                source.notes = NoteList::new(notes.copied().collect());
            }
            if !material.segments.is_empty() {
                source.add_segments(material.segments.iter().copied());
            }
            take.into_iter().for_each(|take| source.take_log.add_take(take));
        });
    }

    /// Clears what only the machine that recorded the notes can use: the take log, the times at
    /// which the notes were played live, and the numbers that it gave to links and layers.
    pub(crate) fn forget_takes(&mut self) {
        if !self.take_log().is_empty() {
            let mut material = self.source().material();
            material.transform(Transform::Relink(0), &mut ClipNoteId::default());
            material.notes.iter_mut().for_each(|note| note.played = Note::NEVER_PLAYED);
            self.change(|source| {
                source.set_material(material);
                source.curves.renumber_layers();
                source.take_log = Default::default();
            });
        }
    }

    pub(crate) fn renumber_notes(&mut self) {
        if self.source().notes.iter().zip(1..).any(|(note, number)| note.id().0 != number) {
            let mut material = self.source().material();
            material.number_notes(&mut ClipNoteId::default());
            self.change(|source| source.set_material(material));
        }
    }

    pub(crate) fn set_timing(&mut self, timing: Timing) {
        self.change(|source| source.timing = timing);
    }

    pub(crate) fn set_cycle(&mut self, cycle: Cycle) {
        if self.timing().cycle != cycle {
            self.change(|source| source.timing.cycle = cycle);
        }
    }

    /// Moves the notes to where they sound and turns quantising off, so that an edit of their times
    /// keeps the rhythm that is heard.
    fn fix_quantize(&mut self) {
        if self.quantize().is_some() {
            self.transform_in_place(Transform::Quantize(*self.timing()));
            self.set_quantize(None);
        }
    }

    /// Applies a transform that adds no notes.
    fn transform_in_place(&mut self, transform: Transform) {
        self.transform(transform, &mut ClipNoteId::default());
    }

    /// Applies a transform, and logs it so that it also applies to what arrives late.
    fn transform(&mut self, transform: Transform, last_id: &mut ClipNoteId) {
        let mut material = self.source().material();
        material.transform(transform, last_id);
        self.change(|source| {
            source.set_material(material);
            source.curves.renumber_layers();
            source.take_log.add_transform(transform);
        });
    }
}
