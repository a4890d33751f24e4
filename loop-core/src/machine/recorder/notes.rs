//! Which take each live note goes to.

use super::{Recorder, pending::PendingNote, take::Take};
use crate::{
    id::TakeId,
    limits,
    machine::{command::LiveNote, sink::Out},
    param::Unsaved,
    song::{InstrumentSet, Note, NoteKind},
    time::Ticks,
};

/// A live note, in the time the player heard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Played {
    pub live: LiveNote,
    pub start: Ticks,
    /// When its key came up. The pedal may hold the note for longer.
    pub let_go: Option<Ticks>,
    pub end: Option<Ticks>,
    /// How the loop ran, if it did.
    pub run: Option<Run>,
    pub fate: Fate,
}

/// A stretch of looping with no halt or jump in it.
#[derive(Clone, Copy, Debug)]
pub(in crate::machine) struct Run {
    pub began: Ticks,
    pub downbeat: Ticks,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fate {
    Unrecorded,
    PassedOver,
    /// In a take, with its length still growing.
    Growing {
        take: TakeId,
        /// Its place in that take, before quantising.
        at: Ticks,
        /// When it is one cycle long.
        cap: Ticks,
        /// A release may be heard before the cap and still arrive until this.
        deadline: Ticks,
    },
    Recorded(TakeId),
}

impl Played {
    pub fn deadline(&self) -> Option<Ticks> {
        if let Fate::Growing { deadline, .. } = self.fate { Some(deadline) } else { None }
    }

    pub fn pass_over(&mut self) {
        if self.fate == Fate::Unrecorded {
            self.fate = Fate::PassedOver;
        }
    }

    pub fn withdraw_from(&mut self, cancelled: TakeId) {
        if matches!(self.fate, Fate::Growing { take, .. } | Fate::Recorded(take) if take == cancelled)
        {
            self.fate = Fate::Unrecorded;
        }
    }
}

impl Take {
    /// Whether a note is in this take, but could be meant as the next one's downbeat.
    pub(super) fn may_put_off(&self, played: &Played) -> bool {
        played.run.is_some() && self.is_in_time(played.start) && self.is_near_end(played.start)
    }

    /// The fate of a key that went down at `start`, is stored at `at` and has not come up.
    pub(super) fn growing_from(&self, start: Ticks, at: Ticks) -> Fate {
        let cap = if self.is_in_time(start) { start } else { self.window.start } + self.length;
        Fate::Growing { take: self.info.id, at, cap, deadline: cap + self.lag }
    }
}

impl Recorder {
    pub fn start_note(&mut self, live: LiveNote, start: Ticks, run: Option<Run>, out: &mut Out) {
        let end = (!live.sustained).then_some(start);
        let mut played = Played { live, start, let_go: end, end, run, fate: Fate::Unrecorded };
        // With the loop halted, only a take that begins straight after can have it.
        let halted = run.is_none();
        let wanted = |&index: &usize| {
            let take = &self.takes[index];
            (!halted || start < take.window.start) && self.wants(index, &played)
        };
        if let Some(index) = (0..self.takes.len()).find(wanted) {
            let is_first = self.takes[index].is_empty();
            played.fate = self.add(index, &played, out);
            if is_first {
                // Notes that were put off while the take was empty are no longer the first.
                self.gather_if(index, out, |recorder, played| {
                    recorder.takes[index].may_put_off(played) && recorder.wants(index, played)
                });
            }
        }
        if live.sustained { self.hold(played, out) } else { self.remember(played) }
    }

    pub(super) fn has_unrecorded_note_from(&self, tick: Ticks) -> bool {
        self.unrecorded().any(|played| played.start >= tick)
    }

    /// The instruments of the notes that the editor has yet to be told of, or may be.
    pub fn unreported_instruments(&self) -> InstrumentSet {
        let pending = self.pending.iter().filter(|pending| pending.report.is_none());
        let held = self.held.iter().map(|played| played.live.instrument);
        pending.map(|pending| pending.note.instrument).chain(held).collect()
    }

    /// The tempo changes at `now`, and each old tick becomes `scale` new ones. What an early player
    /// has played ahead stays as far ahead in seconds, or a slower take would catch up with it.
    pub fn rescale_ahead(&mut self, now: Ticks, scale: f64) {
        let rescaled = |tick: Ticks| match tick - now {
            ahead @ Ticks(1..) => now + ahead.scaled(scale),
            _ => tick,
        };
        // A growing note already has its place in a take.
        for played in self.all_played().filter(|played| played.deadline().is_none()) {
            played.start = rescaled(played.start);
            (played.let_go, played.end) = (played.let_go.map(rescaled), played.end.map(rescaled));
        }
    }

    /// Offers a take the notes that were played before it was there.
    pub(super) fn gather(&mut self, take: usize, out: &mut Out) {
        self.gather_if(take, out, |recorder, played| recorder.wants(take, played));
    }

    pub(super) fn gather_if(
        &mut self,
        take: usize,
        out: &mut Out,
        wanted: impl Fn(&Self, &Played) -> bool,
    ) {
        for index in 0..self.recent.len() + self.held.len() {
            let played = *self.played_mut(index);
            if played.fate == Fate::Unrecorded && wanted(self, &played) {
                self.played_mut(index).fate = self.add(take, &played, out);
            }
        }
    }

    pub(super) fn unrecorded(&self) -> impl Iterator<Item = &Played> {
        self.recent.iter().chain(&self.held).filter(|played| played.fate == Fate::Unrecorded)
    }

    pub(super) fn all_played(&mut self) -> impl Iterator<Item = &mut Played> {
        self.recent.iter_mut().chain(&mut self.held)
    }

    fn played_mut(&mut self, index: usize) -> &mut Played {
        match index.checked_sub(self.recent.len()) {
            Some(index) => &mut self.held[index],
            None => &mut self.recent[index],
        }
    }

    fn wants(&self, index: usize, played: &Played) -> bool {
        let take = &self.takes[index];
        if !take.is_in_time(played.start) {
            let was_let_go = played.let_go.is_some_and(|let_go| let_go <= take.window.start);
            return played.start < take.window.start && !was_let_go;
        }
        if !take.is_near_end(played.start) {
            return true;
        }
        // Either way, this is the next downbeat struck a little early.
        let (instrument, key) = (played.live.instrument, take.stored_key(played.live));
        let player_is_coming_in = take.is_empty() && self.arm.is_some();
        !player_is_coming_in && !take.early_downbeats.contains(&(instrument, key))
    }

    fn add(&mut self, index: usize, played: &Played, out: &mut Out) -> Fate {
        if self.pending.is_full() {
            self.overflow += 1;
            return Fate::PassedOver;
        }
        let take = &mut self.takes[index];
        let LiveNote { id, instrument, velocity, sustained, .. } = played.live;
        let key = take.stored_key(played.live);
        let offset = take.offset_of(played.start);
        let at = (take.phase + offset).wrapped(take.length);
        let kind = if sustained { NoteKind::Sustained(take.length) } else { NoteKind::Impact };
        let note = Note {
            played: Unsaved(take.began + offset),
            ..Note::new(at, instrument, key, velocity, kind)
        };
        let struck_in_time = take.is_in_time(played.start);
        let opens_before = if take.opened_by_player { take.early } else { Ticks::ZERO };
        if struck_in_time && played.start < take.window.start + opens_before {
            // More than two handfuls at once are recorded all the same.
            let _ = take.early_downbeats.try_push((instrument, key));
        }
        self.pending.insert(PendingNote {
            place: take.place(at),
            note,
            take: take.info.id,
            id,
            struck_in_time,
            complete: false,
            report: None,
        });
        take.notes += 1;
        take.has_pending_notes = true;

        let growing = Played { fate: take.growing_from(played.start, at), ..*played };
        if take.ended.is_some() && take.end_report.is_none() {
            self.keep(index, None, out);
        }
        played.end.map_or(growing.fate, |end| self.complete(&growing, end, out))
    }

    pub(super) fn remember(&mut self, played: Played) {
        if self.recent.len() == limits::RECENT_NOTES {
            self.recent.pop_front();
        }
        self.recent.push_back(played);
    }
}
