//! Which take each live note goes to, and how long it is.

use super::{Recorder, Take, TakeId, loose::LooseNote};
use crate::{LiveNote, Note, NoteId, NoteKind, Report, Ticks, limits, machine::Out, unit::Unsaved};

/// A live note, in the time the player heard.
#[derive(Clone, Copy, Debug)]
pub(super) struct Played {
    pub live: LiveNote,
    pub start: Ticks,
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
    /// The fate of a key that went down at `start` and has not come up.
    pub(super) fn growing_from(&self, start: Ticks) -> Fate {
        let cap = if self.is_in_time(start) { start } else { self.window.start } + self.length;
        Fate::Growing { take: self.info.id, cap, deadline: cap + self.lag }
    }
}

impl Recorder {
    pub fn start_note(&mut self, live: LiveNote, start: Ticks, run: Option<Run>, out: &mut Out) {
        let end = (!live.sustained).then_some(start);
        let mut played = Played { live, start, end, run, fate: Fate::Unrecorded };
        // With the loop halted, only a take that begins straight after can have it.
        let halted = run.is_none();
        let wanted = |&index: &usize| {
            let take = &self.takes[index];
            (!halted || start <= take.window.start) && self.wants(index, &played)
        };
        if let Some(index) = (0..self.takes.len()).find(wanted) {
            played.fate = self.add(index, &played, out);
        }
        if !live.sustained {
            self.remember(played);
        } else if self.held.len() < limits::SOUNDING_NOTES {
            self.held.push_back(played);
        }
    }

    pub fn end_note(&mut self, id: NoteId, end: Ticks, out: &mut Out) {
        let Some(index) = self.held.iter().position(|played| played.live.id == id) else { return };
        self.settle(index, end, out);
        if let Some(played) = self.held.remove(index) {
            self.remember(Played { end: Some(end), ..played });
        }
    }

    /// Ends the recorded length of every held key, for a pause or a stop.
    pub fn cut_held_notes(&mut self, end: Ticks, out: &mut Out) {
        (0..self.held.len()).for_each(|index| self.settle(index, end, out));
    }

    /// Settles the keys that have been down for longer than their cycle.
    pub fn cap_held_notes(&mut self, now: Ticks, out: &mut Out) {
        for index in 0..self.held.len() {
            if self.held[index].deadline().is_some_and(|deadline| deadline <= now) {
                self.settle(index, now, out);
            }
        }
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
            (played.start, played.end) = (rescaled(played.start), played.end.map(rescaled));
        }
    }

    /// Lets a new row of takes have the keys that have outlasted their notes in an earlier one.
    pub(super) fn offer_held_notes_again(&mut self, start: Ticks, out: &mut Out) {
        for index in 0..self.held.len() {
            if !matches!(self.held[index].fate, Fate::Growing { cap, .. } if cap > start) {
                self.settle(index, start, out);
                self.held[index].fate = Fate::Unrecorded;
            }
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
            let was_let_go = played.end.is_some_and(|end| end <= take.window.start);
            return played.start < take.window.start && !was_let_go;
        }
        if !take.is_near_end(played.start) {
            return true;
        }
        // Either way, this is the next downbeat struck a little early.
        let LiveNote { instrument, key, .. } = played.live;
        let player_is_coming_in = take.is_empty() && self.arm.is_some();
        !player_is_coming_in && !take.early_downbeats.contains(&(instrument, key))
    }

    fn add(&mut self, index: usize, played: &Played, out: &mut Out) -> Fate {
        if self.loose.is_full() {
            self.overflow += 1;
            return Fate::PassedOver;
        }
        let take = &mut self.takes[index];
        let LiveNote { id, instrument, key, velocity, sustained } = played.live;
        let offset = take.offset_of(played.start);
        let at = (take.phase + offset).wrapped(take.length);
        let kind = if sustained { NoteKind::Sustained(take.length) } else { NoteKind::Impact };
        let note =
            Note { at, instrument, key, velocity, kind, played: Unsaved(take.began + offset) };
        let struck_in_time = take.is_in_time(played.start);
        let opens_before = if take.opened_by_player { take.early } else { Ticks::ZERO };
        if struck_in_time && played.start < take.window.start + opens_before {
            // More than two handfuls at once are recorded all the same.
            let _ = take.early_downbeats.try_push((instrument, key));
        }
        self.loose.insert(LooseNote {
            place: take.place(at),
            note,
            take: take.info.id,
            id,
            struck_in_time,
            complete: false,
            report: None,
        });
        take.notes += 1;
        take.has_loose_notes = true;

        let growing = take.growing_from(played.start);
        let take_id = take.info.id;
        if take.ended.is_some() && take.end_report.is_none() {
            self.keep(index, None, out);
        }
        match played.end {
            Some(end) => self.complete(take_id, played, end, out),
            None => growing,
        }
    }

    fn settle(&mut self, index: usize, end: Ticks, out: &mut Out) {
        let played = self.held[index];
        if let Fate::Growing { take, .. } = played.fate {
            self.held[index].fate = self.complete(take, &played, end, out);
        }
    }

    /// Gives a recorded note its final length and reports it.
    fn complete(&mut self, id: TakeId, played: &Played, end: Ticks, out: &mut Out) -> Fate {
        let take = self.takes.iter_mut().find(|take| take.info.id == id);
        let (Some(take), Some(entry)) = (take, self.loose.find_mut(id, played.live.id)) else {
            return Fate::PassedOver;
        };
        if played.live.sustained {
            // An early downbeat keeps its own length. A key held from before counts from the start.
            let from = if entry.struck_in_time { played.start } else { take.window.start };
            if end <= from && !entry.struck_in_time {
                take.notes -= 1;
                self.loose.retain(|note| (note.take, note.id) != (id, played.live.id));
                return Fate::Unrecorded;
            }
            entry.note.kind = NoteKind::Sustained((end - from).clamp(Ticks(1), take.length));
        }
        entry.complete = true;
        // A free take's notes wait until their times are known in beats.
        if !take.free {
            entry.report = Some(out.report(Report::Note(take.info, entry.note)));
        }
        Fate::Recorded(id)
    }

    fn remember(&mut self, played: Played) {
        if self.recent.len() == limits::RECENT_NOTES {
            self.recent.pop_front();
        }
        self.recent.push_back(played);
    }
}
