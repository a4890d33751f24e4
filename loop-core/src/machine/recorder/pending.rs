//! Recorded notes that no snapshot holds yet, and their handover to the editor.

use super::{Recorder, take::Take};
use crate::{
    ClipNoteId, NoteId, RecordingId,
    id::TakeId,
    limits,
    machine::{score::Score, transport::Transport},
    song::{Mix, Note, Recording, Section, apply_steps},
    time::Ticks,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct PendingNote {
    /// Where in the cycle it is replayed.
    pub place: Ticks,
    pub note: Note,
    pub take: TakeId,
    pub id: NoteId,
    /// False for a key that was already down when the take began.
    pub struck_in_time: bool,
    /// Whether its length is final.
    pub complete: bool,
    pub report: Option<u64>,
}

impl PendingNote {
    fn order(&self) -> (Ticks, NoteId, TakeId) {
        (self.place, self.id, self.take)
    }
}

/// Sorted by [`PendingNote::order`], so that a key that comes up finds its note by a binary search.
#[derive(Clone, Debug, Default)]
pub(super) struct PendingNotes(Vec<PendingNote>);

impl PendingNotes {
    pub fn with_room() -> Self {
        Self(Vec::with_capacity(limits::TAKE_NOTES))
    }

    pub fn is_full(&self) -> bool {
        self.0.len() == limits::TAKE_NOTES
    }

    pub fn insert(&mut self, note: PendingNote) {
        let index = self.0.partition_point(|other| other.order() < note.order());
        self.0.insert(index, note);
    }

    pub fn retain(&mut self, keep: impl FnMut(&PendingNote) -> bool) {
        self.0.retain(keep);
    }

    /// The note of the live note `id`, which a take has at `at`.
    pub fn find_mut(&mut self, take: &Take, at: Ticks, id: NoteId) -> Option<&mut PendingNote> {
        let index =
            self.0.binary_search_by_key(&(take.place(at), id, take.info.id), PendingNote::order);
        index.ok().map(|index| &mut self.0[index])
    }

    pub fn iter(&self) -> impl Iterator<Item = &PendingNote> {
        self.0.iter()
    }

    pub fn of_take(&mut self, take: TakeId) -> impl Iterator<Item = &mut PendingNote> {
        self.0.iter_mut().filter(move |note| note.take == take)
    }

    /// Works out again where a take's notes are replayed.
    pub fn place_again(&mut self, take: &Take) {
        self.of_take(take.info.id).for_each(|pending| pending.place = take.place(pending.note.at));
        self.0.sort_unstable_by_key(PendingNote::order);
    }

    fn starting_at(&self, place: Ticks) -> &[PendingNote] {
        &self.0[self.0.partition_point(|note| note.place < place)..]
    }
}

impl Recorder {
    pub fn next_note(&self, position: Ticks) -> Option<Ticks> {
        self.pending.starting_at(position).first().map(|note| note.place)
    }

    /// Returns the newly recorded notes at `position` that the snapshot does not hold yet. Each
    /// comes with its recording's id and mix.
    pub fn notes_at(
        &self,
        position: Ticks,
        section: &Section,
        score: &Score,
    ) -> impl Iterator<Item = (RecordingId, Mix, Note)> {
        let here = self.pending.starting_at(position).iter();
        here.take_while(move |pending| pending.place == position).filter_map(move |pending| {
            let take = self.takes.iter().rfind(|take| take.info.id == pending.take)?;
            let recording = section.recording(take.info.recording);
            let mix = recording.map_or(take.info.mix(), |recording| recording.mix);
            take.is_replayed_in(section, score).then_some((take.info.recording, mix, pending.note))
        })
    }

    /// Visits the notes that are still missing from a section's stored recordings, such as held
    /// keys, each at the place where the editor will put it.
    pub fn late_notes(
        &self,
        section: &Section,
        score: &Score,
        mut visit: impl FnMut(Ticks, &Recording, Note),
    ) {
        for take in
            self.takes.iter().filter(|take| take.has_pending_notes && take.is_absorbed(score))
        {
            for recording in &section.recordings {
                let Some(steps) = recording.lineage().steps_since(take.info.id) else { continue };
                for pending in self.pending.iter().filter(|pending| pending.take == take.info.id) {
                    // Only the editor numbers notes, so these ids are thrown away.
                    apply_steps(steps, pending.note, &mut ClipNoteId(0), &mut |note| {
                        if let Some(place) = recording.place(&note) {
                            visit(place, recording, note);
                        }
                    });
                }
            }
        }
    }

    /// The recordings that takes have made in a section and that its snapshot lacks.
    pub fn recordings_to_come(
        &self,
        section: &Section,
        score: &Score,
    ) -> impl Iterator<Item = RecordingId> {
        let takes =
            self.takes.iter().filter(|it| !it.is_empty() && it.is_replayed_in(section, score));
        takes.map(|take| take.info.recording).filter(|&id| section.recording(id).is_none())
    }

    /// Lets go of what a new snapshot holds, and fits the rest to it.
    pub fn hand_over(&mut self, score: &Score, transport: &Transport) {
        let absorbed = score.reports_absorbed();
        let takes = &self.takes;
        self.pending.retain(|pending| {
            let take = takes.iter().rfind(|take| take.info.id == pending.take);
            let reported = pending.report.is_some_and(|report| report <= absorbed);
            take.is_some_and(|take| !(reported && take.is_absorbed(score)))
        });
        self.takes.retain_mut(|take| {
            // Most open takes have none left, and looking costs a pass over all loose notes.
            if take.has_pending_notes {
                take.has_pending_notes = self.pending.of_take(take.info.id).next().is_some();
            }
            take.has_pending_notes || !take.is_out_of_reach(transport)
        });
        for take in &mut self.takes {
            let Some(section) = score.section(take.info.section) else { continue };
            let recording = section.recording(take.info.recording);
            let quantize = recording.map_or(take.info.quantize, |recording| recording.quantize());
            if (take.cycle, take.info.quantize) != (section.cycle, quantize) {
                (take.cycle, take.info.quantize) = (section.cycle, quantize);
                self.pending.place_again(take);
            }
        }
    }
}
