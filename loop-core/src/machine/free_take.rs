//! A free take, whose length sets the cycle and the tempo.

use super::{
    Machine,
    recorder::FreeFit,
    score::Amendment,
    sink::{MachineEvent, Out},
    transport::Motion,
};
use crate::time::{Bars, Bpm, Cycle, Moment, Ticks};

impl Machine {
    pub(super) fn begin_free_take(&mut self, heard: Moment, out: &mut Out) {
        let begins = self.no_later_than_now(heard);
        let transport = &mut self.transport;
        let start = transport.tick_at(heard);
        if !transport.is_playing() {
            out.event(MachineEvent::Play);
        }
        transport.break_off();
        (transport.downbeat, transport.unbroken_since) = (start, start);
        transport.arranged = None;
        transport.change(begins, |span| span.motion = Motion::Free);
        self.recorder.begin_take(start, &self.transport, &self.score, out);
    }

    pub(super) fn pause_free_take(&mut self, heard: Moment, out: &mut Out) {
        let transport = &mut self.transport;
        if transport.span.motion == Motion::Free {
            let heard = heard.max(transport.span.since);
            let tick = transport.tick_at(heard);
            // The take goes on after its last note, even if an early player has put that ahead.
            let elapsed = (tick - transport.downbeat).max(self.recorder.free_take_extent());
            transport.change(heard, |span| span.motion = Motion::FreePaused { elapsed });
            self.recorder.cut_held_notes(tick, out);
            out.event(MachineEvent::Pause);
        }
    }

    pub(super) fn resume_free_take(&mut self, heard: Moment, out: &mut Out) {
        if self.skip_pause(heard) {
            out.event(MachineEvent::Play);
        }
    }

    /// Ends a free take, if there is one, on the way to some other change.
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

    /// Makes the free take one cycle long, and loops from the moment it was heard to end. A take
    /// that was paused stays paused, at the start of the cycle.
    pub(super) fn close_free_take(&mut self, heard: Moment, out: &mut Out) {
        let was_paused = self.skip_pause(heard);
        // It cannot end before it began, or before the tempo that it is measured in was set.
        let heard = heard.max(self.transport.span.since);
        let end = self.transport.tick_at(heard);
        let fit = self.fit_free_take(end, end - self.transport.downbeat, !was_paused);
        let is_kept = self.keep_free_take(fit, out);

        let transport = &mut self.transport;
        if !is_kept {
            transport.change(heard, |span| span.motion = Motion::Stopped);
            return out.event(MachineEvent::Stop);
        }
        transport.change(heard, |span| span.cycle = fit.cycle);
        transport.loop_from(heard, Ticks::ZERO);
        transport.unbroken_since = end - fit.cycle.length();
        if was_paused {
            transport.change(heard, |span| span.motion = Motion::Paused { position: Ticks::ZERO });
        }
        self.follow_score(heard, out);
    }

    /// Ends the free take for a stop. No loop follows, so the cycle is made to hold every note.
    pub(super) fn cut_free_take(&mut self, heard: Moment, out: &mut Out) {
        self.skip_pause(heard);
        let end = self.transport.tick_at(heard.max(self.transport.span.since));
        self.recorder.cut_held_notes(end, out);
        let played = (end - self.transport.downbeat).max(self.recorder.free_take_extent());
        self.keep_free_take(self.fit_free_take(end, played, false), out);
    }

    /// The tempo changes at `now`, and each old tick becomes `scale` new ones.
    pub(super) fn rescale_takes(&mut self, now: Ticks, scale: f64) {
        self.recorder.rescale_ahead(now, scale);
        if self.transport.is_free() {
            // A free take has no beats yet, so its notes keep their times in seconds.
            self.recorder.rescale_free_take(now, scale);
            let transport = &mut self.transport;
            transport.downbeat = now - (now - transport.downbeat).scaled(scale);
            if let Motion::FreePaused { elapsed } = &mut transport.span.motion {
                *elapsed = elapsed.scaled(scale);
            }
        }
    }

    /// Lets a paused take run on from `heard`, and says whether it was paused.
    fn skip_pause(&mut self, heard: Moment) -> bool {
        let transport = &mut self.transport;
        let Motion::FreePaused { elapsed } = transport.span.motion else { return false };
        let heard = heard.max(transport.span.since);
        let pause = transport.tick_at(heard) - elapsed - transport.downbeat;
        transport.downbeat += pause;
        transport.change(heard, |span| span.motion = Motion::Free);
        self.recorder.resume(pause, transport);
        true
    }

    /// Of the tempos at which `played` is a power of two of bars, finds the nearest to the present.
    fn fit_free_take(&self, end: Ticks, played: Ticks, loops_on: bool) -> FreeFit {
        let (played, meter) = (played.max(Ticks(1)), self.transport.span.cycle.meter);
        let cycle = Cycle { meter, bars: Bars::nearest_power_of_two(played.share_of(meter.bar())) };
        let old_tempo = self.transport.tempo().get();
        let tempo = Bpm::clamped(old_tempo * cycle.length().share_of(played));
        FreeFit { end, cycle, tempo, scale: tempo.get() / old_tempo, loops_on }
    }

    /// Says whether the take had notes. An empty one is dropped, and the machine stays armed.
    fn keep_free_take(&mut self, fit: FreeFit, out: &mut Out) -> bool {
        let Some((take, report)) = self.recorder.end_free_take(fit, &self.transport, out) else {
            return false;
        };
        self.score
            .amend(report, Amendment::FreeTake(take.id, take.section, fit.tempo, fit.cycle.bars));
        true
    }
}
