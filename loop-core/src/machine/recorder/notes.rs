//! Decides which take each live note goes to.

use super::{Recorder, pending::PendingNote, take::Take};
use crate::{
    id::TakeId,
    limits,
    machine::{command::LiveNote, sink::SinkWriter, transport::Transport},
    param::Unsaved,
    song::{InstrumentSet, Note, NoteKind},
    time::{Moment, Ticks},
};

/// A live note that the recorder tracks. Its times are those that the player heard.
#[derive(Clone, Copy, Debug)]
pub(super) struct TrackedNote {
    pub live: LiveNote,
    pub start: Ticks,
    /// The tick at which the key was released. The pedal may hold the note for longer.
    pub key_up: Option<Ticks>,
    pub end: Option<Ticks>,
    /// The run of the loop during which the note was played, or `None` if the loop was halted.
    pub run: Option<LoopRun>,
    pub status: NoteStatus,
    /// Whether the player has moved an expression of this note alone.
    pub has_curves: bool,
}

/// A period in which the loop played without a halt or a jump.
#[derive(Clone, Copy, Debug)]
pub(in crate::machine) struct LoopRun {
    pub began: Ticks,
    pub downbeat: Ticks,
}

impl LoopRun {
    /// Returns the present run of the loop.
    pub fn of(transport: &Transport) -> Self {
        Self { began: transport.unbroken_since, downbeat: transport.downbeat }
    }

    /// Returns the present run of the loop, if the loop was playing at `heard`.
    pub fn at(heard: Moment, transport: &Transport) -> Option<Self> {
        transport.was_playing_at(heard).then(|| Self::of(transport))
    }
}

/// Whether a live note has been recorded, and in which take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum NoteStatus {
    /// The note is in no take, and a take or a capture may still record it.
    Unrecorded,
    /// The note is in no take, and a capture must ignore it.
    Skipped,
    /// The note is in a take, but is still held, so its length is not final.
    Growing {
        take: TakeId,
        /// The note's position in that take, before quantising.
        at: Ticks,
        /// The tick at which the note reaches its greatest length, which is one cycle.
        latest_end: Ticks,
        /// The last tick at which a release that was heard before `latest_end` can still arrive.
        deadline: Ticks,
    },
    /// The note is in this take, with its final length.
    Recorded(TakeId),
}

impl TrackedNote {
    pub fn deadline(&self) -> Option<Ticks> {
        if let NoteStatus::Growing { deadline, .. } = self.status { Some(deadline) } else { None }
    }

    pub fn mark_skipped(&mut self) {
        if self.status == NoteStatus::Unrecorded {
            self.status = NoteStatus::Skipped;
        }
    }

    pub fn withdraw_from(&mut self, cancelled: TakeId) {
        if matches!(
            self.status,
            NoteStatus::Growing { take, .. } | NoteStatus::Recorded(take) if take == cancelled
        ) {
            self.status = NoteStatus::Unrecorded;
        }
    }
}

impl Take {
    /// Returns whether a note is inside this take, but so near the end that it could be meant as
    /// the next take's downbeat.
    pub(super) fn may_defer(&self, played: &TrackedNote) -> bool {
        played.run.is_some() && self.covers(played.start) && self.is_near_end(played.start)
    }

    /// Returns the status of a note whose key went down at `start` and is still down. The take
    /// stores the note at `at`.
    pub(super) fn growing_status(&self, start: Ticks, at: Ticks) -> NoteStatus {
        let latest_end = if self.covers(start) { start } else { self.window.start } + self.length;
        NoteStatus::Growing {
            take: self.info.id,
            at,
            latest_end,
            deadline: latest_end + self.max_lag,
        }
    }
}

impl Recorder {
    pub fn start_note(
        &mut self,
        live: LiveNote,
        start: Ticks,
        run: Option<LoopRun>,
        out: &mut SinkWriter,
    ) {
        let end = (!live.sustained).then_some(start);
        let mut played = TrackedNote {
            live,
            start,
            key_up: end,
            end,
            run,
            status: NoteStatus::Unrecorded,
            has_curves: false,
        };
        // A note played while the loop is halted can only go to a take that begins after the note.
        let halted = run.is_none();
        let wanted = |&index: &usize| {
            let take = &self.takes[index];
            (!halted || start < take.window.start) && self.accepts(index, &played)
        };
        if let Some(index) = (0..self.takes.len()).find(wanted) {
            let is_first = self.takes[index].is_empty();
            played.status = self.add(index, &played, out);
            if is_first {
                // Notes were deferred because they would have been the take's first. The take is no
                // longer empty, so they belong to it.
                self.add_earlier_notes_if(index, out, |recorder, played| {
                    recorder.takes[index].may_defer(played) && recorder.accepts(index, played)
                });
            }
        }
        if live.sustained { self.push_held(played, out) } else { self.push_recent(played) }
    }

    pub(super) fn has_unrecorded_note_from(&self, tick: Ticks) -> bool {
        self.unrecorded().any(|played| played.start >= tick)
    }

    /// Returns the instruments of the notes that may still be reported to the editor.
    pub fn unreported_instruments(&self) -> InstrumentSet {
        let pending = self.pending.iter().filter(|pending| pending.report.is_none());
        let held = self.held.iter().map(|played| played.live.instrument);
        let segments = self.pending_segments.iter().filter(|pending| pending.report.is_none());
        let curved = segments.filter_map(|pending| pending.segment.instrument());
        pending.map(|pending| pending.note.instrument).chain(held).chain(curved).collect()
    }

    /// Returns the notes of the take in progress. A key that is still down is given its length at
    /// the tick `now`.
    pub fn notes_so_far(&self, now: Ticks) -> impl Iterator<Item = Note> {
        let take = self.in_progress().map(|index| &self.takes[index]);
        self.pending.iter().filter_map(move |pending| {
            let (take, mut note) = (take.filter(|it| it.info.id == pending.take)?, pending.note);
            if !pending.complete {
                let held = (now - take.window.start + take.phase - note.at).wrapped(take.length);
                note.kind = NoteKind::Sustained(held);
            }
            Some(note)
        })
    }

    /// Rescales the times after `now` for a tempo change, in which each old tick becomes `scale`
    /// new ticks.
    ///
    /// An early player's notes must stay the same number of seconds ahead. Otherwise a slower tempo
    /// would delay them, and they could fall into a later take.
    pub fn rescale_ahead(&mut self, now: Ticks, scale: f64) {
        let rescaled = |tick: Ticks| match tick - now {
            ahead @ Ticks(1..) => now + ahead.scaled(scale),
            _ => tick,
        };
        // A growing note is skipped, because it already has its position in a take.
        for played in self.tracked_notes_mut().filter(|played| played.deadline().is_none()) {
            played.start = rescaled(played.start);
            (played.key_up, played.end) = (played.key_up.map(rescaled), played.end.map(rescaled));
        }
    }

    /// Adds to a take the unrecorded notes that belong in it, but arrived before it was created.
    pub(super) fn add_earlier_notes(&mut self, take: usize, out: &mut SinkWriter) {
        self.add_earlier_notes_if(take, out, |recorder, played| recorder.accepts(take, played));
    }

    pub(super) fn add_earlier_notes_if(
        &mut self,
        take: usize,
        out: &mut SinkWriter,
        wanted: impl Fn(&Self, &TrackedNote) -> bool,
    ) {
        for index in 0..self.recent.len() + self.held.len() {
            let played = *self.tracked_note_mut(index);
            if played.status == NoteStatus::Unrecorded && wanted(self, &played) {
                self.tracked_note_mut(index).status = self.add(take, &played, out);
            }
        }
    }

    pub(super) fn unrecorded(&self) -> impl Iterator<Item = &TrackedNote> {
        self.recent
            .iter()
            .chain(&self.held)
            .filter(|played| played.status == NoteStatus::Unrecorded)
    }

    pub(super) fn tracked_notes_mut(&mut self) -> impl Iterator<Item = &mut TrackedNote> {
        self.recent.iter_mut().chain(&mut self.held)
    }

    fn tracked_note_mut(&mut self, index: usize) -> &mut TrackedNote {
        match index.checked_sub(self.recent.len()) {
            Some(index) => &mut self.held[index],
            None => &mut self.recent[index],
        }
    }

    /// Returns whether a note belongs in the take at `index`.
    fn accepts(&self, index: usize, played: &TrackedNote) -> bool {
        let take = &self.takes[index];
        if !take.covers(played.start) {
            let was_released = played.key_up.is_some_and(|key_up| key_up <= take.window.start);
            return played.start < take.window.start && !was_released;
        }
        if !take.is_near_end(played.start) {
            return true;
        }
        // A note near the end is the next downbeat, struck a little early, in two cases: it would
        // be the take's first note, or it repeats the take's own early downbeat.
        let (instrument, key) = (played.live.instrument, take.stored_key(played.live));
        let would_be_first_note = take.is_empty() && self.arm.is_some();
        !would_be_first_note && !take.early_downbeats.contains(&(instrument, key))
    }

    fn add(&mut self, index: usize, played: &TrackedNote, out: &mut SinkWriter) -> NoteStatus {
        if self.pending.is_full() {
            self.dropped_notes += 1;
            return NoteStatus::Skipped;
        }
        let take = &mut self.takes[index];
        let LiveNote { id, instrument, switch, velocity, sustained, .. } = played.live;
        let key = take.stored_key(played.live);
        let offset = take.offset_of(played.start);
        let at = (take.phase + offset).wrapped(take.length);
        let kind = if sustained { NoteKind::Sustained(take.length) } else { NoteKind::Impact };
        let note = Note {
            switch,
            curves: Unsaved(take.link_of(id)),
            lane: Unsaved(take.lane()),
            played: Unsaved(take.began + offset),
            ..Note::new(at, instrument, key, velocity, kind)
        };
        // If the first note is on time or early, the seam moves back so that early notes come after
        // it. If the first note is late, no early note can follow.
        if take.played.is_empty() && offset <= Ticks::ZERO {
            take.lead = Ticks::ZERO - take.early_margin.min(take.phase);
        }
        let struck_in_take = take.covers(played.start);
        let opens_before = if take.opened_by_player { take.early_margin } else { Ticks::ZERO };
        if struck_in_take && played.start < take.window.start + opens_before {
            // If the list is full, the note is still recorded. Only a repeat of it at the take's
            // end goes undetected.
            let _ = take.early_downbeats.try_push((instrument, key));
        }
        self.pending.insert(PendingNote {
            position: take.replay_position(at),
            note,
            take: take.info.id,
            id,
            struck_in_take,
            complete: false,
            report: None,
        });
        take.notes += 1;
        take.has_pending = true;

        let growing = TrackedNote { status: take.growing_status(played.start, at), ..*played };
        self.add_earlier_pieces(index, &growing, out);
        self.commit_if_overdue(index, out);
        played.end.map_or(growing.status, |end| self.complete(&growing, end, out))
    }

    pub(super) fn push_recent(&mut self, played: TrackedNote) {
        if self.recent.len() == limits::RECENT_NOTES {
            self.recent.pop_front();
        }
        self.recent.push_back(played);
    }
}
