//! The length of notes that a key or the pedal holds.

use super::{
    Recorder,
    notes::{Fate, Played},
};
use crate::{
    InstrumentId, NoteId,
    id::TakeId,
    limits,
    machine::sink::{Out, Report},
    song::{Key, NoteKind},
    time::Ticks,
};

impl Recorder {
    /// A key comes up. Its note ends, unless the pedal of its instrument is down.
    pub fn let_go(
        &mut self,
        id: NoteId,
        heard: Ticks,
        is_pedalled: impl Fn(InstrumentId) -> bool,
        out: &mut Out,
    ) {
        let is_down = |played: &Played| played.live.id == id && played.let_go.is_none();
        let Some(index) = self.held.iter().position(is_down) else { return };
        self.held[index].let_go = Some(heard);
        if !is_pedalled(self.held[index].live.instrument) {
            self.end_note(index, heard, out);
        } else if self.came_up_before_its_take(&self.held[index], heard) {
            self.settle(index, heard, out);
        }
    }

    /// Ends the chosen notes among those that only a pedal holds, in one pass.
    pub fn lift_pedal(
        &mut self,
        heard: Ticks,
        is_lifted: impl Fn(InstrumentId, Key) -> bool,
        out: &mut Out,
    ) {
        let mut any_ended = false;
        for index in 0..self.held.len() {
            let Played { live, let_go, .. } = &self.held[index];
            if let_go.is_some() && is_lifted(live.instrument, live.key) {
                self.settle(index, heard, out);
                self.held[index].end = Some(heard);
                self.remember(self.held[index]);
                any_ended = true;
            }
        }
        if any_ended {
            self.held.retain(|played| played.end.is_none());
        }
    }

    /// Ends the recorded length of every held key, for a pause or a stop.
    pub fn cut_held_notes(&mut self, end: Ticks, out: &mut Out) {
        self.settle_if(end, out, |_| true);
    }

    pub(super) fn cut_held_notes_of(&mut self, id: TakeId, end: Ticks, out: &mut Out) {
        self.settle_if(end, out, |it| matches!(it.fate, Fate::Growing { take, .. } if take == id));
    }

    /// Settles the keys that have been down for longer than their cycle.
    pub fn cap_held_notes(&mut self, now: Ticks, out: &mut Out) {
        self.settle_if(now, out, |played| played.deadline().is_some_and(|it| it <= now));
    }

    /// If a key is still down but its recorded note has ended, the new takes may record it again.
    pub(super) fn offer_held_notes_again(&mut self, start: Ticks, out: &mut Out) {
        for index in 0..self.held.len() {
            let Played { fate, let_go, .. } = self.held[index];
            if let_go.is_none() && !matches!(fate, Fate::Growing { cap, .. } if cap > start) {
                self.settle(index, start, out);
                self.held[index].fate = Fate::Unrecorded;
            }
        }
    }

    /// Keeps a note until it ends. If there is no room, the oldest ends now, a pedalled one first.
    pub(super) fn hold(&mut self, played: Played, out: &mut Out) {
        if self.held.len() == limits::SOUNDING_NOTES {
            let oldest = self.held.iter().position(|other| other.let_go.is_some());
            self.end_note(oldest.unwrap_or(0), played.start, out);
        }
        self.held.push_back(played);
    }

    /// Gives a growing note its final length and reports it. Returns its new fate.
    pub(super) fn complete(&mut self, played: &Played, end: Ticks, out: &mut Out) -> Fate {
        let Fate::Growing { take: id, at, .. } = played.fate else { return played.fate };
        let take = self.takes.iter_mut().rfind(|take| take.info.id == id);
        let Some(take) = take else { return Fate::PassedOver };
        let Some(entry) = self.pending.find_mut(take, at, played.live.id) else {
            return Fate::PassedOver;
        };
        if played.live.sustained {
            // An early downbeat keeps its own length. A key held from before counts from the start.
            let from = if entry.struck_in_time { played.start } else { take.window.start };
            if end <= from && !entry.struck_in_time {
                take.notes -= 1;
                self.pending.retain(|note| (note.take, note.id) != (id, played.live.id));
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

    /// Latency can bring a release after the take has begun, though it was heard before.
    fn came_up_before_its_take(&self, played: &Played, heard: Ticks) -> bool {
        let Fate::Growing { take: id, .. } = played.fate else { return false };
        let take = self.takes.iter().rfind(|take| take.info.id == id);
        take.is_some_and(|take| heard <= take.window.start && !take.is_in_time(played.start))
    }

    fn end_note(&mut self, index: usize, end: Ticks, out: &mut Out) {
        self.settle(index, end, out);
        if let Some(played) = self.held.remove(index) {
            self.remember(Played { let_go: played.let_go.or(Some(end)), end: Some(end), ..played });
        }
    }

    fn settle_if(&mut self, end: Ticks, out: &mut Out, chosen: impl Fn(&Played) -> bool) {
        for index in 0..self.held.len() {
            if chosen(&self.held[index]) {
                self.settle(index, end, out);
            }
        }
    }

    fn settle(&mut self, index: usize, end: Ticks, out: &mut Out) {
        let played = self.held[index];
        self.held[index].fate = self.complete(&played, end, out);
    }
}
