use std::ops::Range;

use crate::{
    RecordingId,
    machine::{
        command::{TakePlan, When},
        transport::Transport,
    },
    time::{Cycle, Ticks},
};

/// A row of takes that has been asked for and is not complete.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arm {
    pub plan: TakePlan,
    /// The first recording's number, which also names the row.
    pub first: RecordingId,
    pub next: RecordingId,
    /// When the next take begins, if that is known.
    pub start: Option<Ticks>,
    begun: bool,
}

impl Arm {
    pub fn new(plan: TakePlan, first: RecordingId) -> Self {
        Self { plan, first, next: first, start: None, begun: false }
    }

    pub fn waits_for_first_note(&self) -> bool {
        self.plan.free || (self.plan.on_first_note && !self.begun)
    }

    /// Settles when the next take begins: no sooner than `from`.
    pub fn aim(&mut self, transport: &Transport, from: Ticks) {
        self.aim_after(transport, from, self.plan.count_in_length(transport.span.cycle));
    }

    /// Settles it again after a jump. What has been counted in stays counted.
    pub fn aim_again(&mut self, transport: &Transport) {
        let whole = self.plan.count_in_length(transport.span.cycle);
        let left = self.start.map_or(whole, |start| start - transport.cursor);
        self.aim_after(transport, transport.cursor, left.clamp(Ticks::ZERO, whole));
    }

    fn aim_after(&mut self, transport: &Transport, from: Ticks, count_in: Ticks) {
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

    /// Counts a kept take, and says whether more are wanted.
    pub fn count_take(&mut self) -> bool {
        self.next.0 += 1;
        self.plan.free = false;
        self.next.0 - self.first.0 < self.plan.takes
    }
}
