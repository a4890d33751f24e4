//! Recorded notes that no snapshot holds yet, and their handover to the editor.

use super::{Recorder, take::Take};
use crate::{
    ClipNoteId, NoteId, RecordingId,
    id::TakeId,
    limits,
    machine::{song_copy::SongCopy, transport::Transport},
    song::{Mix, Note, Recording, Section, apply_steps},
    time::Ticks,
};

#[derive(Clone, Copy, Debug)]
pub(super) struct PendingNote {
    /// The position in the cycle at which the note is replayed.
    pub position: Ticks,
    pub note: Note,
    pub take: TakeId,
    pub id: NoteId,
    /// Whether the note was struck in the take. This is false for a key that was already down when
    /// the take began.
    pub struck_in_take: bool,
    /// Whether the note's length is final.
    pub complete: bool,
    /// The number of the report that sent the note to the editor, once it has been sent.
    pub report: Option<u64>,
}

impl PendingNote {
    fn sort_key(&self) -> (Ticks, NoteId, TakeId) {
        (self.position, self.id, self.take)
    }
}

/// The pending notes, sorted by [`PendingNote::sort_key`] so that a key release can find its note
/// by binary search.
#[derive(Clone, Debug, Default)]
pub(super) struct PendingNotes(Vec<PendingNote>);

impl PendingNotes {
    pub fn preallocated() -> Self {
        Self(Vec::with_capacity(limits::TAKE_NOTES))
    }

    pub fn is_full(&self) -> bool {
        self.0.len() == limits::TAKE_NOTES
    }

    pub fn insert(&mut self, note: PendingNote) {
        let index = self.0.partition_point(|other| other.sort_key() < note.sort_key());
        self.0.insert(index, note);
    }

    pub fn retain(&mut self, keep: impl FnMut(&PendingNote) -> bool) {
        self.0.retain(keep);
    }

    /// Returns the pending note for the live note `id`, which `take` stores at `at`.
    pub fn find_mut(&mut self, take: &Take, at: Ticks, id: NoteId) -> Option<&mut PendingNote> {
        let index = self.0.binary_search_by_key(
            &(take.replay_position(at), id, take.info.id),
            PendingNote::sort_key,
        );
        index.ok().map(|index| &mut self.0[index])
    }

    pub fn iter(&self) -> impl Iterator<Item = &PendingNote> {
        self.0.iter()
    }

    pub fn of_take(&mut self, take: TakeId) -> impl Iterator<Item = &mut PendingNote> {
        self.0.iter_mut().filter(move |note| note.take == take)
    }

    /// Recomputes the positions at which a take's notes are replayed.
    pub fn update_positions(&mut self, take: &Take) {
        self.of_take(take.info.id)
            .for_each(|pending| pending.position = take.replay_position(pending.note.at));
        self.0.sort_unstable_by_key(PendingNote::sort_key);
    }

    fn starting_at(&self, position: Ticks) -> &[PendingNote] {
        &self.0[self.0.partition_point(|note| note.position < position)..]
    }
}

impl Recorder {
    pub fn next_note(&self, position: Ticks) -> Option<Ticks> {
        self.pending.starting_at(position).first().map(|note| note.position)
    }

    /// Returns the newly recorded notes at `position` that the snapshot does not hold yet. Each
    /// comes with its recording's id and mix.
    pub fn notes_at(
        &self,
        position: Ticks,
        section: &Section,
        song_copy: &SongCopy,
    ) -> impl Iterator<Item = (RecordingId, Mix, Note)> {
        let here = self.pending.starting_at(position).iter();
        here.take_while(move |pending| pending.position == position).filter_map(move |pending| {
            let take = self.takes.iter().rfind(|take| take.info.id == pending.take)?;
            let recording = section.recording(take.info.recording);
            let mix = recording.map_or(take.info.mix(), |recording| recording.mix);
            take.is_replayed_in(section, song_copy).then_some((
                take.info.recording,
                mix,
                pending.note,
            ))
        })
    }

    /// Visits the pending notes of takes that the snapshot already holds, such as keys that are
    /// still down. Each note comes with the position and the recording that the editor will give
    /// it.
    pub fn late_notes(
        &self,
        section: &Section,
        song_copy: &SongCopy,
        mut visit: impl FnMut(Ticks, &Recording, Note),
    ) {
        for take in self
            .takes
            .iter()
            .filter(|take| take.has_pending_notes && take.is_in_snapshot(song_copy))
        {
            for recording in &section.recordings {
                let Some(steps) = recording.take_log().steps_since(take.info.id) else { continue };
                for pending in self.pending.iter().filter(|pending| pending.take == take.info.id) {
                    // Only the editor numbers notes, so these ids are thrown away.
                    apply_steps(steps, pending.note, &mut ClipNoteId(0), &mut |note| {
                        if let Some(position) = recording.replay_position(&note) {
                            visit(position, recording, note);
                        }
                    });
                }
            }
        }
    }

    /// Returns the ids of the recordings that takes have made in `section`, and that the snapshot
    /// does not hold yet.
    pub fn pending_recordings(
        &self,
        section: &Section,
        song_copy: &SongCopy,
    ) -> impl Iterator<Item = RecordingId> {
        let takes =
            self.takes.iter().filter(|it| !it.is_empty() && it.is_replayed_in(section, song_copy));
        takes.map(|take| take.info.recording).filter(|&id| section.recording(id).is_none())
    }

    /// Drops the notes and takes that a new snapshot holds. Updates the remaining takes with the
    /// snapshot's cycle and quantising.
    pub fn sync_with_snapshot(&mut self, song_copy: &SongCopy, transport: &Transport) {
        let applied = song_copy.reports_applied();
        let takes = &self.takes;
        self.pending.retain(|pending| {
            let take = takes.iter().rfind(|take| take.info.id == pending.take);
            let reported = pending.report.is_some_and(|report| report <= applied);
            take.is_some_and(|take| !(reported && take.is_in_snapshot(song_copy)))
        });
        self.takes.retain_mut(|take| {
            // The search passes over all pending notes, so skip the many takes that are known to
            // have none.
            if take.has_pending_notes {
                take.has_pending_notes = self.pending.of_take(take.info.id).next().is_some();
            }
            take.has_pending_notes || !take.is_expired(transport)
        });
        for take in &mut self.takes {
            let Some(section) = song_copy.section(take.info.section) else { continue };
            let recording = section.recording(take.info.recording);
            let quantize = recording.map_or(take.info.quantize, |recording| recording.quantize());
            if (take.cycle, take.info.quantize) != (section.cycle, quantize) {
                (take.cycle, take.info.quantize) = (section.cycle, quantize);
                self.pending.update_positions(take);
            }
        }
    }
}
