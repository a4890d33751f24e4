//! Play, pause, stop, seek and section changes, made at once or on a beat, a bar or a cycle.

use super::{
    Machine,
    chase::Chase,
    command::{Change, When},
    sink::{MachineEvent, Report, SinkWriter},
    song_copy::LocalEdit,
    transport::PlayState,
};
use crate::{
    SectionId,
    param::{Param, ParamChange},
    time::{Moment, Ticks},
};

impl Machine {
    /// Queues a change in place of any that it overrides. The change is made at once if the loop is
    /// not playing or the queue is full.
    pub(super) fn request(
        &mut self,
        when: When,
        change: Change,
        heard: Moment,
        out: &mut SinkWriter,
    ) {
        let transport = &mut self.transport;
        transport.queue.retain(|(_, queued)| !change.overrides(*queued));
        let waits = when != When::Now && transport.is_looping();
        if !(waits && transport.queue.try_push((when, change)).is_ok()) {
            // A queued jump needs no flush, because a take that is due on the same boundary begins
            // after the jump.
            if matches!(change, Change::Seek(_)) || change.is_switch() {
                self.flush_waiting_notes(out);
            }
            self.apply(change, self.moment(), heard, out);
        }
    }

    /// Carries out a command that may move the loop or change its queue, and counts it if it does.
    pub(super) fn count_request(&mut self, command: impl FnOnce(&mut Self)) {
        let before = self.transport.queue.clone();
        self.count_move(command);
        if self.transport.queue != before {
            self.transport.requests.queuings += 1;
            self.transport.has_own_queue = true;
        }
    }

    /// Handles the beat at the cursor, if there is one: wraps the cycle at its end, and applies the
    /// changes that were queued for that beat.
    pub(super) fn cross_boundary(&mut self, moment: Moment, out: &mut SinkWriter) {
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

    fn apply_queued(&mut self, boundary: When, moment: Moment, out: &mut SinkWriter) {
        while let Some(index) = self.transport.queue.iter().position(|(when, _)| *when <= boundary)
        {
            let (_, change) = self.transport.queue.remove(index);
            let mut apply = |machine: &mut Self| machine.apply(change, moment, moment, out);
            // The leader may not have heard of the change in time, so it must be told of the jump.
            if self.transport.has_own_queue { self.count_move(apply) } else { apply(self) }
        }
    }

    /// Begins the next cycle, and then stops or follows the arrangement if either is due.
    fn wrap(&mut self, moment: Moment, out: &mut SinkWriter) {
        let transport = &mut self.transport;
        transport.downbeat = transport.cursor;
        transport.cycles_played += 1;
        transport.section_time += transport.span.cycle.length();
        transport.song_time += transport.span.cycle.length();
        transport.cycles_left = transport.cycles_left.map(|left| left.saturating_sub(1));
        let overruled = transport.queue.iter().any(|(_, change)| change.is_switch());
        let arranged = !overruled && !self.song_copy.song().arrangement().steps.is_empty();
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

    fn apply(&mut self, change: Change, moment: Moment, heard: Moment, out: &mut SinkWriter) {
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
            Change::Set(change) => self.set(change, Report::ParamChanged(change), moment, out),
            Change::RemoteSet(change) => {
                self.set(change, Report::RemoteParamChanged(change), moment, out)
            }
        }
    }

    fn set(&mut self, change: ParamChange, report: Report, moment: Moment, out: &mut SinkWriter) {
        let report = out.report(report);
        self.edit_and_signal_mixes(out, |machine| {
            machine.song_copy.apply_local_edit(report, LocalEdit::Set(change))
        });
        self.sync_with_song(moment, out);
        if matches!(change.param(), Param::Mute | Param::Solo) {
            self.request_chase(Chase::Edit);
        }
    }

    /// Starts or resumes the loop. From a stop, the first downbeat comes after `count_in`.
    pub(super) fn play(&mut self, moment: Moment, count_in: Ticks, out: &mut SinkWriter) {
        let position = match self.transport.span.state {
            PlayState::Looping { .. } | PlayState::Free | PlayState::FreePaused { .. } => return,
            PlayState::Paused { position } => position,
            PlayState::Stopped => {
                self.enter_arrangement(moment, out);
                Ticks::ZERO - count_in
            }
        };
        self.flush_gestures(out);
        self.request_chase(Chase::Entry);
        let transport = &mut self.transport;
        let (downbeat, paused) = (transport.downbeat, transport.span.state != PlayState::Stopped);
        transport.loop_from(moment, position);
        let pause = if paused { transport.downbeat - downbeat } else { Ticks::ZERO };
        transport.paused_for += pause;
        self.recorder.resume(pause, transport, out);
        out.event(MachineEvent::Play);
    }

    pub(super) fn pause(&mut self, moment: Moment, heard: Moment, out: &mut SinkWriter) {
        if self.transport.is_looping() {
            self.flush_waiting_notes(out);
            self.end_slew(moment);
            let position = self.transport.position();
            self.transport.pause_offset = self.transport.tick_at(moment) - self.transport.cursor;
            self.transport.change(moment, |span| span.state = PlayState::Paused { position });
            self.release_replayed(out);
            self.recorder.pause_stint(self.transport.tick_at(moment));
            self.recorder.cut_held_notes(self.transport.tick_at(heard), out);
            self.hurry_releases_on_beats();
            out.event(MachineEvent::Pause);
        }
    }

    /// Stops the loop, and lets replayed notes play to their ends. Queued switches and settings are
    /// applied at once, and other queued changes are dropped.
    pub(super) fn stop(&mut self, moment: Moment, heard: Moment, out: &mut SinkWriter) {
        let was_free = self.transport.is_free();
        if was_free {
            self.cut_free_take(heard, out);
        }
        self.flush_waiting_notes(out);
        self.recorder.stop(self.transport.tick_at(heard), &self.transport, out);
        self.schedule.cancel_those_on_beats();
        self.hurry_releases_on_beats();
        self.end_slew(moment);
        let transport = &mut self.transport;
        transport.has_slewed = false;
        if transport.span.state != PlayState::Stopped {
            transport.change(moment, |span| span.state = PlayState::Stopped);
            out.event(MachineEvent::Stop);
        }
        transport.start_epoch();
        transport.cycles_played = 0;
        (transport.section_time, transport.song_time, transport.entry) = Default::default();
        transport.cycles_left = None;
        transport.arranged = transport.arranged.map(|_| 0);
        transport.queue.retain(|(_, change)| {
            change.is_switch()
                || matches!(change, Change::Set(_) | Change::RemoteSet(_) | Change::Metronome(_))
        });
        if was_free {
            self.sync_with_song(moment, out);
        }
        self.apply_queued(When::NextCycle, moment, out);
    }

    fn arranged_section(&self) -> Option<SectionId> {
        let song = self.song_copy.song();
        let name = song.arrangement().section_after(self.transport.arranged?)?;
        song.sections.iter().find(|section| section.name == *name).map(|section| section.id)
    }

    fn enter_arrangement(&mut self, moment: Moment, out: &mut SinkWriter) {
        if let Some(section) = self.arranged_section() {
            self.switch(section, moment, out);
        }
    }

    /// Switches to a section's first bar. The position within the bar is kept, so that the beat
    /// stays regular.
    pub(super) fn switch(&mut self, id: SectionId, moment: Moment, out: &mut SinkWriter) {
        self.finish_free_take(moment, out);
        let Some(cycle) = self.song_copy.section(id).map(|section| section.cycle) else { return };
        let position = self.transport.position();
        let entry = position.min(position.wrapped(cycle.meter.bar()));
        let changed = id != self.transport.section();
        if changed || entry != position {
            self.transport.change(moment, |span| (span.section, span.cycle) = (id, cycle));
            if changed {
                self.transport.section_time = Ticks::ZERO;
            }
            self.jump(entry, moment, out);
        }
        if changed {
            out.event(MachineEvent::Section(id));
        }
    }

    pub(super) fn jump(&mut self, position: Ticks, moment: Moment, out: &mut SinkWriter) {
        self.release_replayed(out);
        self.transport.start_epoch();
        self.transport.entry = self.transport.section_time + position.max(Ticks::ZERO);
        self.request_chase(Chase::Entry);
        self.reposition(position, moment, out);
    }

    fn reposition(&mut self, position: Ticks, moment: Moment, out: &mut SinkWriter) {
        let transport = &mut self.transport;
        match transport.span.state {
            PlayState::Looping { .. } => transport.set_position(moment, position),
            PlayState::Stopped if position == Ticks::ZERO => {}
            _ => transport.change(moment, |span| span.state = PlayState::Paused { position }),
        }
        self.recorder.interrupt(&self.transport, out);
    }

    /// Updates the transport and the recorder after the song has been edited.
    pub(super) fn sync_with_song(&mut self, moment: Moment, out: &mut SinkWriter) {
        self.transport.queue.retain(|(_, change)| match change {
            Change::Switch(section) => self.song_copy.section(*section).is_some(),
            _ => true,
        });
        self.recorder.follow_transposition(&self.song_copy);
        let tempo = self.song_copy.song().tempo;
        if tempo != self.transport.tempo() {
            let scale = tempo.get() / self.transport.tempo().get();
            self.flush_gestures(out);
            self.recorder.add_deferred_notes(&self.transport, out);
            self.rescale_takes(self.transport.tick_at(moment), scale);
            self.recorder.follow_tempo(tempo);
            self.transport.change(moment, |span| span.clock = span.clock.with_tempo(moment, tempo));
            // A free take has no beats yet, so its stint has been rescaled instead.
            if !self.transport.is_free() {
                self.recorder.renew_stint(self.transport.tick_at(moment), &self.transport);
            }
            out.event(MachineEvent::Tempo(tempo));
        }
        if self.recorder.has_overdub_changed_length(&self.song_copy) {
            self.flush_waiting_notes(out);
            self.recorder.interrupt(&self.transport, out);
        }
        let cycle = self.song_copy.section(self.transport.section()).map(|section| section.cycle);
        if cycle != Some(self.transport.span.cycle) {
            self.flush_waiting_notes(out);
        }
        match cycle {
            None => {
                if self.transport.is_free() {
                    self.withdraw_take(moment, out);
                }
                self.switch(self.song_copy.song().sections[0].id, moment, out);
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
