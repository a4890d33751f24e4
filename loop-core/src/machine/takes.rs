//! The commands that begin or end a take and may also move the transport.

use super::{Machine, chase::Chase, command::TakePlan, sink::SinkWriter, transport::PlayState};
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
        out: &mut SinkWriter,
    ) {
        self.finish_free_take(heard, out);
        self.flush_waiting_notes(out);
        if plan.free {
            self.stop(self.moment(), heard, out);
        } else if !plan.on_first_note {
            self.play(self.moment(), plan.count_in_length(self.transport.span.cycle), out);
        }
        self.armed_at = heard;
        self.recorder.begin_series(&self.song_copy);
        self.recorder.arm(plan, first, &self.transport, self.transport.tick_at(heard), out);
        if plan.free && !plan.on_first_note {
            self.begin_free_take(heard, out);
        } else if self.transport.is_looping() {
            self.recorder.begin_overdue_take(&self.transport, &self.song_copy, out);
        }
    }

    /// Begins the take at the player's first note. A halted loop starts at that note too. The start
    /// is in the past by the output's latency, or in the future if the note has a predicted
    /// timestamp.
    pub(super) fn begin_on_first_note(&mut self, heard: Moment, out: &mut SinkWriter) {
        if self.recorder.is_armed_for_free_take() {
            return self.begin_free_take(heard, out);
        }
        let start = self.transport.tick_at(heard);
        let begins = self.no_later_than_now(heard);
        self.count_move(|it| it.play(begins, start - it.transport.tick_at(begins), out));
        self.recorder.begin_take(start, &self.transport, &self.song_copy, out);
    }

    /// Adds to a take the notes that were played for a take that has not begun yet. Call this
    /// before any change that may move or cancel that take, or the notes would be lost.
    pub(super) fn flush_waiting_notes(&mut self, out: &mut SinkWriter) {
        self.flush_gestures(out);
        self.recorder.begin_take_with_early_notes(&self.transport, &self.song_copy, out);
        self.recorder.add_deferred_notes(&self.transport, out);
    }

    pub(super) fn end_due_take(&mut self, moment: Moment, out: &mut SinkWriter) {
        self.recorder.finalise_overlong_notes(self.transport.cursor, out);
        if self.transport.is_playing() && self.recorder.is_take_over(self.transport.cursor) {
            if self.transport.is_free() {
                self.count_move(|machine| machine.close_free_take(moment, out));
            } else {
                self.recorder.end_take(self.transport.cursor, out);
            }
        }
    }

    pub(super) fn finish_take(&mut self, heard: Moment, out: &mut SinkWriter) {
        if self.transport.is_free() {
            self.close_free_take(heard, out);
            self.catch_up(out);
        } else {
            self.flush_waiting_notes(out);
            self.recorder.finish(&self.transport, out);
        }
    }

    pub(super) fn cancel_take(&mut self, out: &mut SinkWriter) {
        self.recorder.cancel(out);
        if self.transport.is_free() {
            self.stop(self.moment(), self.moment(), out);
        }
    }

    /// Ends the take in progress and its held notes, and disarms the recorder. The game gets a
    /// `TakeCancelled` event, but the editor gets the take, so that redo can restore it.
    pub(super) fn withdraw_take(&mut self, heard: Moment, out: &mut SinkWriter) {
        self.flush_waiting_notes(out);
        self.recorder.announce_withdrawal(out);
        if self.transport.is_free() {
            self.stop(self.moment(), heard, out);
        } else {
            self.recorder.withdraw(self.transport.tick_at(heard), &self.transport, out);
        }
    }

    pub(super) fn capture(&mut self, id: RecordingId, out: &mut SinkWriter) {
        if self.transport.is_free() {
            return;
        }
        self.flush_waiting_notes(out);
        self.recorder.begin_series(&self.song_copy);
        let downbeat = self.recorder.capture(id, &self.transport, out);
        self.request_chase(Chase::Edit);
        if let (Some(downbeat), PlayState::Stopped) = (downbeat, self.transport.span.state) {
            // Start the loop in time with the captured notes, so that the player's beat continues.
            let (length, moment) = (self.transport.span.cycle.length(), self.moment());
            self.transport.arranged = None;
            self.play(moment, Ticks::ZERO, out);
            self.transport.set_position(moment, (self.transport.cursor - downbeat).wrapped(length));
        }
    }
}
