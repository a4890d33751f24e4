//! The edits of a recording's notes, curves and timing.

use std::collections::{BTreeMap, BTreeSet};

use super::{Recording, Source};
use crate::{
    ClipNoteId, Error, InstrumentId,
    id::TakeId,
    limits,
    param::Unsaved,
    song::{
        Clip, Curve, Curves, InstrumentSet, LaneId, Material, Mix, Note, NoteList, Quantize, Role,
        Scope, Segment, Semitones, Timing, Transform,
    },
    time::{Cycle, Ticks},
};

impl Recording {
    /// Replaces the curves of all an instrument's lanes by these, which then move all its notes.
    pub fn set_curves(&mut self, instrument: InstrumentId, curves: &[Curve]) -> Result<(), Error> {
        let scope = Scope::Lane(instrument, LaneId::FIRST, Role::Main);
        let segments = Curves::segments_of(scope, curves)?;
        self.change(|source| {
            let others = source.curves.segments().filter(|it| it.instrument() != Some(instrument));
            source.curves = Curves::new(others.chain(segments).collect());
        });
        Ok(())
    }

    /// Replaces the recording's audio.
    pub fn set_clips(&mut self, clips: Vec<Clip>) -> Result<(), Error> {
        clips.iter().try_for_each(Clip::check)?;
        self.change(|source| source.clips = clips.into());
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
        let length = self.length();
        self.fix_quantize();
        // A note that crosses a seam will now begin on the carried curves and end on the main ones.
        self.move_to_twin_lanes(|note, seams| {
            seams.separate(note.at, note.at + seams.reach_of(note))
        });
        self.change(|source| {
            source.fill_lanes(length);
            source.mirror_note_curves();
        });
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

    /// Takes in the contents of another recording, which keep their beats, pitches and curves.
    pub(crate) fn merge(
        &mut self,
        mut other: Self,
        pitched: InstrumentSet,
        last_id: &mut ClipNoteId,
    ) -> Result<(), Error> {
        if self.length() != other.length() {
            return Err(Error::UnequalLengths);
        }
        if (Mix { transpose: self.mix.transpose, ..other.mix }) != self.mix {
            return Err(Error::UnequalMixes);
        }
        other.keep_pitches_under(self.mix.transpose, pitched)?;
        if self.quantize() != other.quantize() || self.shares_a_step_with(&other) {
            self.fix_quantize();
            other.fix_quantize();
        }
        // Shared notes keep their ids if they can, so that other players know them for the same notes.
        // The counter then stands still, so the recording's id keeps its lanes apart from the next one's.
        let keeps_ids = !other.author.is_empty()
            && other.source().notes.iter().all(|it| self.note(it.id()).is_none());
        other.keep_lanes_apart_from(
            self,
            last_id.0 ^ if keeps_ids { u64::from(other.id.0) << 32 } else { 0 },
        );

        let mut material = other.source().material();
        if !keeps_ids {
            material.number_notes(last_id);
        }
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
                if let Scope::Lane(instrument, ..) = &mut segment.scope {
                    *instrument = map(*instrument);
                }
            }
            self.change(|source| source.set_material(material));
        }
    }

    /// Adds notes, segments and clips. `take` is their take, or `None` if that is already logged.
    pub(crate) fn add_material(&mut self, material: &Material, take: Option<TakeId>) {
        self.change(|source| {
            if !material.notes.is_empty() {
                let notes = source.notes.iter().chain(&material.notes);
                source.notes = NoteList::new(notes.copied().collect());
            }
            if !material.segments.is_empty() {
                source.add_segments(material.segments.iter().copied());
            }
            if !material.clips.is_empty() {
                source.clips = [&source.clips, &*material.clips].concat().into();
            }
            take.into_iter().for_each(|take| source.take_log.add_take(take));
        });
    }

    /// Clears what only the machine that recorded the notes can use: the take log, the times at
    /// which the notes were played live, and the numbers that it gave to links, lanes and layers.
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

    pub(crate) fn copy_take_log(&mut self, other: &Self) {
        self.change(|source| source.take_log = other.take_log().clone());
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
            let timing = *self.timing();
            self.silence_hidden_strokes();
            self.move_to_twin_lanes(|note, seams| {
                seams.separate(note.at, note.at + timing.delay_of(note.at))
            });
            self.transform_in_place(Transform::Quantize(timing));
            self.set_quantize(None);
        }
    }

    /// Gives a chance of 0 to each stroke that a louder one on its step always hides.
    fn silence_hidden_strokes(&mut self) {
        let mut hidden = BTreeSet::new();
        self.strokes().dedup_by(|(at, softer), (step, louder)| {
            at == step && louder.chance >= 1.0 && louder.hides(softer) && hidden.insert(softer.id())
        });
        let mut notes = Vec::from_iter(self.source().notes.iter().copied());
        notes.iter_mut().filter(|it| hidden.contains(&it.id())).for_each(|it| it.chance = 0.0);
        self.change(|source| source.notes = NoteList::new(notes));
    }

    /// Returns whether quantising puts a stroke of each recording on the same key and step. In one
    /// recording, one of the two would hide the other.
    fn shares_a_step_with(&self, other: &Self) -> bool {
        let step = |(at, note): (Ticks, &Note)| (at, note.instrument, note.key);
        self.quantize().is_some() && {
            let own = BTreeSet::from_iter(self.schedule().map(step));
            other.schedule().any(|it| own.contains(&step(it)))
        }
    }

    /// Changes the keys so that they sound the same under another transposition.
    fn keep_pitches_under(&mut self, new: Semitones, pitched: InstrumentSet) -> Result<(), Error> {
        let old = self.mix.transpose;
        if old == new {
            return Ok(());
        }
        for note in self.source().notes.iter().filter(|it| pitched.contains(it.instrument)) {
            let heard = i16::from(note.key.get()) + i16::from(old.get());
            for key in [heard, heard - i16::from(new.get())] {
                Error::check_range("a merged note's key, after transposing,", key, 0, 127)?;
            }
        }
        // The difference may be too large for one interval, so it is applied in two.
        self.transform_in_place(Transform::Transpose(old, pitched));
        self.transform_in_place(Transform::Transpose(Semitones::new(-new.get())?, pitched));
        Ok(())
    }

    /// Applies a transform that adds no notes.
    pub(super) fn transform_in_place(&mut self, transform: Transform) {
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

impl Source {
    /// Turns the holds of the lanes' curves into segments. A value that holds after its curve must
    /// hold before it once that is reversed.
    fn fill_lanes(&mut self, length: Ticks) {
        let is_filled = |it: &Segment| it.instrument().is_some() && !it.is_seam();
        let scopes = self.curves.first_segments().filter(is_filled).map(|it| it.scope);
        let filled = BTreeSet::from_iter(scopes).into_iter();
        let filled = filled.flat_map(|scope| self.curves.flattened(scope, length));
        let others = self.curves.segments().filter(|it| !is_filled(it));
        self.curves = Curves::new(others.chain(filled).collect());
    }

    /// Makes each sustained note's own curves run from its end to its start.
    fn mirror_note_curves(&mut self) {
        let (mut material, mut mirrored) = (self.material(), vec![]);
        // Repeats share a link, but may have been resized since. Each length needs its own link.
        let (mut links, mut scopes) = (BTreeMap::new(), BTreeSet::new());
        for note in &mut material.notes {
            let (link, scope) = (note.curves.0, Scope::Note(note.curves.0));
            let Some(length) = note.kind.length().filter(|_| self.curves.has(scope)) else {
                continue;
            };
            note.curves.0 = *links.entry((link, length)).or_insert_with(|| {
                let mut new = link;
                while !scopes.insert(Scope::Note(new))
                    || new != link && self.curves.has(Scope::Note(new))
                {
                    new = new.renewed(length.0 as u64);
                }
                mirrored.extend(self.curves.flattened(scope, length).into_iter().map(|it| {
                    Segment { scope: Scope::Note(new), line: it.line.mirrored(length), ..it }
                }));
                new
            });
        }
        material.segments.retain(|it| !scopes.contains(&it.scope));
        material.segments.extend(mirrored);
        self.set_material(material);
    }
}
