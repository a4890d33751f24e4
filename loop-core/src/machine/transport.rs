use std::{mem::discriminant, ops::Range};

use arrayvec::ArrayVec;
use serde::{Deserialize, Serialize};

use super::{
    command::{Change, When},
    timeline::Requests,
};
use crate::{
    RecordingId, SectionId, limits,
    song::{Note, Song, Timing},
    time::{Bpm, Clock, Cycle, Frames, LoopTime, Moment, Ticks},
};

/// The number of earlier spans to keep. It is enough to look back over the output's latency while a
/// tempo slider is dragged.
const REMEMBERED_SPANS: usize = 16;

/// The machine's play state and position, its queued changes, and a short history of its position.
///
/// A transport holds no heap memory, so the audio thread can publish copies of it.
#[derive(Clone, Debug)]
pub struct Transport {
    pub(super) span: Span,
    earlier: ArrayVec<Span, REMEMBERED_SPANS>,
    pub(super) now: Frames,
    /// The next tick to process. Everything before it has been played.
    pub(super) cursor: Ticks,
    /// The tick at which the current pass of the loop began. During a count-in it is in the future.
    pub(super) downbeat: Ticks,
    /// The tick since which the loop has run without a halt or a jump.
    pub(super) unbroken_since: Ticks,
    /// The ticks from the cursor to the exact moment of the pause. The two can differ because a
    /// frame covers the ticks on both sides of its moment.
    pub(super) pause_offset: Ticks,
    /// The total length of the pauses that have ended.
    pub(super) paused_for: Ticks,
    /// The length of the section's cycles before this one. A recording with a length of its own
    /// counts from the start of those.
    pub(super) section_time: Ticks,
    /// The length of all the cycles before this one, since the last stop.
    pub(super) song_time: Ticks,
    /// The time in the section at which the last jump landed.
    pub(super) entry: Ticks,
    /// The current [`LoopTime::epoch`].
    epoch: u64,
    pub(super) queue: ArrayVec<(When, Change), { limits::QUEUED_CHANGES }>,
    /// The number of cycles of the arrangement that have played, or `None` if it is not followed.
    pub(super) arranged: Option<u64>,
    pub(super) cycles_played: u64,
    pub(super) cycles_left: Option<u32>,
    pub(super) metronome: bool,
    pub(super) record: RecordState,
    /// The ticks of the count-in that is armed, if there is one.
    pub(super) count_in: Range<Ticks>,
    /// The ticks of the take in progress, if there is one.
    pub(super) take: Range<Ticks>,
    pub(super) requests: Requests,
    /// Whether the player has queued a change since the machine last took a leader's queue.
    pub(super) has_own_queue: bool,
    /// The tick at which the clock returns to the song's tempo, while it is slewing.
    pub(super) slew_end: Option<Ticks>,
    /// Whether the loop has followed a leader since it last stopped.
    pub(super) has_slewed: bool,
}

/// A period of time in which `t` moves at a constant rate.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub since: Moment,
    pub clock: Clock,
    pub state: PlayState,
    pub section: SectionId,
    pub cycle: Cycle,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum PlayState {
    Stopped,
    Paused {
        position: Ticks,
    },
    Looping {
        first_downbeat: Ticks,
    },
    /// A free take is running, so there is no cycle yet.
    Free,
    /// A free take is paused, after running for `elapsed`.
    FreePaused {
        elapsed: Ticks,
    },
}

/// Whether the loop runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TransportState {
    /// The loop is halted at its start.
    Stopped,
    /// The loop is halted at a position in the cycle.
    Paused,
    /// The loop is running.
    Playing,
}

/// Whether live notes are being recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordState {
    /// No take is armed or in progress.
    Idle,
    /// A take is waiting for its start.
    Armed,
    /// A take for this recording is in progress.
    Recording(RecordingId),
}

impl Transport {
    pub(super) fn new(song: &Song, rate: u32) -> Self {
        let first = &song.sections[0];
        Self {
            span: Span {
                since: Moment(0),
                clock: Clock::new(song.tempo, rate),
                state: PlayState::Stopped,
                section: first.id,
                cycle: first.cycle,
            },
            earlier: ArrayVec::new(),
            now: Frames(0),
            cursor: Ticks::ZERO,
            downbeat: Ticks::ZERO,
            unbroken_since: Ticks::ZERO,
            pause_offset: Ticks::ZERO,
            paused_for: Ticks::ZERO,
            section_time: Ticks::ZERO,
            song_time: Ticks::ZERO,
            entry: Ticks::ZERO,
            epoch: 1,
            queue: ArrayVec::new(),
            arranged: Some(0),
            cycles_played: 0,
            cycles_left: None,
            metronome: false,
            record: RecordState::Idle,
            count_in: Range::default(),
            take: Range::default(),
            requests: Requests::default(),
            has_own_queue: false,
            slew_end: None,
            has_slewed: false,
        }
    }

    /// Returns the first frame that the machine has not played yet.
    pub fn now(&self) -> Frames {
        self.now
    }

    /// Returns the number of frames in a second.
    pub fn rate(&self) -> u32 {
        self.span.clock.rate()
    }

    /// Returns the frame on which the state, the tempo, the position or the section last changed.
    pub fn last_change(&self) -> Frames {
        self.span.since.nearest_frame()
    }

    /// Clamps `heard` to within [`LAG_SECONDS`](limits::LAG_SECONDS) of the current frame.
    pub fn clamp_lag(&self, heard: Moment) -> Moment {
        let (now, lag) = (self.now.0 as f64, limits::LAG_SECONDS * f64::from(self.rate()));
        heard.clamp(Moment::from_frames(now - lag), Moment::from_frames(now + lag))
    }

    /// Returns the position in the cycle, from 0 to 1, at a moment in the recent past or the near
    /// future.
    pub fn t_at(&self, moment: Moment) -> f64 {
        let span = self.span_at(moment);
        let length = span.cycle.length();
        match span.state {
            PlayState::Stopped | PlayState::Free | PlayState::FreePaused { .. } => 0.0,
            PlayState::Paused { position } => position.fraction_of(length).clamp(0.0, 1.0),
            PlayState::Looping { first_downbeat } => {
                let elapsed = span.clock.nearest_tick(moment) - first_downbeat;
                elapsed.max(Ticks::ZERO).wrapped(length).fraction_of(length)
            }
        }
    }

    /// Returns the bar and the beat at a moment, both counted from 0. The beat has a fraction, and
    /// the bar is negative during a count-in from a stop.
    ///
    /// They are counted in `cycle`, which may be newer than the one that played at that moment.
    pub fn bar_and_beat_at(&self, moment: Moment, cycle: Cycle) -> (i32, f64) {
        let span = self.span_at(moment);
        let position = match span.state {
            PlayState::Stopped | PlayState::Free | PlayState::FreePaused { .. } => Ticks::ZERO,
            PlayState::Paused { position } => position,
            PlayState::Looping { first_downbeat } => {
                span.clock.nearest_tick(moment) - first_downbeat
            }
        };
        let inside = position.wrapped(span.cycle.length()).wrapped(cycle.length());
        let (position, meter) = (position.min(inside), cycle.meter);
        let bar = position.0.div_euclid(meter.bar().0) as i32;
        (bar, position.wrapped(meter.bar()).fraction_of(meter.beat()))
    }

    /// Returns the beats of the count-in that are left at a moment, including the one under way.
    pub fn count_in_left_at(&self, moment: Moment) -> Option<u32> {
        let (tick, beat) = (self.played_tick_at(moment), self.span.cycle.meter.beat());
        let left = (self.count_in.end - tick).rounded_up(beat).0 / beat.0;
        self.count_in.contains(&tick).then_some(left as u32)
    }

    /// Returns the share of the take in progress that has been played at a moment. A free take has
    /// no length yet, and so no progress.
    pub fn take_progress_at(&self, moment: Moment) -> Option<f64> {
        let Range { start, end } = self.take;
        let share =
            || (self.played_tick_at(moment) - start).fraction_of(end - start).clamp(0.0, 1.0);
        (start < end && !self.is_free()).then(share)
    }

    /// Returns the seconds from the nearest beat to `moment`, which are negative before the beat.
    /// Returns `None` if the loop was not playing at that moment.
    pub fn seconds_after_beat(&self, moment: Moment) -> Option<f64> {
        let span = self.span_at(moment);
        let PlayState::Looping { first_downbeat } = span.state else { return None };
        let elapsed = span.clock.nearest_tick(moment) - first_downbeat;
        Some(span.clock.tempo().seconds_in(elapsed.offset_within(span.cycle.meter.beat())))
    }

    /// Returns whether the loop is stopped, paused or playing.
    pub fn state(&self) -> TransportState {
        match self.span.state {
            PlayState::Stopped => TransportState::Stopped,
            PlayState::Paused { .. } | PlayState::FreePaused { .. } => TransportState::Paused,
            PlayState::Looping { .. } | PlayState::Free => TransportState::Playing,
        }
    }

    /// Returns whether live notes are being recorded.
    pub fn record_state(&self) -> RecordState {
        self.record
    }

    /// Returns whether a free take is running or paused.
    pub fn is_free(&self) -> bool {
        matches!(self.span.state, PlayState::Free | PlayState::FreePaused { .. })
    }

    /// Returns the current section.
    pub fn section(&self) -> SectionId {
        self.span.section
    }

    /// Returns whether the metronome is on.
    pub fn metronome(&self) -> bool {
        self.metronome
    }

    /// Returns the changes that wait for a beat, a bar or a cycle.
    pub fn queued(&self) -> &[(When, Change)] {
        &self.queue
    }

    /// Returns whether a change can be queued, because the queue has room or the change replaces
    /// another.
    pub fn has_room_for(&self, change: Change) -> bool {
        !self.queue.is_full() || self.queue.iter().any(|(_, queued)| change.overrides(*queued))
    }

    /// Returns how many cycles of the arrangement have played, or `None` if it is not followed.
    pub fn arranged_cycles(&self) -> Option<u64> {
        self.arranged
    }

    /// Returns how often the machine's own player has moved the loop or changed its queue.
    pub fn requests(&self) -> Requests {
        self.requests
    }

    /// Returns the seconds that the take in progress has had, and the seconds that it has left.
    /// A free take has no end yet, so it gives `None`.
    pub fn take_seconds(&self) -> Option<(f64, f64)> {
        let (Range { start, end }, now) = (&self.take, self.played_tick_at(self.now.into()));
        let [past, left] = [now - *start, *end - now].map(|it| self.tempo().seconds_in(it));
        (start < end && !self.is_free()).then_some((past, left))
    }

    /// Returns the current section's metre and number of bars.
    pub fn cycle(&self) -> Cycle {
        self.span.cycle
    }

    /// Returns a value that changes whenever the loop starts, halts or jumps.
    pub(super) fn course(&self) -> impl PartialEq + use<> {
        (self.epoch, discriminant(&self.span.state), self.arranged, self.cycles_left)
    }

    /// Returns the ticks that the clock has yet to gain in its slew.
    pub(super) fn slew_left(&self) -> Ticks {
        let left = self.slew_end.map_or(Ticks::ZERO, |end| end - self.cursor);
        left.scaled(1.0 - self.span.clock.speed().recip())
    }

    /// Returns the moment at which the cursor would have been reached, had the slew been finished.
    pub(super) fn ideal_moment(&self) -> Moment {
        let early = self.tempo().seconds_in(self.slew_left()) * f64::from(self.rate());
        Moment::from_frames(self.span.clock.moment_of(self.cursor).frames() - early)
    }

    /// Returns the first tick from the cursor on that has a pulse of the MIDI clock.
    pub(super) fn next_pulse(&self) -> Ticks {
        self.downbeat + (self.cursor - self.downbeat).rounded_up(Ticks::PULSE)
    }

    pub(super) fn spans_newest_first(&self) -> impl Iterator<Item = &Span> {
        [&self.span].into_iter().chain(self.earlier.iter().rev())
    }

    pub(super) fn tempo(&self) -> Bpm {
        self.span.clock.tempo()
    }

    pub(super) fn is_looping(&self) -> bool {
        matches!(self.span.state, PlayState::Looping { .. })
    }

    pub(super) fn is_playing(&self) -> bool {
        self.state() == TransportState::Playing
    }

    pub(super) fn was_playing_at(&self, moment: Moment) -> bool {
        matches!(self.span_at(moment).state, PlayState::Looping { .. } | PlayState::Free)
    }

    pub(super) fn tick_at(&self, moment: Moment) -> Ticks {
        self.span_at(moment).clock.nearest_tick(moment)
    }

    pub(super) fn loop_time(&self, tick: Ticks) -> LoopTime {
        LoopTime { epoch: self.epoch, tick: tick - self.paused_for }
    }

    /// Starts a new epoch at a stop or a jump, after which the current pass can never be resumed.
    pub(super) fn start_epoch(&mut self) {
        self.epoch += 1;
        (self.unbroken_since, self.pause_offset) = (self.cursor, Ticks::ZERO);
    }

    /// Returns the cursor's position in the cycle. This equals the cycle's length when the cycle is
    /// about to wrap.
    pub(super) fn position(&self) -> Ticks {
        match self.span.state {
            PlayState::Stopped | PlayState::Free | PlayState::FreePaused { .. } => Ticks::ZERO,
            PlayState::Paused { position } => position,
            PlayState::Looping { .. } => self.cursor - self.downbeat,
        }
    }

    /// Returns the position in the cycle at which a recording's present pass began.
    pub(super) fn pass_start(&self, timing: &Timing) -> Ticks {
        let position = self.position().max(Ticks::ZERO);
        timing
            .own_length
            .map_or(Ticks::ZERO, |it| position - (self.section_time + position).wrapped(it))
    }

    /// Returns the cursor's position in a recording.
    pub(super) fn position_in(&self, timing: &Timing) -> Ticks {
        (self.position() - self.pass_start(timing)).wrapped(timing.length())
    }

    /// Returns the first position in the cycle, from the cursor's on, at which a note starts.
    pub(super) fn next_start(&self, note: &Note, timing: &Timing) -> Option<Ticks> {
        let start = self.pass_start(timing) + timing.position_of(note.at)?;
        if start >= self.position() { Some(start) } else { Some(start + timing.own_length?) }
    }

    /// Returns the time for which the section has played since the last jump.
    pub(super) fn played_since_entry(&self) -> Ticks {
        self.section_time + self.position() - self.entry
    }

    /// Returns the cursor's time in the song, counted from the last stop.
    pub(super) fn played_in_all(&self) -> Ticks {
        self.song_time + self.position()
    }

    /// Returns the first tick at or after `from` that is on the boundary `when`.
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

    /// Starts a new span at `moment`, and keeps the previous span for looking up earlier moments.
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

    /// Starts looping from `position`, and aligns the clock so that `position` falls exactly at
    /// `moment`. After a pause, the exact point of the pause falls at `moment` instead.
    pub(super) fn loop_from(&mut self, moment: Moment, position: Ticks) {
        let tick = self.tick_at(moment);
        self.change(moment, |span| span.clock = span.clock.aligned(moment, tick));
        self.cursor = tick - std::mem::take(&mut self.pause_offset);
        self.unbroken_since = self.cursor;
        self.set_position(moment, position);
    }

    /// Makes `position` the cursor's position in the cycle, without changing the clock.
    pub(super) fn set_position(&mut self, moment: Moment, position: Ticks) {
        let first_downbeat = self.cursor - position;
        self.downbeat = first_downbeat;
        self.change(moment, |span| span.state = PlayState::Looping { first_downbeat });
    }

    /// Returns the tick at a moment, or the tick on which the loop paused.
    fn played_tick_at(&self, moment: Moment) -> Ticks {
        match self.span.state {
            PlayState::Paused { position } => self.downbeat + position,
            _ => self.tick_at(moment),
        }
    }

    fn span_at(&self, moment: Moment) -> &Span {
        let found = self.spans_newest_first().find(|span| span.since <= moment);
        found.or(self.earlier.first()).unwrap_or(&self.span)
    }
}
