//! Turns live notes and the audio input into takes.
//!
//! A take is a window of time. A live note goes to the take in whose window the player *heard* it,
//! even if that take has ended by the time the note arrives. The recorder replays a take's notes
//! itself until a snapshot from the editor holds them, so the loop keeps playing however long the
//! editor stalls.
//!
//! One record command arms a *series* of takes. A take that ends with notes or sound is *committed*, which
//! means that its end is reported to the editor.

mod arm;
mod capture;
mod clips;
mod curves;
mod ending;
mod free;
mod held;
mod notes;
mod pending;
mod phrase;
mod take;

use std::{collections::VecDeque, ops::Range};

use self::{
    arm::ArmState,
    clips::{OpenInput, PendingClip},
    curves::{PendingSegment, RECENT_PIECES, TrackedPiece},
    notes::{NoteStatus, TrackedNote},
    pending::PendingNotes,
    phrase::Phrase,
    take::{Take, early_margin},
};
pub(super) use self::{free::FreeFit, notes::LoopRun, pending::Home};
use super::{
    command::{TakePlan, When},
    sink::{MachineEvent, SinkWriter},
    song_copy::SongCopy,
    transport::{RecordState, Transport},
};
use crate::{
    RecordingId,
    id::TakeId,
    limits,
    song::{CurveLink, Note, Semitones, Timing},
    time::{Bpm, Cycle, Ticks},
};

/// The most takes that the recorder tracks. These are the take in progress, and ended takes that
/// may still get a note or that no snapshot holds yet.
const TRACKED_TAKES: usize = 512;

#[derive(Clone, Debug, Default)]
pub(super) struct Recorder {
    arm: Option<ArmState>,
    /// The tracked takes, oldest first. At most one is in progress.
    takes: Vec<Take>,
    next_take: TakeId,
    pending: PendingNotes,
    /// Live notes that still sound, oldest first.
    held: VecDeque<TrackedNote>,
    /// Live notes that have ended, oldest first.
    recent: VecDeque<TrackedNote>,
    pending_segments: Vec<PendingSegment>,
    /// The last pieces of the player's gestures, oldest first.
    recent_pieces: VecDeque<TrackedPiece>,
    /// The last piece of each gesture that moves a whole instrument.
    last_pieces: Vec<TrackedPiece>,
    input: Option<OpenInput>,
    pending_clips: Vec<PendingClip>,
    phrase: Option<Phrase>,
    /// The last phrase of the newest take with sound. A capture gets it if that take is cancelled.
    take_phrase: Option<(TakeId, Phrase)>,
    /// The number of notes and segments that were not recorded because too many were pending.
    dropped_notes: u64,
}

impl Recorder {
    pub fn preallocated() -> Self {
        Self {
            takes: Vec::with_capacity(TRACKED_TAKES),
            pending: PendingNotes::preallocated(),
            held: VecDeque::with_capacity(limits::SOUNDING_NOTES),
            recent: VecDeque::with_capacity(limits::RECENT_NOTES),
            pending_segments: Vec::with_capacity(limits::TAKE_SEGMENTS),
            pending_clips: Vec::with_capacity(limits::TAKE_CLIPS),
            recent_pieces: VecDeque::with_capacity(RECENT_PIECES),
            last_pieces: Vec::with_capacity(limits::MOVED_EXPRESSIONS),
            ..Self::default()
        }
    }

    pub fn state(&self) -> RecordState {
        match (self.in_progress(), &self.arm) {
            (Some(index), _) => RecordState::Recording(self.takes[index].info.recording),
            (None, Some(_)) => RecordState::Armed,
            (None, None) => RecordState::Idle,
        }
    }

    /// Returns whether a note that arrives now could go into a take, even one that has just ended.
    pub fn may_accept_notes(&self) -> bool {
        self.arm.is_some() || !self.takes.is_empty()
    }

    /// Returns whether a stored note is that of a key which is still down, and still lengthens it.
    pub fn is_growing(&self, note: &Note, now: Ticks) -> bool {
        self.held.iter().any(|it| match it.status {
            NoteStatus::Growing { take, latest_end, .. } => {
                now < latest_end && note.curves.0 == CurveLink::new(it.live.id.0, take.to_bits())
            }
            _ => false,
        })
    }

    /// Returns whether the recording that is being overdubbed has been given another length.
    pub fn has_overdub_changed_length(&self, song_copy: &SongCopy) -> bool {
        let take = self.in_progress().map(|index| &self.takes[index]).filter(|it| it.is_overdub);
        take.is_some_and(|Take { info, .. }| {
            let recording =
                song_copy.section(info.section).and_then(|it| it.recording(info.recording));
            recording.is_some_and(|it| it.own_length() != info.timing.own_length)
        })
    }

    pub fn dropped_notes(&self) -> u64 {
        self.dropped_notes
    }

    /// Returns the ticks of the count-in, during which the metronome clicks even if it is off.
    pub fn count_in(&self, cycle: Cycle) -> Range<Ticks> {
        self.arm.and_then(|arm| arm.count_in(cycle)).unwrap_or_default()
    }

    /// Returns the ticks of the take in progress, if there is one.
    pub fn window(&self) -> Range<Ticks> {
        self.in_progress().map(|index| self.takes[index].window.clone()).unwrap_or_default()
    }

    pub fn is_take_empty(&self) -> bool {
        self.in_progress().is_none_or(|index| self.takes[index].is_empty())
    }

    pub fn waits_for_first_note(&self) -> bool {
        self.in_progress().is_none() && self.arm.is_some_and(|arm| arm.waits_for_first_note())
    }

    pub fn is_armed_for_free_take(&self) -> bool {
        self.arm.is_some_and(|arm| arm.plan.free)
    }

    /// Returns the next tick at which a take begins or ends, or a held note reaches its deadline.
    pub fn next_tick(&self, playing: bool) -> Option<Ticks> {
        let edge = match self.in_progress() {
            Some(index) => Some(self.takes[index].window.end),
            None => self.arm.and_then(|arm| arm.start),
        };
        self.held.iter().filter_map(TrackedNote::deadline).chain(edge.filter(|_| playing)).min()
    }

    pub fn begin_series(&mut self, song_copy: &SongCopy) {
        let last = self.next_take.series;
        let series = song_copy.numbering().map_or(last + 1, |it| it.series_after(last));
        self.next_take = TakeId { series, number: 0 };
    }

    /// Arms the recorder for a new series of takes. If the take in progress has notes, it runs to
    /// its end first.
    pub fn arm(
        &mut self,
        plan: TakePlan,
        first: RecordingId,
        transport: &Transport,
        heard: Ticks,
        out: &mut SinkWriter,
    ) {
        if self.in_progress().is_some_and(|index| self.takes[index].is_empty()) {
            self.end_take(transport.cursor, out);
        }
        self.takes.retain(|take| !take.is_empty() || take.end_report.is_some());
        let busy_until = self.in_progress().map(|index| self.takes[index].window.end);
        // A boundary on the current frame has not passed yet, so the take can start on it, just as
        // a queued change would.
        let on_boundary = plan.when != When::Now || plan.count_in > 0;
        let from = if on_boundary { heard.min(transport.cursor) } else { heard };
        let mut arm = ArmState::new(plan, first);
        arm.schedule(transport, busy_until.unwrap_or(from.max(transport.unbroken_since)));
        self.arm = Some(arm);
    }

    pub fn begin_due_take(
        &mut self,
        transport: &Transport,
        song_copy: &SongCopy,
        out: &mut SinkWriter,
    ) {
        self.begin_take_before(transport.cursor + Ticks(1), transport, song_copy, out);
    }

    /// Begins a take late. The machine has passed the take's start, but the player had not heard
    /// that point yet when they asked to record.
    pub fn begin_overdue_take(
        &mut self,
        transport: &Transport,
        song_copy: &SongCopy,
        out: &mut SinkWriter,
    ) {
        self.begin_take_before(transport.cursor, transport, song_copy, out);
    }

    /// Begins the next take ahead of the machine, if the player has already played a note in it.
    /// Otherwise a halt or a jump on the take's first frame would lose that note.
    pub fn begin_take_with_early_notes(
        &mut self,
        transport: &Transport,
        song_copy: &SongCopy,
        out: &mut SinkWriter,
    ) {
        let Some(arm) = self.arm.filter(|_| transport.is_looping()) else { return };
        let start = self
            .in_progress()
            .map(|it| self.takes[it].window.end.max(transport.cursor))
            .or(arm.start);
        let Some(start) = start.filter(|&start| self.has_unrecorded_note_from(start)) else {
            return;
        };
        self.end_take(start, out);
        self.begin_take_before(start + Ticks(1), transport, song_copy, out);
    }

    fn begin_take_before(
        &mut self,
        tick: Ticks,
        transport: &Transport,
        song_copy: &SongCopy,
        out: &mut SinkWriter,
    ) {
        let start = self.arm.and_then(|arm| arm.start).filter(|&start| start < tick);
        if let (Some(start), None) = (start, self.in_progress()) {
            self.begin_take(start, transport, song_copy, out);
        }
    }

    pub fn begin_take(
        &mut self,
        start: Ticks,
        transport: &Transport,
        song_copy: &SongCopy,
        out: &mut SinkWriter,
    ) {
        let Some(arm) = &mut self.arm else { return };
        let section = song_copy.section(transport.section());
        let overdub = arm.plan.overdub.zip(section).and_then(|(id, section)| {
            let stored = section.recording(id).map(|it| (id, *it.timing(), it.mix.transpose));
            // If the recording was deleted, an earlier take may have recreated it, although the
            // snapshot does not hold it yet.
            let mut takes = self.takes.iter().filter(|take| take.info.recording == id);
            let remade =
                takes.rfind(|take| !take.is_empty() && take.is_replayed_in(section, song_copy));
            stored.or(remade.map(|take| (id, take.info.timing, take.info.transpose)))
        });
        let timing = Timing { quantize: arm.plan.quantize, ..Timing::default() };
        let (recording, timing, transpose) =
            overdub.unwrap_or((arm.next, timing, Semitones::default()));
        let mut take = Take::new(self.next_take, recording, timing, start, transport);
        (take.info.transpose, take.is_overdub) = (transpose, overdub.is_some());
        take.first_in_series = Some(arm.first);
        take.opened_by_player = arm.waits_for_first_note();
        if arm.plan.exact {
            take.early_margin = Ticks::ZERO;
        }
        if arm.plan.free {
            take.make_free(transport.tempo());
        }
        take.begin_stint(start, transport);
        arm.begin();
        if arm.next == arm.first {
            self.offer_held_notes_again(start, out);
        }
        if let Some(section) = section.filter(|_| take.is_overdub) {
            self.list_earlier_curves(&mut take, section, song_copy);
        }
        out.event(MachineEvent::TakeStarted(recording));
        let index = self.push_take(take, transport);
        self.add_earlier_notes(index, out);
    }

    /// Updates an overdub in progress with the current transposition of its recording.
    pub fn follow_transposition(&mut self, song_copy: &SongCopy) {
        if let Some(take) = self.in_progress().map(|index| &mut self.takes[index].info)
            && let Some(section) = song_copy.section(take.section)
            && let Some(recording) = section.recording(take.recording)
        {
            take.transpose = recording.mix.transpose;
        }
    }

    /// Updates how early a note may be and still count as the downbeat. That margin keeps its
    /// length in seconds after a tempo change.
    pub fn follow_tempo(&mut self, tempo: Bpm) {
        let take = self.in_progress().map(|index| &mut self.takes[index]);
        if let Some(take) = take.filter(|take| take.early_margin > Ticks::ZERO) {
            take.early_margin = early_margin(tempo, take.length);
        }
    }

    /// Moves the take in progress later by the length of a pause, or reschedules the armed take.
    pub fn resume(&mut self, pause: Ticks, transport: &Transport, out: &mut SinkWriter) {
        let Some(index) = self.in_progress() else {
            return self.arm.iter_mut().for_each(|arm| arm.schedule(transport, transport.cursor));
        };
        let window = &mut self.takes[index].window;
        *window = window.start + pause..window.end + pause;
        self.arm.iter_mut().for_each(|arm| arm.start = arm.start.map(|start| start + pause));
        let now = transport.tick_at(transport.span.since);
        self.takes[index].begin_stint(now, transport);
        self.skip_pause_in_curves(pause, now, out);
    }

    /// Returns the index of the take in progress.
    fn in_progress(&self) -> Option<usize> {
        self.takes.iter().rposition(|take| take.ended.is_none())
    }

    fn push_take(&mut self, take: Take, transport: &Transport) -> usize {
        self.takes.retain(|take| !take.is_empty() || !take.is_expired(transport));
        if self.takes.len() == TRACKED_TAKES {
            self.takes.remove(self.takes.iter().position(Take::is_empty).unwrap_or(0));
        }
        self.next_take.number += 1;
        self.takes.push(take);
        self.takes.len() - 1
    }
}
