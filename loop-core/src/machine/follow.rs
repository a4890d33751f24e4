//! Keeps the loop in step with a leader's.
//!
//! A loop that is near its leader's place *slews*: its clock runs a little fast or slow until the
//! gap has closed. Every tick is still played once, so no note is skipped or doubled.

use super::{
    Machine,
    chase::Chase,
    command::{Change, When},
    sink::{MachineEvent, Sink, SinkWriter},
    timeline::{Place, Requests, SharedChange, Timeline},
    transport::{PlayState, TransportState},
};
use crate::{
    SectionId,
    time::{Moment, Ticks},
};

/// A loop that is further than this from its leader's place jumps there instead of slewing.
const NEAR_SECONDS: f64 = 0.5;

/// The time in which a small gap is closed.
const SLEW_SECONDS: f64 = 0.25;

/// The greatest share by which a slew changes the speed.
const FASTEST_SLEW: f64 = 0.1;

/// A take's audio is cut into a new clip after a slew that changed the speed by more than this
/// share, so that the rest of it stays on the beat.
const NOTICEABLE_SLEW: f64 = 0.01;

impl Machine {
    /// Moves the loop towards the place that its leader had at `moment`, and takes over the
    /// leader's queue.
    ///
    /// If the leader has only just started or jumped, the loop starts from the same place and
    /// catches up, so the first notes are heard. Nothing happens during a free take, or if the
    /// player has made other [`Requests`] than those that the caller has `seen`.
    pub fn follow(
        &mut self,
        timeline: &Timeline,
        moment: Moment,
        seen: Option<Requests>,
        sink: &mut dyn Sink,
    ) {
        if self.transport.is_free() || seen.is_some_and(|it| it != self.transport.requests) {
            return;
        }
        self.with_sink(sink, |machine, out| {
            let seconds =
                (machine.moment().frames() - moment.frames()) / f64::from(machine.transport.rate());
            let tempo = timeline.place.map_or(machine.transport.tempo(), |it| it.tempo);
            let elapsed = tempo.ticks_in(seconds);
            if let Some(place) = &timeline.place {
                machine.follow_place(place, elapsed, timeline.queue.is_none(), out);
            }
            if let Some(queue) = &timeline.queue {
                let gap = machine.transport.slew_left();
                machine.follow_queue(queue, machine.transport.cursor + gap - elapsed);
            }
        });
        self.next_due_tick = None;
        self.repeat_clip_list();
    }

    /// Makes a change for the machine's own player, and counts it if it moves the loop.
    pub(super) fn count_move(&mut self, change: impl FnOnce(&mut Self)) {
        let before = self.transport.course();
        change(self);
        self.transport.requests.moves += u64::from(self.transport.course() != before);
    }

    /// Returns the clock to the song's tempo.
    pub(super) fn end_slew(&mut self, moment: Moment) {
        if self.transport.slew_end.take().is_some() {
            self.set_speed(1.0, moment);
        }
    }

    fn follow_place(
        &mut self,
        place: &Place,
        elapsed: Ticks,
        is_by_bar: bool,
        out: &mut SinkWriter,
    ) {
        let section = self.song_copy.song().section_by_shared_id(place.section);
        // The edit that made the leader's section may still be on its way.
        let Some(section) = section.filter(|it| it.cycle.length() == place.length).map(|it| it.id)
        else {
            return;
        };
        let (now, near) = (self.moment(), place.tempo.ticks_in(NEAR_SECONDS));
        let is_playing = place.state == TransportState::Playing;
        let target = place.position + if is_playing { elapsed } else { Ticks::ZERO };
        let period = if is_by_bar { self.transport.span.cycle.meter.bar() } else { place.length };
        let own_section = is_by_bar.then(|| self.transport.section());
        let gap =
            self.gap_to((own_section.unwrap_or(section), target), period, elapsed + near, near);
        // An outside clock may move by whole bars while it is halted.
        let gap =
            gap.filter(|_| !is_by_bar || self.transport.is_looping() || self.is_near(place, near));
        match (place.state, gap) {
            (TransportState::Stopped, _) => {
                if self.transport.state() != TransportState::Stopped {
                    self.release_replayed(out);
                    self.stop(now, now, out);
                }
                self.switch(section, now, out);
                self.transport.arranged = place.arranged.map(Into::into);
            }
            // A loop that pauses late also resumes late, so it stays where it is.
            (TransportState::Paused, Some(_)) => self.pause(now, now, out),
            (TransportState::Paused, _) => {
                self.pause(now, now, out);
                self.enter(section, place, place.position, out);
            }
            (TransportState::Playing, Some(gap)) => {
                self.play(now, Ticks::ZERO, out);
                let is_in_same_cycle = target - self.transport.position() == gap;
                if !is_by_bar && is_in_same_cycle && self.transport.section() == section {
                    self.copy_counters(place);
                }
                self.slew(gap);
            }
            (TransportState::Playing, None) => {
                let entry = match place.position - place.unbroken {
                    _ if place.unbroken + elapsed > near => target,
                    entry if place.song_time > Ticks::ZERO => entry.max(Ticks::ZERO),
                    entry => entry,
                };
                self.enter(section, place, entry, out);
                // The arrangement must not choose the section as the loop starts.
                let arranged = self.transport.arranged.take();
                self.play(now, Ticks::ZERO, out);
                self.transport.arranged = arranged;
                self.slew(target - entry);
            }
        }
    }

    /// Returns whether a halted loop is near a place in the song as a whole.
    fn is_near(&self, place: &Place, near: Ticks) -> bool {
        (place.song_time + place.position - self.transport.played_in_all()).0.abs() <= near.0
    }

    /// Returns how far the loop is behind a position that repeats every `period`, if it is `near`.
    ///
    /// The loop may have made a queued jump since the leader's place was noted. So each course that
    /// it has had in the last `memory` counts, as if it had gone on.
    fn gap_to(
        &self,
        (section, target): (SectionId, Ticks),
        period: Ticks,
        memory: Ticks,
        near: Ticks,
    ) -> Option<Ticks> {
        let transport = &self.transport;
        let now = transport.tick_at(self.moment());
        let is_recent =
            |since: Moment| transport.is_looping() && now - transport.tick_at(since) <= memory;
        let mut is_wanted = true;
        let spans = transport
            .spans_newest_first()
            .take_while(|span| std::mem::replace(&mut is_wanted, is_recent(span.since)));
        let gaps = spans.filter(|span| span.section == section).filter_map(|span| {
            let position = match span.state {
                PlayState::Looping { first_downbeat } => now - first_downbeat,
                PlayState::Paused { position } if !transport.is_looping() => position,
                _ => return None,
            };
            Some((target - position).offset_within(period))
        });
        gaps.filter(|gap| gap.0.abs() <= near.0).min_by_key(|gap| gap.0.abs())
    }

    /// Jumps to a position in a section.
    fn enter(&mut self, section: SectionId, place: &Place, position: Ticks, out: &mut SinkWriter) {
        let (now, is_same) = (self.moment(), section == self.transport.section());
        let Some(cycle) = self.song_copy.section(section).map(|it| it.cycle) else { return };
        self.flush_waiting_notes(out);
        self.transport.change(now, |span| (span.section, span.cycle) = (section, cycle));
        self.copy_counters(place);
        self.jump(position.min(position.wrapped(place.length)), now, out);
        if !is_same {
            out.event(MachineEvent::Section(section));
        } else if self.transport.is_looping() {
            out.event(MachineEvent::Seek);
        }
    }

    fn copy_counters(&mut self, place: &Place) {
        if self.transport.section_time != place.section_time {
            self.request_chase(Chase::Edit);
        }
        let transport = &mut self.transport;
        (transport.section_time, transport.song_time) = (place.section_time, place.song_time);
        (transport.cycles_played, transport.cycles_left) =
            (place.cycles_played.into(), place.cycles_left);
        transport.arranged = place.arranged.map(Into::into);
    }

    /// Replaces the shared changes in the queue by a leader's, which were noted at the tick `then`.
    fn follow_queue(&mut self, queue: &[(When, SharedChange)], then: Ticks) {
        let (transport, song) = (&mut self.transport, self.song_copy.song());
        let earlier = transport.queue.clone();
        transport.queue.retain(|(_, change)| SharedChange::of(*change, song).is_none());
        transport.has_own_queue = false;
        for &(when, change) in queue {
            let is_to_come =
                transport.is_looping() && transport.next(when, then) >= transport.cursor;
            let Some(change) = change.to_change(song).filter(|_| is_to_come) else { continue };
            // A setting that this player queued stays theirs, so that they can undo it.
            let change = match change {
                Change::RemoteSet(it) if earlier.contains(&(when, Change::Set(it))) => {
                    Change::Set(it)
                }
                change => change,
            };
            transport.queue.retain(|(_, queued)| !change.overrides(*queued));
            let _ = transport.queue.try_push((when, change));
        }
    }

    /// Changes the clock's speed for as long as it takes to gain `gap`, which may be negative.
    fn slew(&mut self, gap: Ticks) {
        let usual = self.transport.tempo().ticks_in(SLEW_SECONDS);
        let length = usual.max(Ticks(gap.0.abs()).scaled(FASTEST_SLEW.recip()));
        self.set_speed(1.0 + gap.fraction_of(length), self.moment());
        self.transport.slew_end = Some(self.transport.cursor + length + gap);
        self.transport.has_slewed = true;
    }

    fn set_speed(&mut self, speed: f64, moment: Moment) {
        let was_noticeable = (self.transport.span.clock.speed() - 1.0).abs() > NOTICEABLE_SLEW;
        self.transport.change(moment, |span| span.clock = span.clock.with_speed(moment, speed));
        if was_noticeable {
            self.recorder.renew_stint(self.transport.tick_at(moment), &self.transport);
        }
    }
}
