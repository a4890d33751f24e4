//! The ways into and out of a take that also move the transport.

use super::{Machine, command::TakePlan, sink::Out, transport::Motion};
use crate::{
    RecordingId,
    time::{Moment, Ticks},
};

impl Machine {
    pub(super) fn record(
        &mut self,
        plan: TakePlan,
        first: RecordingId,
        heard: Moment,
        out: &mut Out,
    ) {
        self.finish_free_take(heard, out);
        self.secure_played_notes(out);
        if plan.free {
            self.stop(self.moment(), heard, out);
        } else if !plan.on_first_note {
            self.play(self.moment(), plan.count_in_length(self.transport.span.cycle), out);
        }
        self.recorder.begin_series();
        self.recorder.arm(plan, first, &self.transport, self.transport.tick_at(heard), out);
        if plan.free && !plan.on_first_note {
            self.begin_free_take(heard, out);
        } else if self.transport.is_looping() {
            self.recorder.begin_overdue_take(&self.transport, &self.score, out);
        }
    }

    /// Begins the take at the note. A halted loop starts there too, which is in the past by the
    /// output's latency, or ahead if the note is stamped with a predicted time.
    pub(super) fn begin_on_first_note(&mut self, heard: Moment, out: &mut Out) {
        if self.recorder.is_armed_for_free_take() {
            return self.begin_free_take(heard, out);
        }
        let start = self.transport.tick_at(heard);
        let begins = self.no_later_than_now(heard);
        self.play(begins, start - self.transport.tick_at(begins), out);
        self.recorder.begin_take(start, &self.transport, &self.score, out);
    }

    /// Puts the notes that are waiting for a take into one. Call it before anything that may move
    /// that take or call it off.
    pub(super) fn secure_played_notes(&mut self, out: &mut Out) {
        self.recorder.begin_take_played_into(&self.transport, &self.score, out);
        self.recorder.keep_put_off_notes(&self.transport, out);
    }

    pub(super) fn end_due_take(&mut self, moment: Moment, out: &mut Out) {
        self.recorder.cap_held_notes(self.transport.cursor, out);
        if self.transport.is_playing() && self.recorder.is_take_over(self.transport.cursor) {
            if self.transport.is_free() {
                self.close_free_take(moment, out);
            } else {
                self.recorder.end_take(self.transport.cursor, out);
            }
        }
    }

    pub(super) fn finish_take(&mut self, heard: Moment, out: &mut Out) {
        if self.transport.is_free() {
            self.close_free_take(heard, out);
            self.catch_up(out);
        } else {
            self.secure_played_notes(out);
            self.recorder.finish(&self.transport, out);
        }
    }

    pub(super) fn cancel_take(&mut self, out: &mut Out) {
        self.recorder.cancel(out);
        if self.transport.is_free() {
            self.stop(self.moment(), self.moment(), out);
        }
    }

    /// Ends the take in progress with its keys, and disarms. The game is told that it is cancelled.
    pub(super) fn withdraw_take(&mut self, heard: Moment, out: &mut Out) {
        self.secure_played_notes(out);
        self.recorder.announce_withdrawal(out);
        if self.transport.is_free() {
            self.stop(self.moment(), heard, out);
        } else {
            self.recorder.withdraw(self.transport.tick_at(heard), &self.transport, out);
        }
    }

    pub(super) fn capture(&mut self, id: RecordingId, out: &mut Out) {
        if self.transport.is_free() {
            return;
        }
        self.secure_played_notes(out);
        self.recorder.begin_series();
        let downbeat = self.recorder.capture(id, &self.transport, out);
        if let (Some(downbeat), Motion::Stopped) = (downbeat, self.transport.span.motion) {
            // The player's pulse carries on into the loop.
            let (length, moment) = (self.transport.span.cycle.length(), self.moment());
            self.transport.arranged = None;
            self.play(moment, Ticks::ZERO, out);
            self.transport.place(moment, (self.transport.cursor - downbeat).wrapped(length));
        }
    }
}
