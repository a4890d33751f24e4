//! The ways into and out of a take that also move the transport.

use super::{Machine, MachineEvent, Motion, Out, TakePlan, score::Amendment};
use crate::{Bars, Bpm, Cycle, Moment, RecordingId, Ticks, Tweak};

impl Machine {
    pub(super) fn record(
        &mut self,
        plan: TakePlan,
        first: RecordingId,
        heard: Moment,
        out: &mut Out,
    ) {
        self.finish_free_take(heard, out);
        if plan.free {
            self.stop(self.moment(), heard, out);
        } else if !plan.on_first_note {
            self.play(self.moment(), plan.count_in_length(self.transport.span.cycle), out);
        }
        self.recorder.arm(plan, first, &self.transport, self.transport.tick_at(heard));
        if plan.free && !plan.on_first_note {
            self.begin_free_take(heard, out);
        } else if self.transport.is_looping() {
            self.recorder.begin_overdue_take(&self.transport, &self.score, out);
        }
    }

    /// Begins the take at the note. A halted loop starts there too, which is in the past by the
    /// output's latency.
    pub(super) fn begin_on_first_note(&mut self, heard: Moment, out: &mut Out) {
        if self.recorder.is_armed_for_free_take() {
            return self.begin_free_take(heard, out);
        }
        let start = self.transport.tick_at(heard);
        self.play(heard, Ticks::ZERO, out);
        self.recorder.begin_take(start, &self.transport, &self.score, out);
    }

    fn begin_free_take(&mut self, heard: Moment, out: &mut Out) {
        let transport = &mut self.transport;
        let start = transport.tick_at(heard);
        if !transport.is_playing() {
            out.event(MachineEvent::Play);
        }
        transport.break_off();
        (transport.downbeat, transport.unbroken_since) = (start, start);
        transport.arranged = None;
        transport.change(heard, |span| span.motion = Motion::Free);
        self.recorder.begin_take(start, &self.transport, &self.score, out);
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
            self.recorder.finish(&self.transport, out);
        }
    }

    /// Ends a free take, if one runs, on the way to some other change.
    pub(super) fn finish_free_take(&mut self, heard: Moment, out: &mut Out) {
        if self.transport.is_free() {
            self.close_free_take(heard, out);
            let now = self.transport.span.clock.first_tick_of(self.transport.now);
            self.transport.cursor = self.transport.cursor.max(now);
            let length = self.transport.span.cycle.length();
            if self.transport.position() >= length {
                self.transport.place(heard, self.transport.position().wrapped(length));
            }
        }
    }

    /// Makes the free take one cycle long, and loops from the moment it was heard to end.
    fn close_free_take(&mut self, heard: Moment, out: &mut Out) {
        let transport = &mut self.transport;
        // It cannot end before it began, or before the tempo that it is measured in was set.
        let heard = heard.max(transport.span.since);
        let end = transport.tick_at(heard);
        let Cycle { meter, .. } = transport.span.cycle;
        let played = (end - transport.downbeat).max(Ticks(1));
        // Of the tempos that fit, this is the nearest to the one that was set.
        let bars = Bars::nearest_power_of_two(played.share_of(meter.bar()));
        let cycle = Cycle { meter, bars };
        let old_tempo = transport.tempo();
        let tempo = Bpm::clamped(old_tempo.get() * cycle.length().share_of(played));

        let scale = tempo.get() / old_tempo.get();
        let Some(report) = self.recorder.end_free_take(end, scale, cycle, tempo, out) else {
            transport.change(heard, |span| span.motion = Motion::Stopped);
            return out.event(MachineEvent::Stop);
        };
        self.score.amend(report, Amendment::Tweak(Tweak::Tempo(tempo)));
        self.score.amend(report, Amendment::Bars(transport.section(), bars));
        transport.change(heard, |span| span.cycle = cycle);
        transport.loop_from(heard, Ticks::ZERO);
        transport.unbroken_since = end - cycle.length();
        self.follow_score(heard, out);
    }

    pub(super) fn cancel_take(&mut self, out: &mut Out) {
        self.recorder.cancel(out);
        if self.transport.is_free() {
            self.stop(self.moment(), self.moment(), out);
        }
    }

    pub(super) fn capture(&mut self, id: RecordingId, out: &mut Out) {
        if self.transport.is_free() {
            return;
        }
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
