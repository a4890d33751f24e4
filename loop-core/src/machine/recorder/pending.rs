//! Recorded notes, segments and clips that no snapshot holds yet, and their handover to the editor.

use super::{Recorder, take::Take};
use crate::{
    NoteId, RecordingId,
    id::TakeId,
    limits,
    machine::{song_copy::SongCopy, transport::Transport},
    song::{Mix, Note, Quantize, Recording, Section, Segment, Steps, Timing},
    time::Ticks,
};

/// The recording in which a note or a segment is replayed, with its settings.
#[derive(Clone, Copy, Debug)]
pub(in crate::machine) struct Home {
    pub recording: RecordingId,
    pub mix: Mix,
    pub timing: Timing,
}

impl Home {
    pub fn of(recording: &Recording) -> Self {
        Self { recording: recording.id, mix: recording.mix, timing: *recording.timing() }
    }
}

impl Take {
    /// Returns the take's recording, which the snapshot may not have yet.
    fn home(&self, section: &Section) -> Home {
        let (recording, mix, timing) = (self.info.recording, self.info.mix(), self.info.timing);
        section.recording(recording).map_or(Home { recording, mix, timing }, Home::of)
    }

    /// Returns each recording of a section that replays the take, with the edits that it has made
    /// to the take since.
    pub(super) fn homes<'a>(
        &'a self,
        section: &'a Section,
        song_copy: &SongCopy,
    ) -> impl Iterator<Item = (Home, Steps<'a>)> {
        let stored = if self.is_in_snapshot(song_copy) { &section.recordings[..] } else { &[] };
        let edited =
            |it: &'a Recording| Some((Home::of(it), it.take_log().steps_since(self.info.id)?));
        let own = self.is_replayed_in(section, song_copy).then(|| self.home(section));
        stored.iter().filter_map(edited).chain(own.map(|home| (home, Steps::default())))
    }
}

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

    /// Returns the notes at `position` of the takes that the snapshot does not hold yet.
    pub fn notes_at(
        &self,
        position: Ticks,
        section: &Section,
        song_copy: &SongCopy,
    ) -> impl Iterator<Item = (Home, Note)> {
        let here = self.pending.starting_at(position).iter();
        here.take_while(move |pending| pending.position == position).filter_map(move |pending| {
            let take = self.takes.iter().rfind(|take| take.info.id == pending.take)?;
            take.is_replayed_in(section, song_copy).then(|| (take.home(section), pending.note))
        })
    }

    /// Visits pending notes as the editor will store them.
    ///
    /// Unless `all` is set, this leaves out those that [`notes_at`](Self::notes_at) finds. It still
    /// visits the notes of recordings with their own lengths, and held notes whose take is already
    /// in the snapshot.
    pub fn visit_notes(
        &self,
        section: &Section,
        song_copy: &SongCopy,
        all: bool,
        mut visit: impl FnMut(Home, Note),
    ) {
        let is_wanted = |take: &&Take| {
            let has_no_position =
                take.is_in_snapshot(song_copy) || take.info.timing.own_length.is_some();
            take.has_pending && !take.free && (all || has_no_position)
        };
        for take in self.takes.iter().filter(is_wanted) {
            for (home, steps) in take.homes(section, song_copy) {
                for pending in self.pending.iter().filter(|pending| pending.take == take.info.id) {
                    steps.visit(pending.note, &mut |note| visit(home, note));
                }
            }
        }
    }

    pub fn has_segments(&self) -> bool {
        !self.pending_segments.is_empty()
    }

    /// Visits the pending segments of the takes whose notes may be replayed at the tick `now`, as
    /// the editor will store them. `only` limits them to one recording's.
    pub fn visit_segments(
        &self,
        only: Option<RecordingId>,
        now: Ticks,
        section: &Section,
        song_copy: &SongCopy,
        mut visit: impl FnMut(&Home, Segment),
    ) {
        let takes = if self.has_segments() { &self.takes[..] } else { &[] };
        // A first note that was early, or is quantised, comes round before its take has ended.
        let is_due = |take: &Take| {
            let first_repeat = take.window.end + take.lead - Quantize::LONGEST_SHIFT;
            take.end_report.is_some() || take.ended.is_none() && !take.free && now >= first_repeat
        };
        for take in takes.iter().filter(|take| take.has_pending && is_due(take)) {
            let homes = take.homes(section, song_copy);
            for (home, steps) in homes.filter(|it| only.is_none_or(|id| id == it.0.recording)) {
                for pending in self.pending_segments.iter().filter(|it| it.take == take.info.id) {
                    steps.visit(pending.segment, &mut |segment| visit(&home, segment));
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

    /// Drops the notes, segments, clips and takes that a new snapshot holds. Updates the remaining takes
    /// with the snapshot's timing.
    pub fn sync_with_snapshot(&mut self, song_copy: &SongCopy, transport: &Transport) {
        let is_pending = |id: TakeId, report: Option<u64>| {
            let take = self.takes.iter().rfind(|take| take.info.id == id);
            let reported = report.is_some_and(|report| report <= song_copy.reports_applied());
            take.is_some_and(|take| !(reported && take.is_in_snapshot(song_copy)))
        };
        self.pending.retain(|it| is_pending(it.take, it.report));
        self.pending_segments.retain(|it| is_pending(it.take, it.report));
        self.pending_clips.retain(|it| is_pending(it.take, it.report));
        self.takes.retain_mut(|take| {
            // The search passes over all that is pending, so skip the many takes that are known to
            // have nothing there.
            take.has_pending = take.has_pending
                && (self.pending.of_take(take.info.id).next().is_some()
                    || self.pending_segments.iter().any(|it| it.take == take.info.id)
                    || self.pending_clips.iter().any(|it| it.take == take.info.id));
            take.has_pending || !take.is_expired(transport)
        });
        for take in &mut self.takes {
            let Some(section) = song_copy.section(take.info.section) else { continue };
            let timing = Timing { cycle: section.cycle, ..take.home(section).timing };
            if std::mem::replace(&mut take.info.timing, timing) != timing {
                self.pending.update_positions(take);
            }
        }
    }
}
