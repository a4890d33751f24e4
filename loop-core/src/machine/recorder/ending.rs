//! The ways in which a take ends: by itself, or because it is finished, withdrawn or cancelled.

use super::{Recorder, arm::Arm, pending::PendingNote, take::Take};
use crate::{
    machine::{
        sink::{MachineEvent, Out, Report},
        transport::{RecordState, Transport},
    },
    time::{Bars, Bpm, Ticks},
};

impl Recorder {
    pub fn is_take_over(&self, tick: Ticks) -> bool {
        self.in_progress().is_some_and(|index| self.takes[index].window.end <= tick)
    }

    /// Ends the take in progress. The next in its row, if there is one, begins at once.
    pub fn end_take(&mut self, tick: Ticks, out: &mut Out) {
        let Some(index) = self.in_progress() else { return };
        let take = &mut self.takes[index];
        take.window.end = take.window.end.min(tick);
        take.ended = Some(out.frame);
        if let Some(arm) = self.arm.as_mut().filter(|arm| Some(arm.first) == take.row) {
            arm.start = Some(take.window.end);
        }
        if take.is_empty() {
            take.announce_end(MachineEvent::TakeEmpty, out);
        } else {
            self.keep(index, None, out);
        }
    }

    /// Ends the take in progress, keeps what was played and disarms.
    pub fn finish(&mut self, transport: &Transport, out: &mut Out) {
        self.disarm(transport, out);
        self.end_take(transport.cursor, out);
    }

    /// Like [`finish`](Self::finish), and held keys end where the stop was `heard`.
    pub fn stop(&mut self, heard: Ticks, transport: &Transport, out: &mut Out) {
        self.disarm(transport, out);
        // This may leave the take empty, so it comes first.
        self.cut_held_notes(heard, out);
        self.end_take(transport.cursor, out);
    }

    /// Tells the game that the take in progress, or the one that is armed, is cancelled.
    pub fn announce_withdrawal(&mut self, out: &mut Out) {
        if self.state() != RecordState::Idle {
            out.event(MachineEvent::TakeCancelled);
        }
        self.takes.iter_mut().for_each(|take| take.withdrawn |= take.ended.is_none());
    }

    /// Like [`stop`](Self::stop), but keys that belong to earlier takes go on growing.
    pub fn withdraw(&mut self, heard: Ticks, transport: &Transport, out: &mut Out) {
        self.disarm(transport, out);
        if let Some(index) = self.in_progress() {
            self.cut_held_notes_of(self.takes[index].info.id, heard, out);
        }
        self.end_take(transport.cursor, out);
        self.forget_empty_takes();
    }

    fn disarm(&mut self, transport: &Transport, out: &mut Out) {
        self.keep_put_off_notes(transport, out);
        self.arm = None;
    }

    /// A first note just before the end of a take is put off, to be the next take's downbeat. Call
    /// this when the next take may not follow on time, and the note goes into this one after all.
    pub fn keep_put_off_notes(&mut self, transport: &Transport, out: &mut Out) {
        let is_open = |take: &Take| take.is_empty() && !take.is_out_of_reach(transport);
        if self.arm.is_some() && self.takes.last().is_some_and(is_open) {
            let index = self.takes.len() - 1;
            self.gather_if(index, out, |recorder, played| {
                recorder.takes[index].may_put_off(played)
            });
        }
    }

    /// The loop has jumped: the take in progress ends here, and the next is aimed anew.
    pub fn interrupt(&mut self, transport: &Transport, out: &mut Out) {
        self.end_take(transport.cursor, out);
        self.arm.iter_mut().for_each(|arm| arm.aim_again(transport));
        if self.arm.and_then(|arm| arm.start).is_some_and(|start| start > transport.cursor) {
            self.keep_put_off_notes(transport, out);
        }
    }

    pub fn cancel(&mut self, out: &mut Out) {
        self.announce_withdrawal(out);
        self.arm = None;
        self.discard_take_in_progress(out);
        self.forget_empty_takes();
    }

    /// Keeps a late note from filling a take after the player has called it off.
    fn forget_empty_takes(&mut self) {
        self.takes.retain(|take| take.end_report.is_some());
    }

    fn discard_take_in_progress(&mut self, out: &mut Out) {
        let Some(index) = self.in_progress() else { return };
        let take = self.takes.remove(index);
        self.pending.retain(|note| note.take != take.info.id);
        self.all_played().for_each(|played| played.withdraw_from(take.info.id));
        out.report(Report::TakeCancelled(take.info));
    }

    /// Reports an ended take that has notes, and counts it against its row.
    pub(super) fn keep(&mut self, index: usize, resize: Option<(Bpm, Bars)>, out: &mut Out) -> u64 {
        let take = &mut self.takes[index];
        let report = out.report(Report::TakeEnded(take.info, resize));
        take.end_report = Some(report);
        take.announce_end(MachineEvent::TakeFinished, out);
        let (row, recording) = (take.row, take.info.recording);

        // A late note may fill a take whose number a later one has used. That only adds to it.
        let counts = |arm: &&mut Arm| recording == arm.next || Some(recording) == arm.plan.overdub;
        let Some(arm) = self.arm.as_mut().filter(|arm| Some(arm.first) == row).filter(counts)
        else {
            return report;
        };
        let (used, wants_more) = (arm.next, arm.count_take());
        let next = arm.next;
        // If a late note filled this take, the one after it has begun, usually under its number.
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
            // A take too many runs on if notes have been played in it, and adds to the recording.
            let is_own =
                |note: &PendingNote| begun.is_some_and(|it| self.takes[it].info.id == note.take);
            if !self.pending.iter().any(|note| note.struck_in_time && is_own(note)) {
                self.discard_take_in_progress(out);
            }
        }
        if let RecordState::Recording(recording) = self.state() {
            out.event(MachineEvent::TakeStarted(recording));
        }
        report
    }
}
