use std::ops::Range;

use arrayvec::ArrayVec;

use crate::{
    InstrumentId, RecordingId,
    id::TakeId,
    limits,
    machine::{
        command::LiveNote,
        score::Score,
        sink::{MachineEvent, Out, TakeInfo},
        transport::Transport,
    },
    song::{Key, Quantize, Section, Semitones, sounding_place},
    time::{Bpm, Cycle, Frames, LoopTime, Ticks},
};

/// How far ahead of a take a note may be struck and still be its downbeat.
const EARLY_SECONDS: f64 = 0.05;

/// A window of time whose live notes become one recording.
#[derive(Clone, Debug)]
pub(super) struct Take {
    pub info: TakeInfo,
    /// The row of takes that it belongs to, by its first recording.
    pub row: Option<RecordingId>,
    pub window: Range<Ticks>,
    /// The start of the window, which a pause does not move on this clock.
    pub began: LoopTime,
    /// The place in the cycle where the window begins.
    pub phase: Ticks,
    /// The cycle's length while it was recorded.
    pub length: Ticks,
    /// The cycle that its notes are now replayed in.
    pub cycle: Cycle,
    pub early: Ticks,
    /// The longest that a note may take to arrive.
    pub lag: Ticks,
    /// Whether the player's own action marks its start, rather than the grid.
    pub opened_by_player: bool,
    pub early_downbeats: ArrayVec<(InstrumentId, Key), 16>,
    pub free: bool,
    pub notes: u32,
    /// False once a snapshot holds all its notes, which saves looking for them.
    pub has_pending_notes: bool,
    pub ended: Option<Frames>,
    /// Whether the game has been told that it is cancelled, so that its end raises no event.
    pub withdrawn: bool,
    pub end_report: Option<u64>,
}

impl Take {
    /// A take of one cycle from `start`, in the section that plays.
    pub fn new(
        id: TakeId,
        recording: RecordingId,
        quantize: Option<Quantize>,
        start: Ticks,
        transport: &Transport,
    ) -> Self {
        let cycle = transport.span.cycle;
        let length = cycle.length();
        Self {
            info: TakeInfo {
                id,
                section: transport.section(),
                recording,
                quantize,
                transpose: Semitones::default(),
            },
            row: None,
            window: start..start + length,
            began: transport.loop_time(start),
            phase: (start - transport.downbeat).wrapped(length),
            length,
            cycle,
            early: early_margin(transport.tempo(), length),
            lag: transport.tempo().ticks_in(limits::LAG_SECONDS),
            opened_by_player: false,
            early_downbeats: ArrayVec::new(),
            free: false,
            notes: 0,
            has_pending_notes: false,
            ended: None,
            withdrawn: false,
            end_report: None,
        }
    }

    pub fn make_free(&mut self, tempo: Bpm) {
        self.free = true;
        self.length = tempo.ticks_in(limits::FREE_TAKE_SECONDS);
        self.window.end = self.window.start + self.length;
    }

    pub fn announce_end(&self, event: fn(RecordingId) -> MachineEvent, out: &mut Out) {
        if !self.withdrawn {
            out.event(event(self.info.recording));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.notes == 0
    }

    /// Whether a note heard at `start` is inside the window, or an early downbeat.
    pub fn is_in_time(&self, start: Ticks) -> bool {
        (self.window.start - self.early..self.window.end).contains(&start)
    }

    /// Whether a note heard at `start` could be meant as the downbeat after this take.
    pub fn is_near_end(&self, start: Ticks) -> bool {
        start >= self.window.start + self.length - self.early
    }

    /// How long after the window's start a note heard at `start` counts as played.
    ///
    /// Nothing goes before the cycle's start, where a first pass would miss it.
    pub fn offset_of(&self, start: Ticks) -> Ticks {
        let earliest = if self.is_in_time(start) { Ticks::ZERO - self.phase } else { Ticks::ZERO };
        (start - self.window.start).max(earliest)
    }

    /// Where a note played at `at` is replayed. One that is never replayed goes past every cycle.
    pub fn place(&self, at: Ticks) -> Ticks {
        let place = sounding_place(at, self.info.quantize, self.cycle);
        place.filter(|_| !self.free).unwrap_or(Ticks(i64::MAX / 2))
    }

    /// The key to store for a note, so that the recording's transposition brings it back to the one
    /// that was played. One that would be past MIDI's range is moved into it by octaves.
    pub fn stored_key(&self, live: LiveNote) -> Key {
        let shift = if live.pitched { self.info.transpose.get() } else { 0 };
        let key = i16::from(live.key.get()) - i16::from(shift);
        let key =
            if key > 127 { 127 - (127 - key).rem_euclid(12) } else { key.max(key.rem_euclid(12)) };
        Key::new(key as u8).unwrap_or(live.key)
    }

    /// Whether the editor's snapshot already has this take.
    pub fn is_absorbed(&self, score: &Score) -> bool {
        self.end_report.is_some_and(|report| report <= score.reports_absorbed())
    }

    /// Whether the recorder has to replay this take in `section`, because the snapshot lacks it.
    pub fn is_replayed_in(&self, section: &Section, score: &Score) -> bool {
        self.info.section == section.id
            && !self.is_absorbed(score)
            && !self.end_report.is_some_and(|report| score.is_undone(self.info.id, report))
    }

    /// Whether it ended too long ago for a note to arrive for it.
    pub fn is_out_of_reach(&self, transport: &Transport) -> bool {
        let reach = 2.0 * limits::LAG_SECONDS * f64::from(transport.rate());
        self.ended.is_some_and(|ended| transport.now.0 > ended.0 + reach as u64)
    }
}

pub(super) fn early_margin(tempo: Bpm, cycle: Ticks) -> Ticks {
    tempo.ticks_in(EARLY_SECONDS).min(Ticks(cycle.0 / 4))
}
