//! Free takes, which have no fixed length. The length that is played sets the cycle and the tempo.

use super::{
    Machine,
    recorder::FreeFit,
    sink::{MachineEvent, SinkWriter},
    song_copy::LocalEdit,
    transport::PlayState,
};
use crate::time::{Bars, Bpm, Cycle, Moment, Ticks};

impl Machine {
    pub(super) fn begin_free_take(&mut self, heard: Moment, out: &mut SinkWriter) {
        self.flush_gestures(out);
        let begins = self.no_later_than_now(heard);
        let transport = &mut self.transport;
        let start = transport.tick_at(heard);
        if !transport.is_playing() {
            out.event(MachineEvent::Play);
        }
        transport.start_epoch();
        (transport.downbeat, transport.unbroken_since) = (start, start);
        transport.arranged = None;
        transport.change(begins, |span| span.state = PlayState::Free);
        self.recorder.begin_take(start, &self.transport, &self.song_copy, out);
    }

    pub(super) fn pause_free_take(&mut self, heard: Moment, out: &mut SinkWriter) {
        self.flush_gestures(out);
        let transport = &mut self.transport;
        if transport.span.state == PlayState::Free {
            let heard = heard.max(transport.span.since);
            let tick = transport.tick_at(heard);
            // The take must resume after its last note, even if an early player's note was recorded
            // ahead of the pause.
            let elapsed = (tick - transport.downbeat).max(self.recorder.free_take_extent());
            transport.change(heard, |span| span.state = PlayState::FreePaused { elapsed });
            self.recorder.pause_stint(tick);
            self.recorder.cut_held_notes(tick, out);
            out.event(MachineEvent::Pause);
        }
    }

    pub(super) fn resume_free_take(&mut self, heard: Moment, out: &mut SinkWriter) {
        if self.skip_pause(heard, out) {
            out.event(MachineEvent::Play);
        }
    }

    /// Ends the free take, if there is one, before another change is made.
    pub(super) fn finish_free_take(&mut self, heard: Moment, out: &mut SinkWriter) {
        if self.transport.is_free() {
            self.close_free_take(heard, out);
            let now = self.transport.span.clock.first_tick_of(self.transport.now);
            self.transport.cursor = self.transport.cursor.max(now);
            let length = self.transport.span.cycle.length();
            if self.transport.position() >= length {
                self.transport.set_position(heard, self.transport.position().wrapped(length));
            }
        }
    }

    /// Ends the free take as one cycle, and starts looping at `heard`. If the take was paused, the
    /// loop stays paused, at the start of the cycle.
    pub(super) fn close_free_take(&mut self, heard: Moment, out: &mut SinkWriter) {
        let was_paused = self.skip_pause(heard, out);
        // The take cannot end before it began, or before the last tempo change, since its ticks are
        // counted at the current tempo.
        let heard = heard.max(self.transport.span.since);
        let end = self.transport.tick_at(heard);
        let fit = self.fit_free_take(end, end - self.transport.downbeat, !was_paused);
        let is_kept = self.commit_free_take(fit, out);

        let transport = &mut self.transport;
        if !is_kept {
            transport.change(heard, |span| span.state = PlayState::Stopped);
            return out.event(MachineEvent::Stop);
        }
        transport.change(heard, |span| span.cycle = fit.cycle);
        transport.loop_from(heard, Ticks::ZERO);
        transport.unbroken_since = end - fit.cycle.length();
        if was_paused {
            transport
                .change(heard, |span| span.state = PlayState::Paused { position: Ticks::ZERO });
        }
        self.sync_with_song(heard, out);
    }

    /// Ends the free take when the player stops. No next pass follows for a note to fall into, so
    /// the cycle is made long enough to hold every note.
    pub(super) fn cut_free_take(&mut self, heard: Moment, out: &mut SinkWriter) {
        self.skip_pause(heard, out);
        let end = self.transport.tick_at(heard.max(self.transport.span.since));
        self.recorder.cut_held_notes(end, out);
        let played = (end - self.transport.downbeat).max(self.recorder.free_take_extent());
        self.commit_free_take(self.fit_free_take(end, played, false), out);
    }

    /// Rescales the recorder's times for a tempo change at `now`. Each old tick becomes `scale` new
    /// ticks.
    pub(super) fn rescale_takes(&mut self, now: Ticks, scale: f64) {
        self.recorder.rescale_ahead(now, scale);
        if self.transport.is_free() {
            // A free take has no beats yet, so its notes keep their times in seconds.
            self.recorder.rescale_free_take(now, scale);
            let transport = &mut self.transport;
            transport.downbeat = now - (now - transport.downbeat).scaled(scale);
            if let PlayState::FreePaused { elapsed } = &mut transport.span.state {
                *elapsed = elapsed.scaled(scale);
            }
        }
    }

    /// Resumes a paused free take from `heard`, leaving the pause out of the take. Returns whether
    /// the take was paused.
    fn skip_pause(&mut self, heard: Moment, out: &mut SinkWriter) -> bool {
        self.flush_gestures(out);
        let transport = &mut self.transport;
        let PlayState::FreePaused { elapsed } = transport.span.state else { return false };
        let heard = heard.max(transport.span.since);
        let pause = transport.tick_at(heard) - elapsed - transport.downbeat;
        transport.downbeat += pause;
        transport.change(heard, |span| span.state = PlayState::Free);
        self.recorder.resume(pause, transport, out);
        true
    }

    /// Finds the tempo nearest to the current one at which `played` lasts 1, 2, 4, 8… bars.
    fn fit_free_take(&self, end: Ticks, played: Ticks, keeps_looping: bool) -> FreeFit {
        let (played, meter) = (played.max(Ticks(1)), self.transport.span.cycle.meter);
        let cycle =
            Cycle { meter, bars: Bars::nearest_power_of_two(played.fraction_of(meter.bar())) };
        let old_tempo = self.transport.tempo().get();
        let tempo = Bpm::clamped(old_tempo * cycle.length().fraction_of(played));
        FreeFit { end, cycle, tempo, scale: tempo.get() / old_tempo, keeps_looping }
    }

    /// Commits the free take, and returns whether it had notes. An empty take is dropped, and the
    /// recorder stays armed.
    fn commit_free_take(&mut self, fit: FreeFit, out: &mut SinkWriter) -> bool {
        let Some((take, report)) = self.recorder.end_free_take(fit, &self.transport, out) else {
            return false;
        };
        self.song_copy.apply_local_edit(
            report,
            LocalEdit::FreeTake(take.id, take.section, fit.tempo, fit.cycle.bars),
        );
        true
    }
}
