//! The ways in which a take ends: by itself, or because it is finished, withdrawn or cancelled.

use super::{Recorder, arm::ArmState, pending::PendingNote, take::Take};
use crate::{
    machine::{
        sink::{MachineEvent, Report, SinkWriter},
        transport::{RecordState, Transport},
    },
    time::{Bars, Bpm, Ticks},
};

impl Recorder {
    pub fn is_take_over(&self, tick: Ticks) -> bool {
        self.in_progress().is_some_and(|index| self.takes[index].window.end <= tick)
    }

    /// Ends the take in progress. The next take of its series, if there is one, is scheduled to
    /// follow at once.
    pub fn end_take(&mut self, tick: Ticks, out: &mut SinkWriter) {
        let Some(index) = self.in_progress() else { return };
        self.end_stint(index, tick);
        let take = &mut self.takes[index];
        take.window.end = take.window.end.min(tick);
        take.ended = Some(out.frame);
        if let Some(arm) = self.arm.as_mut().filter(|arm| Some(arm.first) == take.first_in_series) {
            arm.start = Some(take.window.end);
        }
        if take.is_empty() {
            take.announce_end(MachineEvent::TakeEmpty, out);
        } else {
            self.commit_take(index, None, out);
        }
    }

    /// Ends the take in progress, keeps its notes and disarms the recorder.
    pub fn finish(&mut self, transport: &Transport, out: &mut SinkWriter) {
        self.disarm(transport, out);
        self.end_take(transport.cursor, out);
    }

    /// Works like [`finish`](Self::finish), and also ends every held note at `heard`.
    pub fn stop(&mut self, heard: Ticks, transport: &Transport, out: &mut SinkWriter) {
        self.disarm(transport, out);
        // Cutting the held notes may leave the take empty, so it must come before the take ends.
        self.cut_held_notes(heard, out);
        self.end_take(transport.cursor, out);
    }

    /// Tells the game that the take in progress, or the one that is armed, is cancelled.
    pub fn announce_withdrawal(&mut self, out: &mut SinkWriter) {
        if self.state() != RecordState::Idle {
            out.event(MachineEvent::TakeCancelled);
        }
        self.takes.iter_mut().for_each(|take| take.withdrawn |= take.ended.is_none());
    }

    /// Works like [`stop`](Self::stop), but does not end the held notes of earlier takes.
    pub fn withdraw(&mut self, heard: Ticks, transport: &Transport, out: &mut SinkWriter) {
        self.disarm(transport, out);
        if let Some(index) = self.in_progress() {
            self.cut_held_notes_of(self.takes[index].info.id, heard, out);
        }
        self.end_take(transport.cursor, out);
        self.forget_empty_takes();
    }

    fn disarm(&mut self, transport: &Transport, out: &mut SinkWriter) {
        self.add_deferred_notes(transport, out);
        self.arm = None;
    }

    /// Adds deferred notes to the take in which they were played.
    ///
    /// If a take's first note comes just before the take's end, the note is deferred to become the
    /// next take's downbeat. Call this when that next take may not follow on time.
    pub fn add_deferred_notes(&mut self, transport: &Transport, out: &mut SinkWriter) {
        let is_open = |take: &Take| take.is_empty() && !take.is_expired(transport);
        if self.arm.is_some() && self.takes.last().is_some_and(is_open) {
            let index = self.takes.len() - 1;
            self.add_earlier_notes_if(index, out, |recorder, played| {
                recorder.takes[index].may_defer(played)
            });
        }
    }

    /// Handles a jump of the loop: ends the take in progress, and reschedules the next take.
    pub fn interrupt(&mut self, transport: &Transport, out: &mut SinkWriter) {
        self.end_take(transport.cursor, out);
        self.arm.iter_mut().for_each(|arm| arm.reschedule(transport));
        if self.arm.and_then(|arm| arm.start).is_some_and(|start| start > transport.cursor) {
            self.add_deferred_notes(transport, out);
        }
    }

    pub fn cancel(&mut self, out: &mut SinkWriter) {
        self.announce_withdrawal(out);
        self.arm = None;
        self.discard_take_in_progress(out);
        self.forget_empty_takes();
    }

    /// Removes the takes that were not committed, so that a late note cannot fill a take that the
    /// player has cancelled.
    fn forget_empty_takes(&mut self) {
        self.takes.retain(|take| take.end_report.is_some());
    }

    fn discard_take_in_progress(&mut self, out: &mut SinkWriter) {
        let Some(index) = self.in_progress() else { return };
        let take = self.takes.remove(index);
        self.pending.retain(|note| note.take != take.info.id);
        self.pending_segments.retain(|segment| segment.take != take.info.id);
        self.pending_clips.retain(|clip| clip.take != take.info.id);
        if let Some((_, phrase)) = self.take_phrase.take_if(|(id, _)| *id == take.info.id) {
            self.phrase = Some(phrase);
        }
        self.tracked_notes_mut().for_each(|played| played.withdraw_from(take.info.id));
        out.report(Report::TakeCancelled(take.info));
    }

    /// Commits a take that ended empty, now that something has arrived late for it.
    pub(super) fn commit_if_overdue(&mut self, index: usize, out: &mut SinkWriter) {
        let take = &self.takes[index];
        if take.ended.is_some() && take.end_report.is_none() {
            self.commit_take(index, None, out);
        }
    }

    /// Reports an ended take that has notes, and counts it towards its series. Returns the number
    /// of the report.
    pub(super) fn commit_take(
        &mut self,
        index: usize,
        resize: Option<(Bpm, Bars)>,
        out: &mut SinkWriter,
    ) -> u64 {
        self.report_waiting_segments(index, out);
        let take = &mut self.takes[index];
        let report = out.report(Report::TakeEnded(take.info, resize));
        take.end_report = Some(report);
        take.announce_end(MachineEvent::TakeFinished, out);
        let (first_in_series, recording) = (take.first_in_series, take.info.recording);
        self.report_arrived_clips(out);

        // A late note may fill an empty take after a later take has used the same recording number.
        // The note then only adds to that recording, so the take is not counted.
        let counts =
            |arm: &&mut ArmState| recording == arm.next || Some(recording) == arm.plan.overdub;
        let Some(arm) =
            self.arm.as_mut().filter(|arm| Some(arm.first) == first_in_series).filter(counts)
        else {
            return report;
        };
        let (used, wants_more) = (arm.next, arm.count_take());
        let next = arm.next;
        // If a late note filled this take, the next take has already begun, usually with the same
        // recording number.
        let begun = self.in_progress();
        if let Some(take) =
            begun.map(|it| &self.takes[it]).filter(|it| it.info.recording != recording)
        {
            take.announce_end(MachineEvent::TakeEmpty, out);
        }
        if wants_more {
            let later = self.takes[index + 1..].iter_mut().map(|take| &mut take.info.recording);
            later.filter(|recording| **recording == used).for_each(|recording| *recording = next);
        } else {
            self.arm = None;
            // The series is complete, so a take that has already begun is surplus. If notes have
            // been played in that take, it continues and adds to the recording.
            let is_own =
                |note: &PendingNote| begun.is_some_and(|it| self.takes[it].info.id == note.take);
            if !self.pending.iter().any(|note| note.struck_in_take && is_own(note)) {
                self.discard_take_in_progress(out);
            }
        }
        if let RecordState::Recording(recording) = self.state() {
            out.event(MachineEvent::TakeStarted(recording));
        }
        report
    }
}
