//! Records the lengths of notes that a key or the pedal holds.

use super::{
    Recorder,
    notes::{NoteStatus, TrackedNote},
};
use crate::{
    InstrumentId, NoteId,
    id::TakeId,
    limits,
    machine::sink::{Report, SinkWriter},
    song::{Key, NoteKind},
    time::Ticks,
};

impl Recorder {
    /// Handles the release of a key. Its note ends, unless the instrument's pedal is down.
    pub fn release_key(
        &mut self,
        id: NoteId,
        heard: Ticks,
        is_pedalled: impl Fn(InstrumentId) -> bool,
        out: &mut SinkWriter,
    ) {
        let is_down = |played: &TrackedNote| played.live.id == id && played.key_up.is_none();
        let Some(index) = self.held.iter().position(is_down) else { return };
        self.held[index].key_up = Some(heard);
        if !is_pedalled(self.held[index].live.instrument) {
            self.end_note(index, heard, out);
        } else if self.was_released_before_take(&self.held[index], heard) {
            self.finalise_note(index, heard, out);
        }
    }

    /// Ends the notes that only a pedal holds and that `is_lifted` accepts, in one pass over the
    /// held notes.
    pub fn lift_pedal(
        &mut self,
        heard: Ticks,
        is_lifted: impl Fn(InstrumentId, Key) -> bool,
        out: &mut SinkWriter,
    ) {
        let mut any_ended = false;
        for index in 0..self.held.len() {
            let TrackedNote { live, key_up, .. } = &self.held[index];
            if key_up.is_some() && is_lifted(live.instrument, live.key) {
                self.finalise_note(index, heard, out);
                self.held[index].end = Some(heard);
                self.push_recent(self.held[index]);
                any_ended = true;
            }
        }
        if any_ended {
            self.held.retain(|played| played.end.is_none());
        }
    }

    /// Ends the recorded length of every held key, for a pause or a stop.
    pub fn cut_held_notes(&mut self, end: Ticks, out: &mut SinkWriter) {
        self.finalise_notes_if(end, out, |_| true);
    }

    pub(super) fn cut_held_notes_of(&mut self, id: TakeId, end: Ticks, out: &mut SinkWriter) {
        self.finalise_notes_if(
            end,
            out,
            |it| matches!(it.status, NoteStatus::Growing { take, .. } if take == id),
        );
    }

    /// Finalises the notes whose keys have been down for a whole cycle, once no earlier release can
    /// still arrive.
    pub fn finalise_overlong_notes(&mut self, now: Ticks, out: &mut SinkWriter) {
        self.finalise_notes_if(now, out, |played| played.deadline().is_some_and(|it| it <= now));
    }

    /// Lets a new series of takes record the keys that are still down, unless their earlier
    /// recorded note is still growing at `start`.
    pub(super) fn offer_held_notes_again(&mut self, start: Ticks, out: &mut SinkWriter) {
        for index in 0..self.held.len() {
            let TrackedNote { status, key_up, .. } = self.held[index];
            if key_up.is_none()
                && !matches!(status, NoteStatus::Growing { latest_end, .. } if latest_end > start)
            {
                self.finalise_note(index, start, out);
                self.held[index].status = NoteStatus::Unrecorded;
            }
        }
    }

    /// Tracks a sustained note until it ends. If the list is full, the oldest note that only the
    /// pedal holds is ended, or else the oldest note of all.
    pub(super) fn push_held(&mut self, played: TrackedNote, out: &mut SinkWriter) {
        if self.held.len() == limits::SOUNDING_NOTES {
            let oldest = self.held.iter().position(|other| other.key_up.is_some());
            self.end_note(oldest.unwrap_or(0), played.start, out);
        }
        self.held.push_back(played);
    }

    /// Gives a growing note its final length and reports it. Returns the note's new status.
    pub(super) fn complete(
        &mut self,
        played: &TrackedNote,
        end: Ticks,
        out: &mut SinkWriter,
    ) -> NoteStatus {
        let NoteStatus::Growing { take: id, at, .. } = played.status else { return played.status };
        let take = self.takes.iter_mut().rfind(|take| take.info.id == id);
        let Some(take) = take else { return NoteStatus::Skipped };
        let Some(entry) = self.pending.find_mut(take, at, played.live.id) else {
            return NoteStatus::Skipped;
        };
        if played.live.sustained {
            // A note struck as an early downbeat keeps its full length. A key that was already held
            // is measured from the take's start.
            let from = if entry.struck_in_take { played.start } else { take.window.start };
            if end <= from && !entry.struck_in_take {
                take.notes -= 1;
                self.pending.retain(|note| (note.take, note.id) != (id, played.live.id));
                return NoteStatus::Unrecorded;
            }
            entry.note.kind = NoteKind::Sustained((end - from).clamp(Ticks(1), take.length));
        }
        entry.complete = true;
        // A free take's notes are reported when it ends, because their times in beats are not known
        // until then.
        if !take.free {
            entry.report = Some(out.report(Report::Note(take.info, entry.note)));
        }
        NoteStatus::Recorded(id)
    }

    /// Returns whether a key was released before its take began, in the time that the player heard.
    /// Latency can deliver such a release after the take has begun.
    fn was_released_before_take(&self, played: &TrackedNote, heard: Ticks) -> bool {
        let NoteStatus::Growing { take: id, .. } = played.status else { return false };
        let take = self.takes.iter().rfind(|take| take.info.id == id);
        take.is_some_and(|take| heard <= take.window.start && !take.covers(played.start))
    }

    fn end_note(&mut self, index: usize, end: Ticks, out: &mut SinkWriter) {
        self.finalise_note(index, end, out);
        if let Some(played) = self.held.remove(index) {
            self.push_recent(TrackedNote {
                key_up: played.key_up.or(Some(end)),
                end: Some(end),
                ..played
            });
        }
    }

    fn finalise_notes_if(
        &mut self,
        end: Ticks,
        out: &mut SinkWriter,
        chosen: impl Fn(&TrackedNote) -> bool,
    ) {
        for index in 0..self.held.len() {
            if chosen(&self.held[index]) {
                self.finalise_note(index, end, out);
            }
        }
    }

    /// Fixes the recorded length of a held note. The note stays in `held`, since its key may still
    /// be down.
    fn finalise_note(&mut self, index: usize, end: Ticks, out: &mut SinkWriter) {
        let played = self.held[index];
        self.held[index].status = self.complete(&played, end, out);
    }
}
