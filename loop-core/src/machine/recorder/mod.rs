//! Turning live notes into takes.
//!
//! A take is a window of time. A live note goes to the take in whose window it was *heard*, which
//! may have ended by the time the note arrives. The recorder replays a take's notes itself until
//! a snapshot from the editor holds them, so the loop goes on however long the editor stalls.

mod arm;
mod capture;
mod ending;
mod free;
mod held;
mod notes;
mod pending;
mod take;

use std::{collections::VecDeque, ops::Range};

use self::{
    arm::Arm,
    notes::Played,
    pending::PendingNotes,
    take::{Take, early_margin},
};
pub(super) use self::{free::FreeFit, notes::Run};
use super::{
    command::{TakePlan, When},
    score::Score,
    sink::{MachineEvent, Out},
    transport::{RecordState, Transport},
};
use crate::{
    RecordingId,
    id::TakeId,
    limits,
    song::Semitones,
    time::{Bpm, Cycle, Ticks},
};

/// Takes that are open, or ended so lately that a note may still arrive for them.
const OPEN_TAKES: usize = 512;

#[derive(Clone, Debug, Default)]
pub(super) struct Recorder {
    arm: Option<Arm>,
    /// Oldest first. At most one is in progress.
    takes: Vec<Take>,
    next_take: TakeId,
    pending: PendingNotes,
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
            pending: PendingNotes::with_room(),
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

    /// Whether a note that arrives now could go into a take, even one that has just ended.
    pub fn may_accept_notes(&self) -> bool {
        self.arm.is_some() || !self.takes.is_empty()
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

    pub fn begin_series(&mut self) {
        self.next_take = TakeId { series: self.next_take.series + 1, number: 0 };
    }

    /// Arms for new takes. One in progress that has notes runs to its end first.
    pub fn arm(
        &mut self,
        plan: TakePlan,
        first: RecordingId,
        transport: &Transport,
        heard: Ticks,
        out: &mut Out,
    ) {
        if self.in_progress().is_some_and(|index| self.takes[index].is_empty()) {
            self.end_take(transport.cursor, out);
        }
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

    /// Begins a take that the machine has not reached, but that the player already has a note in.
    /// Otherwise a halt or a jump on the take's first frame would lose that note.
    pub fn begin_take_played_into(&mut self, transport: &Transport, score: &Score, out: &mut Out) {
        let Some(arm) = self.arm.filter(|_| transport.is_looping()) else { return };
        let start = self
            .in_progress()
            .map(|it| self.takes[it].window.end.max(transport.cursor))
            .or(arm.start);
        let Some(start) = start.filter(|&start| self.has_unrecorded_note_from(start)) else {
            return;
        };
        self.end_take(start, out);
        self.begin_take_before(start + Ticks(1), transport, score, out);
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
        let overdub = arm.plan.overdub.zip(section).and_then(|(id, section)| {
            let stored = section.recording(id).map(|it| (id, it.quantize(), it.mix.transpose));
            // If the recording was deleted, the take before this one has made it again.
            let mut takes = self.takes.iter().filter(|take| take.info.recording == id);
            let remade =
                takes.rfind(|take| !take.is_empty() && take.is_replayed_in(section, score));
            stored.or(remade.map(|take| (id, take.info.quantize, take.info.transpose)))
        });
        let (recording, quantize, transpose) =
            overdub.unwrap_or((arm.next, arm.plan.quantize, Semitones::default()));
        let mut take = Take::new(self.next_take, recording, quantize, start, transport);
        take.info.transpose = transpose;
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

    /// Keeps an overdub in step with the transposition of its recording.
    pub fn follow_transposition(&mut self, score: &Score) {
        if let Some(take) = self.in_progress().map(|index| &mut self.takes[index].info)
            && let Some(section) = score.section(take.section)
            && let Some(recording) = section.recording(take.recording)
        {
            take.transpose = recording.mix.transpose;
        }
    }

    /// Keeps the margin for an early downbeat at its length in seconds.
    pub fn follow_tempo(&mut self, tempo: Bpm) {
        let take = self.in_progress().map(|index| &mut self.takes[index]);
        if let Some(take) = take.filter(|take| take.early > Ticks::ZERO) {
            take.early = early_margin(tempo, take.length);
        }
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

    fn in_progress(&self) -> Option<usize> {
        self.takes.iter().rposition(|take| take.ended.is_none())
    }

    fn push_take(&mut self, take: Take, transport: &Transport) -> usize {
        self.takes.retain(|take| !take.is_empty() || !take.is_out_of_reach(transport));
        if self.takes.len() == OPEN_TAKES {
            self.takes.remove(self.takes.iter().position(Take::is_empty).unwrap_or(0));
        }
        self.next_take.number += 1;
        self.takes.push(take);
        self.takes.len() - 1
    }
}
