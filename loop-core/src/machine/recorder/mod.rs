//! Turning live notes into takes.
//!
//! A take is a window of time. A live note goes to the take in whose window it was *heard*, which
//! may have ended by the time the note arrives. The recorder replays a take's notes itself until
//! a snapshot from the editor holds them, so the loop goes on however long the editor stalls.

mod arm;
mod capture;
mod free;
mod loose;
mod notes;
mod take;

use std::{collections::VecDeque, ops::Range};

pub(super) use notes::Run;
pub(crate) use take::TakeId;

use self::{arm::Arm, loose::Loose, notes::Played, take::Take};
use super::{MachineEvent, Out, RecordState, Report, TakePlan, Transport, When, score::Score};
use crate::{Bars, Bpm, Cycle, RecordingId, Ticks, limits};

/// Takes that are open, or ended so lately that a note may still arrive for them.
const OPEN_TAKES: usize = 512;

#[derive(Debug, Default)]
pub(super) struct Recorder {
    arm: Option<Arm>,
    /// Oldest first. At most one is in progress.
    takes: Vec<Take>,
    takes_begun: u64,
    loose: Loose,
    /// Live notes that still sound, oldest first.
    held: VecDeque<Played>,
    /// Live notes that have ended, oldest first.
    recent: VecDeque<Played>,
    overflow: u64,
}

impl Recorder {
    pub fn with_room() -> Self {
        Self {
            takes: Vec::with_capacity(OPEN_TAKES),
            loose: Loose::with_room(),
            held: VecDeque::with_capacity(limits::SOUNDING_NOTES),
            recent: VecDeque::with_capacity(limits::RECENT_NOTES),
            ..Self::default()
        }
    }

    pub fn state(&self) -> RecordState {
        match (self.in_progress(), &self.arm) {
            (Some(index), _) => RecordState::Recording(self.takes[index].info.recording),
            (None, Some(_)) => RecordState::Armed,
            (None, None) => RecordState::Idle,
        }
    }

    pub fn overflow(&self) -> u64 {
        self.overflow
    }

    /// When the metronome sounds whether or not it is on.
    pub fn count_in(&self, cycle: Cycle) -> Range<Ticks> {
        self.arm.and_then(|arm| arm.count_in(cycle)).unwrap_or_default()
    }

    pub fn waits_for_first_note(&self) -> bool {
        self.in_progress().is_none() && self.arm.is_some_and(|arm| arm.waits_for_first_note())
    }

    pub fn is_armed_for_free_take(&self) -> bool {
        self.arm.is_some_and(|arm| arm.plan.free)
    }

    /// The next tick at which a take begins or ends, or a held note reaches its cap.
    pub fn next_tick(&self, playing: bool) -> Option<Ticks> {
        let edge = match self.in_progress() {
            Some(index) => Some(self.takes[index].window.end),
            None => self.arm.and_then(|arm| arm.start),
        };
        self.held.iter().filter_map(Played::deadline).chain(edge.filter(|_| playing)).min()
    }

    /// Arms for new takes. One in progress that has notes runs to its end first.
    pub fn arm(&mut self, plan: TakePlan, first: RecordingId, transport: &Transport, heard: Ticks) {
        self.takes.retain(|take| !take.is_empty() || take.end_report.is_some());
        let busy_until = self.in_progress().map(|index| self.takes[index].window.end);
        // A boundary that sounds on this very frame is still to come, as it is for any change.
        let on_boundary = plan.when != When::Now || plan.count_in > 0;
        let from = if on_boundary { heard.min(transport.cursor) } else { heard };
        let mut arm = Arm::new(plan, first);
        arm.aim(transport, busy_until.unwrap_or(from.max(transport.unbroken_since)));
        self.arm = Some(arm);
    }

    pub fn begin_due_take(&mut self, transport: &Transport, score: &Score, out: &mut Out) {
        self.begin_take_before(transport.cursor + Ticks(1), transport, score, out);
    }

    /// Begins a take whose start the player had not heard yet, but the machine has passed.
    pub fn begin_overdue_take(&mut self, transport: &Transport, score: &Score, out: &mut Out) {
        self.begin_take_before(transport.cursor, transport, score, out);
    }

    fn begin_take_before(
        &mut self,
        tick: Ticks,
        transport: &Transport,
        score: &Score,
        out: &mut Out,
    ) {
        let start = self.arm.and_then(|arm| arm.start).filter(|&start| start < tick);
        if let (Some(start), None) = (start, self.in_progress()) {
            self.begin_take(start, transport, score, out);
        }
    }

    pub fn begin_take(
        &mut self,
        start: Ticks,
        transport: &Transport,
        score: &Score,
        out: &mut Out,
    ) {
        let Some(arm) = &mut self.arm else { return };
        let section = score.section(transport.section());
        let overdub = arm.plan.overdub.and_then(|id| section?.recording(id));
        let (recording, quantize) = match overdub {
            Some(recording) => (recording.id, recording.quantize()),
            None => (arm.next, arm.plan.quantize),
        };
        let mut take = Take::new(self.takes_begun, recording, quantize, start, transport);
        take.row = Some(arm.first);
        take.opened_by_player = arm.waits_for_first_note();
        if arm.plan.exact {
            take.early = Ticks::ZERO;
        }
        if arm.plan.free {
            take.make_free(transport.tempo());
        }
        arm.begin();
        if arm.next == arm.first {
            self.offer_held_notes_again(start, out);
        }
        out.event(MachineEvent::TakeStarted(recording));
        let index = self.push_take(take, transport);
        self.gather(index, out);
    }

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
            arm.start = Some(tick);
        }
        if !take.is_empty() {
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

    fn disarm(&mut self, transport: &Transport, out: &mut Out) {
        let is_open = |take: &Take| take.is_empty() && !take.is_out_of_reach(transport);
        // A note left for the next take, as its early downbeat, has nowhere else to go now.
        if self.arm.take().is_some() && self.takes.last().is_some_and(is_open) {
            let index = self.takes.len() - 1;
            self.gather_if(index, out, |recorder, played| {
                let take = &recorder.takes[index];
                let left = take.is_in_time(played.start) && take.is_near_end(played.start);
                left && played.run.is_some()
            });
        }
    }

    /// The loop has jumped: the take in progress ends here, and the next is aimed anew.
    pub fn interrupt(&mut self, transport: &Transport, out: &mut Out) {
        self.end_take(transport.cursor, out);
        self.arm.iter_mut().for_each(|arm| arm.aim_again(transport));
    }

    /// The loop goes on after standing still for `pause`.
    pub fn resume(&mut self, pause: Ticks, transport: &Transport) {
        let Some(index) = self.in_progress() else {
            return self.arm.iter_mut().for_each(|arm| arm.aim(transport, transport.cursor));
        };
        let window = &mut self.takes[index].window;
        *window = window.start + pause..window.end + pause;
        self.arm.iter_mut().for_each(|arm| arm.start = arm.start.map(|start| start + pause));
    }

    pub fn cancel(&mut self, out: &mut Out) {
        if self.state() != RecordState::Idle {
            out.event(MachineEvent::TakeCancelled);
        }
        self.arm = None;
        self.discard_take_in_progress(out);
        self.takes.retain(|take| take.end_report.is_some());
    }

    fn discard_take_in_progress(&mut self, out: &mut Out) {
        let Some(index) = self.in_progress() else { return };
        let take = self.takes.remove(index);
        self.loose.retain(|note| note.take != take.info.id);
        self.all_played().for_each(|played| played.withdraw_from(take.info.id));
        out.report(Report::TakeCancelled(take.info));
    }

    /// Reports an ended take that has notes, and counts it against its row.
    fn keep(&mut self, index: usize, resize: Option<(Bpm, Bars)>, out: &mut Out) -> u64 {
        let take = &mut self.takes[index];
        let report = out.report(Report::TakeEnded(take.info, resize));
        take.end_report = Some(report);
        let (row, recording) = (take.row, take.info.recording);
        out.event(MachineEvent::TakeFinished(recording));

        if let Some(arm) = self.arm.as_mut().filter(|arm| Some(arm.first) == row) {
            let used = arm.next;
            if arm.count_take() {
                // If a late note filled this take, the next has begun under the same number.
                let later = self.takes[index + 1..].iter_mut();
                later.filter(|take| take.info.recording == used).for_each(|take| {
                    take.info.recording = arm.next;
                });
            } else {
                self.arm = None;
                self.discard_take_in_progress(out);
            }
        }
        report
    }

    fn in_progress(&self) -> Option<usize> {
        self.takes.iter().rposition(|take| take.ended.is_none())
    }

    fn push_take(&mut self, take: Take, transport: &Transport) -> usize {
        self.takes.retain(|take| !take.is_empty() || !take.is_out_of_reach(transport));
        if self.takes.len() == OPEN_TAKES {
            self.takes.remove(self.takes.iter().position(Take::is_empty).unwrap_or(0));
        }
        self.takes_begun += 1;
        self.takes.push(take);
        self.takes.len() - 1
    }
}
