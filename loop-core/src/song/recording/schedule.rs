//! The order in which a recording's notes sound.
//!
//! Quantising keeps notes in their order, except that it may take the last few round to the start.
//! So two indices describe the whole schedule, and an edit has no table to rebuild.

use std::cmp::Reverse;

use super::{Recording, Source};
use crate::{
    song::{Note, Quantize},
    time::Ticks,
};

#[derive(Debug)]
pub(super) struct Schedule {
    /// The index of the first note that quantising takes round to the start.
    first_wrapped: usize,
    /// The index of the first note that is past the recording's end.
    first_silent: usize,
}

impl Schedule {
    pub fn new(Source { notes, timing, .. }: &Source) -> Self {
        let length = timing.length();
        let first_silent = notes.partition_point(|note| note.at < length);
        let first_wrapped = notes.partition_point(|note| timing.quantized(note.at) < length);
        Self { first_wrapped: first_wrapped.min(first_silent), first_silent }
    }

    fn wrapped(&self) -> usize {
        self.first_silent - self.first_wrapped
    }
}

impl Recording {
    /// Returns the notes in the order in which they sound, each with its position after quantising.
    ///
    /// Notes past the end of a shortened recording are kept, but are silent and left out here.
    pub fn schedule(&self) -> impl Iterator<Item = (Ticks, &Note)> {
        (0..).map_while(|index| self.scheduled(index))
    }

    /// Returns the schedule with the strokes of one key on one step together, loudest first. The
    /// first of them that sounds [hides](Note::hides) the others.
    pub fn strokes(&self) -> Vec<(Ticks, &Note)> {
        let mut strokes = Vec::from_iter(self.schedule());
        strokes.sort_by_key(|&(at, it)| {
            (at, it.instrument, it.key, Reverse(it.velocity.get().to_bits()), it.at)
        });
        strokes
    }

    /// Returns the note at `index` in the schedule, with its position.
    pub(crate) fn scheduled(&self, index: usize) -> Option<(Ticks, &Note)> {
        let (schedule, Source { notes, timing, .. }) = (&self.content.0.schedule, self.source());
        let Some(index) = index.checked_sub(schedule.wrapped()) else {
            return Some((Ticks::ZERO, notes.get(schedule.first_wrapped + index)?));
        };
        let note = notes.get(index).filter(|_| index < schedule.first_wrapped)?;
        Some((timing.quantized(note.at), note))
    }

    /// Returns the index in the schedule of the first note at or after `position`.
    pub(crate) fn first_scheduled_from(&self, position: Ticks) -> usize {
        let (schedule, Source { notes, timing, .. }) = (&self.content.0.schedule, self.source());
        let earlier = notes.partition_point(|note| timing.quantized(note.at) < position);
        earlier + if position > Ticks::ZERO { schedule.wrapped() } else { 0 }
    }

    /// Returns at least the notes that may be sounding at `position`, including those that began in
    /// the pass before. No note comes twice.
    pub(crate) fn notes_around(&self, position: Ticks) -> impl Iterator<Item = &Note> {
        let (notes, reach, length) = (&self.source().notes, Quantize::LONGEST_SHIFT, self.length());
        let split = position + reach;
        let earlier = notes.spanning(split, position - reach).filter(move |it| it.at < split);
        let later = notes.spanning(length, position + length - reach);
        earlier.chain(later.filter(move |note| note.at >= split))
    }
}
