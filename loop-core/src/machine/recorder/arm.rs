use std::ops::Range;

use crate::{
    RecordingId,
    machine::{
        command::{TakePlan, When},
        transport::Transport,
    },
    time::{Cycle, Ticks},
};

/// The state of a series of takes that has been requested and is not complete.
#[derive(Clone, Copy, Debug)]
pub(super) struct ArmState {
    pub plan: TakePlan,
    /// The number of the first take's recording, which also identifies the series.
    pub first: RecordingId,
    /// The number of the next take's recording.
    pub next: RecordingId,
    /// The tick at which the next take begins, if that is known.
    pub start: Option<Ticks>,
    /// Whether any take of the series has begun.
    begun: bool,
}

impl ArmState {
    pub fn new(plan: TakePlan, first: RecordingId) -> Self {
        Self { plan, first, next: first, start: None, begun: false }
    }

    pub fn waits_for_first_note(&self) -> bool {
        self.plan.free || (self.plan.on_first_note && !self.begun)
    }

    /// Schedules the start of the next take, at `from` or later.
    pub fn schedule(&mut self, transport: &Transport, from: Ticks) {
        self.schedule_after(transport, from, self.plan.count_in_length(transport.span.cycle));
    }

    /// Schedules the start again after a jump. The part of the count-in that has already played is
    /// not repeated.
    pub fn reschedule(&mut self, transport: &Transport) {
        let whole = self.plan.count_in_length(transport.span.cycle);
        let left = self.start.map_or(whole, |start| start - transport.cursor);
        self.schedule_after(transport, transport.cursor, left.clamp(Ticks::ZERO, whole));
    }

    fn schedule_after(&mut self, transport: &Transport, from: Ticks, count_in: Ticks) {
        if self.waits_for_first_note() {
            return;
        }
        let (when, count_in) = match self.plan {
            _ if self.begun => (When::NextCycle, Ticks::ZERO),
            TakePlan { when, count_in: 0, .. } => (when, Ticks::ZERO),
            TakePlan { when, .. } => (when.max(When::NextBar), count_in),
        };
        let start = transport.next(when, from + count_in);
        let counting_in = transport.downbeat > transport.cursor;
        self.start = Some(if counting_in { transport.downbeat } else { start });
    }

    pub fn count_in(&self, cycle: Cycle) -> Option<Range<Ticks>> {
        let start = self.start.filter(|_| !self.begun)?;
        Some(start - self.plan.count_in_length(cycle)..start)
    }

    pub fn begin(&mut self) {
        (self.begun, self.start) = (true, None);
    }

    /// Counts a committed take, and returns whether the series needs more takes.
    pub fn count_take(&mut self) -> bool {
        self.next.0 += 1;
        self.plan.free = false;
        self.next.0 - self.first.0 < self.plan.takes
    }
}
