//! Play, pause, stop, seek and section changes, now or on a boundary.

use super::{
    Machine,
    command::{Change, When},
    score::Amendment,
    sink::{MachineEvent, Out, Report},
    transport::Motion,
};
use crate::{
    SectionId,
    time::{Moment, Ticks},
};

impl Machine {
    pub(super) fn request(&mut self, when: When, change: Change, heard: Moment, out: &mut Out) {
        let transport = &mut self.transport;
        transport.queue.retain(|(_, queued)| !change.overrides(*queued));
        let waits = when != When::Now && transport.is_looping();
        if !(waits && transport.queue.try_push((when, change)).is_ok()) {
            // On a boundary it is different: the take that is due there begins after the jump.
            if matches!(change, Change::Seek(_)) || change.is_switch() {
                self.secure_played_notes(out);
            }
            self.apply(change, self.moment(), heard, out);
        }
    }

    /// Wraps the cycle and makes the changes that waited for the cursor's beat, if it is on one.
    pub(super) fn cross_boundary(&mut self, moment: Moment, out: &mut Out) {
        let cursor = self.transport.cursor;
        let mut boundaries = [When::NextCycle, When::NextBar, When::NextBeat].into_iter();
        let counting_in = self.transport.position() < Ticks::ZERO;
        let reached = |&when: &When| {
            self.transport.next(when, cursor) == cursor && !(counting_in && when == When::NextCycle)
        };
        let Some(boundary) = boundaries.find(reached) else { return };
        if self.transport.position() == self.transport.span.cycle.length() {
            self.wrap(moment, out);
        }
        self.apply_queued(boundary, moment, out);
    }

    fn apply_queued(&mut self, boundary: When, moment: Moment, out: &mut Out) {
        while let Some(index) = self.transport.queue.iter().position(|(when, _)| *when <= boundary)
        {
            let (_, change) = self.transport.queue.remove(index);
            self.apply(change, moment, moment, out);
        }
    }

    fn wrap(&mut self, moment: Moment, out: &mut Out) {
        let transport = &mut self.transport;
        transport.downbeat = transport.cursor;
        transport.cycles_played += 1;
        transport.cycles_left = transport.cycles_left.map(|left| left.saturating_sub(1));
        let overruled = transport.queue.iter().any(|(_, change)| change.is_switch());
        let arranged = !overruled && !self.score.song().arrangement().steps.is_empty();
        if transport.cycles_left == Some(0) {
            self.stop(moment, moment, out);
        } else if let (true, Some(played)) = (arranged, &mut transport.arranged) {
            *played += 1;
            match self.arranged_section() {
                Some(section) => self.switch(section, moment, out),
                None => self.stop(moment, moment, out),
            }
        }
    }

    fn apply(&mut self, change: Change, moment: Moment, heard: Moment, out: &mut Out) {
        match change {
            Change::Play if self.transport.is_free() => self.resume_free_take(heard, out),
            Change::Play => self.play(moment, Ticks::ZERO, out),
            Change::Pause if self.transport.is_free() => self.pause_free_take(heard, out),
            Change::Pause => self.pause(moment, heard, out),
            Change::Stop => {
                self.release_replayed(out);
                self.stop(moment, heard, out);
            }
            Change::StopAfter(cycles) => self.transport.cycles_left = Some(cycles),
            Change::Seek(t) => {
                self.finish_free_take(heard, out);
                let length = self.transport.span.cycle.length();
                self.jump(length.scaled(t.get()).wrapped(length), moment, out);
                out.event(MachineEvent::Seek);
            }
            Change::Switch(section) => {
                self.transport.arranged = None;
                self.switch(section, moment, out);
            }
            Change::Arrange => {
                self.transport.arranged = Some(0);
                self.enter_arrangement(moment, out);
            }
            Change::Metronome(on) => self.transport.metronome = on,
            Change::FinishTake => self.finish_take(heard, out),
            Change::Set(change) => {
                let report = out.report(Report::ParamChanged(change));
                self.remix(out, |machine| machine.score.amend(report, Amendment::Set(change)));
                self.follow_score(moment, out);
            }
        }
    }

    /// Starts or resumes. From a stop, `count_in` passes before the first downbeat.
    pub(super) fn play(&mut self, moment: Moment, count_in: Ticks, out: &mut Out) {
        let position = match self.transport.span.motion {
            Motion::Looping { .. } | Motion::Free | Motion::FreePaused { .. } => return,
            Motion::Paused { position } => position,
            Motion::Stopped => {
                self.enter_arrangement(moment, out);
                Ticks::ZERO - count_in
            }
        };
        let transport = &mut self.transport;
        let (downbeat, paused) = (transport.downbeat, transport.span.motion != Motion::Stopped);
        transport.loop_from(moment, position);
        let pause = if paused { transport.downbeat - downbeat } else { Ticks::ZERO };
        transport.paused_for += pause;
        self.recorder.resume(pause, transport);
        out.event(MachineEvent::Play);
    }

    fn pause(&mut self, moment: Moment, heard: Moment, out: &mut Out) {
        if self.transport.is_looping() {
            self.secure_played_notes(out);
            let position = self.transport.position();
            self.transport.pause_lead = self.transport.tick_at(moment) - self.transport.cursor;
            self.transport.change(moment, |span| span.motion = Motion::Paused { position });
            self.release_replayed(out);
            self.recorder.cut_held_notes(self.transport.tick_at(heard), out);
            out.event(MachineEvent::Pause);
        }
    }

    /// Stops, and leaves replayed notes to reach their ends. What was queued happens now.
    pub(super) fn stop(&mut self, moment: Moment, heard: Moment, out: &mut Out) {
        let was_free = self.transport.is_free();
        if was_free {
            self.cut_free_take(heard, out);
        }
        self.secure_played_notes(out);
        self.recorder.stop(self.transport.tick_at(heard), &self.transport, out);
        let transport = &mut self.transport;
        if transport.span.motion != Motion::Stopped {
            transport.change(moment, |span| span.motion = Motion::Stopped);
            out.event(MachineEvent::Stop);
        }
        transport.break_off();
        transport.cycles_played = 0;
        transport.cycles_left = None;
        transport.arranged = transport.arranged.map(|_| 0);
        transport.queue.retain(|(_, change)| {
            change.is_switch() || matches!(change, Change::Set(_) | Change::Metronome(_))
        });
        if was_free {
            self.follow_score(moment, out);
        }
        self.apply_queued(When::NextCycle, moment, out);
    }

    fn arranged_section(&self) -> Option<SectionId> {
        let song = self.score.song();
        let name = song.arrangement().section_after(self.transport.arranged?)?;
        song.sections.iter().find(|section| section.name == *name).map(|section| section.id)
    }

    fn enter_arrangement(&mut self, moment: Moment, out: &mut Out) {
        if let Some(section) = self.arranged_section() {
            self.switch(section, moment, out);
        }
    }

    /// Enters a section's first bar at the same place in the bar, so the pulse never stumbles.
    fn switch(&mut self, id: SectionId, moment: Moment, out: &mut Out) {
        self.finish_free_take(moment, out);
        let Some(cycle) = self.score.section(id).map(|section| section.cycle) else { return };
        let position = self.transport.position();
        let entry = position.min(position.wrapped(cycle.meter.bar()));
        let changed = id != self.transport.section();
        if changed || entry != position {
            self.transport.change(moment, |span| (span.section, span.cycle) = (id, cycle));
            self.jump(entry, moment, out);
        }
        if changed {
            out.event(MachineEvent::Section(id));
        }
    }

    fn jump(&mut self, position: Ticks, moment: Moment, out: &mut Out) {
        self.release_replayed(out);
        self.transport.break_off();
        self.reposition(position, moment, out);
    }

    fn reposition(&mut self, position: Ticks, moment: Moment, out: &mut Out) {
        let transport = &mut self.transport;
        match transport.span.motion {
            Motion::Looping { .. } => transport.place(moment, position),
            Motion::Stopped if position == Ticks::ZERO => {}
            _ => transport.change(moment, |span| span.motion = Motion::Paused { position }),
        }
        self.recorder.interrupt(&self.transport, out);
    }

    /// Brings the transport into line with a song that has been edited.
    pub(super) fn follow_score(&mut self, moment: Moment, out: &mut Out) {
        self.transport.queue.retain(|(_, change)| match change {
            Change::Switch(section) => self.score.section(*section).is_some(),
            _ => true,
        });
        self.recorder.follow_transposition(&self.score);
        let tempo = self.score.song().tempo;
        if tempo != self.transport.tempo() {
            let scale = tempo.get() / self.transport.tempo().get();
            self.recorder.keep_put_off_notes(&self.transport, out);
            self.rescale_takes(self.transport.tick_at(moment), scale);
            self.recorder.follow_tempo(tempo);
            self.transport.change(moment, |span| span.clock = span.clock.with_tempo(moment, tempo));
            out.event(MachineEvent::Tempo(tempo));
        }
        let cycle = self.score.section(self.transport.section()).map(|section| section.cycle);
        if cycle != Some(self.transport.span.cycle) {
            self.secure_played_notes(out);
        }
        match cycle {
            None => {
                if self.transport.is_free() {
                    self.withdraw_take(moment, out);
                }
                self.switch(self.score.song().sections[0].id, moment, out);
            }
            Some(cycle) if cycle != self.transport.span.cycle => {
                let position = self.transport.position();
                self.transport.change(moment, |span| span.cycle = cycle);
                if !self.transport.is_free() {
                    self.reposition(position.min(position.wrapped(cycle.length())), moment, out);
                }
            }
            Some(_) => {}
        }
    }
}
