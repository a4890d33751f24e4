use arrayvec::ArrayVec;

use super::command::{Change, When};
use crate::{
    RecordingId, SectionId, limits,
    song::Song,
    time::{Bpm, Clock, Cycle, Frames, LoopTime, Moment, Ticks},
};

/// Enough to look back over the output's latency while a tempo slider is dragged.
const REMEMBERED_SPANS: usize = 16;

/// Where the machine stands, what is queued, and where it stood a moment ago.
///
/// It holds no heap memory, so the audio thread can publish copies of it.
#[derive(Clone, Debug)]
pub struct Transport {
    pub(super) span: Span,
    earlier: ArrayVec<Span, REMEMBERED_SPANS>,
    pub(super) now: Frames,
    /// Everything before this tick has fired.
    pub(super) cursor: Ticks,
    /// The downbeat of the present pass. During a count-in it lies ahead.
    pub(super) downbeat: Ticks,
    /// Since when the loop has run without a halt or a jump.
    pub(super) unbroken_since: Ticks,
    /// How far past the cursor the pause fell: a frame plays the ticks on both sides of it.
    pub(super) pause_lead: Ticks,
    /// The ticks spent in pauses that have ended.
    pub(super) paused_for: Ticks,
    stretch: u64,
    pub(super) queue: ArrayVec<(When, Change), { limits::QUEUED_CHANGES }>,
    /// The cycles played of the arrangement, while it is followed.
    pub(super) arranged: Option<u64>,
    pub(super) cycles_played: u64,
    pub(super) cycles_left: Option<u32>,
    pub(super) metronome: bool,
    pub(super) record: RecordState,
}

/// A stretch of time in which `t` moves evenly.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub since: Moment,
    pub clock: Clock,
    pub motion: Motion,
    pub section: SectionId,
    pub cycle: Cycle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Motion {
    Stopped,
    Paused {
        position: Ticks,
    },
    Looping {
        first_downbeat: Ticks,
    },
    /// A free take runs: there is no cycle yet.
    Free,
    /// A free take waits, after running for this long.
    FreePaused {
        elapsed: Ticks,
    },
}

/// Whether the loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransportState {
    /// Halted at the start.
    Stopped,
    /// Halted somewhere in the cycle.
    Paused,
    /// Running.
    Playing,
}

/// Whether live notes are being recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordState {
    /// No.
    Idle,
    /// Not yet: a take waits for its start.
    Armed,
    /// Yes, for this recording.
    Recording(RecordingId),
}

impl Transport {
    pub(super) fn new(song: &Song, rate: u32) -> Self {
        let first = &song.sections[0];
        Self {
            span: Span {
                since: Moment(0),
                clock: Clock::new(song.tempo, rate),
                motion: Motion::Stopped,
                section: first.id,
                cycle: first.cycle,
            },
            earlier: ArrayVec::new(),
            now: Frames(0),
            cursor: Ticks::ZERO,
            downbeat: Ticks::ZERO,
            unbroken_since: Ticks::ZERO,
            pause_lead: Ticks::ZERO,
            paused_for: Ticks::ZERO,
            stretch: 1,
            queue: ArrayVec::new(),
            arranged: Some(0),
            cycles_played: 0,
            cycles_left: None,
            metronome: false,
            record: RecordState::Idle,
        }
    }

    /// The first frame that the machine has not played yet.
    pub fn now(&self) -> Frames {
        self.now
    }

    /// Frames a second.
    pub fn rate(&self) -> u32 {
        self.span.clock.rate()
    }

    /// The frame on which the state, tempo, place or section last changed.
    pub fn last_change(&self) -> Frames {
        self.span.since.nearest_frame()
    }

    /// The nearest moment to `heard` that is within [`LAG_SECONDS`](limits::LAG_SECONDS) of now.
    pub fn within_reach(&self, heard: Moment) -> Moment {
        let (now, lag) = (self.now.0 as f64, limits::LAG_SECONDS * f64::from(self.rate()));
        heard.clamp(Moment::from_frames(now - lag), Moment::from_frames(now + lag))
    }

    /// The cycle time at a recent or coming moment, from 0 to 1.
    pub fn t_at(&self, moment: Moment) -> f64 {
        let span = self.span_at(moment);
        let length = span.cycle.length();
        match span.motion {
            Motion::Stopped | Motion::Free | Motion::FreePaused { .. } => 0.0,
            Motion::Paused { position } => position.share_of(length).clamp(0.0, 1.0),
            Motion::Looping { first_downbeat } => {
                let elapsed = span.clock.nearest_tick(moment) - first_downbeat;
                elapsed.max(Ticks::ZERO).wrapped(length).share_of(length)
            }
        }
    }

    /// The seconds by which a moment follows the nearest beat, if the loop was playing.
    pub fn seconds_after_beat(&self, moment: Moment) -> Option<f64> {
        let span = self.span_at(moment);
        let Motion::Looping { first_downbeat } = span.motion else { return None };
        let beat = span.cycle.meter.beat();
        let in_beat = (span.clock.nearest_tick(moment) - first_downbeat).wrapped(beat);
        let after = if in_beat * 2 >= beat { in_beat - beat } else { in_beat };
        Some(span.clock.tempo().seconds_in(after))
    }

    /// Whether the loop runs.
    pub fn state(&self) -> TransportState {
        match self.span.motion {
            Motion::Stopped => TransportState::Stopped,
            Motion::Paused { .. } | Motion::FreePaused { .. } => TransportState::Paused,
            Motion::Looping { .. } | Motion::Free => TransportState::Playing,
        }
    }

    /// Whether live notes are being recorded.
    pub fn record_state(&self) -> RecordState {
        self.record
    }

    /// Whether a free take runs, or is paused.
    pub fn is_free(&self) -> bool {
        matches!(self.span.motion, Motion::Free | Motion::FreePaused { .. })
    }

    /// The section that plays.
    pub fn section(&self) -> SectionId {
        self.span.section
    }

    /// Whether the metronome sounds.
    pub fn metronome(&self) -> bool {
        self.metronome
    }

    /// The changes that wait for a beat, a bar or a cycle.
    pub fn queued(&self) -> &[(When, Change)] {
        &self.queue
    }

    /// Whether a change can be queued: there is room, or it replaces another.
    pub fn has_room_for(&self, change: Change) -> bool {
        !self.queue.is_full() || self.queue.iter().any(|(_, queued)| change.overrides(*queued))
    }

    /// The cycles played of the arrangement, while it is followed.
    pub fn arranged_cycles(&self) -> Option<u64> {
        self.arranged
    }

    pub(super) fn tempo(&self) -> Bpm {
        self.span.clock.tempo()
    }

    pub(super) fn is_looping(&self) -> bool {
        matches!(self.span.motion, Motion::Looping { .. })
    }

    pub(super) fn is_playing(&self) -> bool {
        self.state() == TransportState::Playing
    }

    pub(super) fn was_playing_at(&self, moment: Moment) -> bool {
        matches!(self.span_at(moment).motion, Motion::Looping { .. } | Motion::Free)
    }

    pub(super) fn tick_at(&self, moment: Moment) -> Ticks {
        self.span_at(moment).clock.nearest_tick(moment)
    }

    pub(super) fn loop_time(&self, tick: Ticks) -> LoopTime {
        LoopTime { stretch: self.stretch, tick: tick - self.paused_for }
    }

    /// Leaves the present pass for good, at a stop or a jump.
    pub(super) fn break_off(&mut self) {
        self.stretch += 1;
        (self.unbroken_since, self.pause_lead) = (self.cursor, Ticks::ZERO);
    }

    /// The next place in the cycle to fire: the cycle's length if the wrap is due.
    pub(super) fn position(&self) -> Ticks {
        match self.span.motion {
            Motion::Stopped | Motion::Free | Motion::FreePaused { .. } => Ticks::ZERO,
            Motion::Paused { position } => position,
            Motion::Looping { .. } => self.cursor - self.downbeat,
        }
    }

    /// The tick at which `when` next comes, counting from `from`.
    pub(super) fn next(&self, when: When, from: Ticks) -> Ticks {
        let cycle = self.span.cycle;
        let step = match when {
            When::Now => Ticks(1),
            When::NextBeat => cycle.meter.beat(),
            When::NextBar => cycle.meter.bar(),
            When::NextCycle => cycle.length(),
        };
        self.downbeat + (from - self.downbeat).rounded_up(step)
    }

    /// Changes how `t` moves from `moment` on.
    pub(super) fn change(&mut self, moment: Moment, change: impl FnOnce(&mut Span)) {
        if self.span.since < moment {
            if self.earlier.is_full() {
                self.earlier.remove(0);
            }
            self.earlier.push(self.span);
        }
        self.span.since = moment;
        change(&mut self.span);
    }

    /// Loops on from `position`. That, or the point at which a pause fell, is exactly at `moment`.
    pub(super) fn loop_from(&mut self, moment: Moment, position: Ticks) {
        let tick = self.tick_at(moment);
        self.change(moment, |span| span.clock = span.clock.aligned(moment, tick));
        self.cursor = tick - std::mem::take(&mut self.pause_lead);
        self.unbroken_since = self.cursor;
        self.place(moment, position);
    }

    /// Calls the cursor's place `position`, and leaves the clock as it runs.
    pub(super) fn place(&mut self, moment: Moment, position: Ticks) {
        let first_downbeat = self.cursor - position;
        self.downbeat = first_downbeat;
        self.change(moment, |span| span.motion = Motion::Looping { first_downbeat });
    }

    fn span_at(&self, moment: Moment) -> &Span {
        let newest_first = || [&self.span].into_iter().chain(self.earlier.iter().rev());
        let found = newest_first().find(|span| span.since <= moment);
        found.or(self.earlier.first()).unwrap_or(&self.span)
    }
}
