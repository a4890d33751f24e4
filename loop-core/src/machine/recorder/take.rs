use std::ops::Range;

use arrayvec::ArrayVec;

use super::clips::Stint;
use crate::{
    InstrumentId, NoteId, RecordingId,
    id::TakeId,
    limits,
    machine::{
        command::LiveNote,
        sink::{MachineEvent, SinkWriter, TakeInfo},
        song_copy::SongCopy,
        transport::Transport,
    },
    song::{CurveLink, Expression, InstrumentSet, Key, LaneId, Role, Section, Semitones, Timing},
    time::{Bpm, Frames, LoopTime, Ticks},
};

/// The longest time before a take at which a note still counts as the take's downbeat.
const EARLY_SECONDS: f64 = 0.05;

/// A window of time whose live notes and sound become one recording.
#[derive(Clone, Debug)]
pub(super) struct Take {
    pub info: TakeInfo,
    /// The first recording of the series that the take belongs to, or `None` for a capture.
    pub first_in_series: Option<RecordingId>,
    pub window: Range<Ticks>,
    /// The start of the window in loop time, which a pause does not move.
    pub began: LoopTime,
    /// The position in the recording at which the window begins.
    pub phase: Ticks,
    /// The recording's length when the take was recorded.
    pub length: Ticks,
    /// The time before the window in which a note counts as an early downbeat.
    pub early_margin: Ticks,
    /// The longest time that a note may take to arrive.
    pub max_lag: Ticks,
    /// Whether the take began with the player's own action, rather than on the grid.
    pub opened_by_player: bool,
    /// The notes that were struck as the take's downbeat just before the window, or that opened the
    /// take. If one is struck again at the take's end, the repeat is left out.
    pub early_downbeats: ArrayVec<(InstrumentId, Key), 16>,
    pub free: bool,
    /// Whether the take adds to a recording that existed before it.
    pub is_overdub: bool,
    /// The curves and seams that an overdubbed recording had when the take began, as far as they fit.
    pub earlier_curves:
        ArrayVec<(InstrumentId, LaneId, Role, Expression), { limits::OVERDUBBED_CURVES }>,
    /// The offset of the take's seam from the window's start. It is negative if a note may be early.
    pub lead: Ticks,
    /// Curves are recorded for at least this long from the window's start.
    pub least_curve_length: Ticks,
    /// The number of notes. In an overdub, each piece of a curve counts as one.
    pub notes: u32,
    /// The instruments that have notes in the take.
    pub played: InstrumentSet,
    /// Those of them that are kits.
    pub kits: InstrumentSet,
    /// The stint in progress. There is none while the loop is paused.
    pub stint: Option<Stint>,
    /// The seconds by which the input was late at the take's first sound, or `None` until then.
    pub input_lag: Option<f64>,
    /// Whether the take may have pending notes, segments or clips. This saves searching for them once a
    /// snapshot holds them all.
    pub has_pending: bool,
    pub ended: Option<Frames>,
    /// Whether the game has been told that the take is cancelled. If so, its end raises no event.
    pub withdrawn: bool,
    /// The number of the report that committed the take, if it has been committed.
    pub end_report: Option<u64>,
}

impl Take {
    /// Creates a take of one pass from `start`, in the current section.
    pub fn new(
        id: TakeId,
        recording: RecordingId,
        timing: Timing,
        start: Ticks,
        transport: &Transport,
    ) -> Self {
        let timing = Timing { cycle: transport.span.cycle, ..timing };
        let length = timing.length();
        Self {
            info: TakeInfo {
                id,
                section: transport.section(),
                recording,
                timing,
                transpose: Semitones::default(),
            },
            first_in_series: None,
            window: start..start + length,
            began: transport.loop_time(start),
            phase: (start - transport.downbeat - transport.pass_start(&timing)).wrapped(length),
            length,
            early_margin: early_margin(transport.tempo(), length),
            max_lag: transport.tempo().ticks_in(limits::LAG_SECONDS),
            opened_by_player: false,
            early_downbeats: ArrayVec::new(),
            free: false,
            is_overdub: false,
            earlier_curves: ArrayVec::new(),
            lead: Ticks::ZERO,
            least_curve_length: Ticks::ZERO,
            notes: 0,
            played: InstrumentSet::default(),
            kits: InstrumentSet::default(),
            stint: None,
            input_lag: None,
            has_pending: false,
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

    pub fn announce_end(&self, event: fn(RecordingId) -> MachineEvent, out: &mut SinkWriter) {
        if !self.withdrawn {
            out.event(event(self.info.recording));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.notes == 0 && self.input_lag.is_none()
    }

    /// Returns whether a note heard at `start` is inside the window, or is an early downbeat.
    pub fn covers(&self, start: Ticks) -> bool {
        (self.window.start - self.early_margin..self.window.end).contains(&start)
    }

    /// Returns whether a note heard at `start` could be meant as the downbeat after this take.
    pub fn is_near_end(&self, start: Ticks) -> bool {
        start >= self.window.start + self.length - self.early_margin
    }

    /// Returns the offset from the window's start at which to record a note heard at `start`.
    ///
    /// An early note may have a negative offset. It is never put before the cycle's start, because
    /// the first pass would then miss it.
    pub fn offset_of(&self, start: Ticks) -> Ticks {
        let earliest = if self.covers(start) { Ticks::ZERO - self.phase } else { Ticks::ZERO };
        (start - self.window.start).max(earliest)
    }

    /// Returns the position in the cycle at which a note played at `at` is replayed. A note that
    /// has no one such position gets one beyond the end of any cycle.
    pub fn replay_position(&self, at: Ticks) -> Ticks {
        let follows_cycle = !self.free && self.info.timing.own_length.is_none();
        self.info.timing.position_of(at).filter(|_| follows_cycle).unwrap_or(Ticks(i64::MAX / 2))
    }

    /// Returns the key to store for a note, such that the recording's transposition restores the
    /// pitch that was played. A key outside MIDI's range is moved into the range by octaves.
    pub fn stored_key(&self, live: LiveNote) -> Key {
        live.key.transposed_within_range(if live.pitched { -self.info.transpose.get() } else { 0 })
    }

    /// Returns the link between a live note, as this take stores it, and its curves.
    pub fn link_of(&self, note: NoteId) -> CurveLink {
        CurveLink::new(note.0, self.info.id.to_bits())
    }

    /// Returns the lane of the take's notes.
    pub fn lane(&self) -> LaneId {
        if self.is_overdub { LaneId::new(self.info.id.to_bits()) } else { LaneId::FIRST }
    }

    /// Returns whether the editor's snapshot already has this take.
    pub fn is_in_snapshot(&self, song_copy: &SongCopy) -> bool {
        self.end_report.is_some_and(|report| report <= song_copy.reports_applied())
    }

    /// Returns whether the recorder has to replay this take in `section`, because the snapshot
    /// lacks it.
    pub fn is_replayed_in(&self, section: &Section, song_copy: &SongCopy) -> bool {
        self.info.section == section.id
            && !self.is_in_snapshot(song_copy)
            && !self.end_report.is_some_and(|report| song_copy.is_undone(self.info.id, report))
    }

    /// Returns whether the take ended so long ago that no note can still arrive for it.
    pub fn is_expired(&self, transport: &Transport) -> bool {
        let lifetime = 2.0 * limits::LAG_SECONDS * f64::from(transport.rate());
        self.ended.is_some_and(|ended| transport.now.0 > ended.0 + lifetime as u64)
    }
}

/// Returns how early a note may be and still count as a downbeat. This is at most a quarter of the
/// cycle.
pub(super) fn early_margin(tempo: Bpm, cycle: Ticks) -> Ticks {
    tempo.ticks_in(EARLY_SECONDS).min(Ticks(cycle.0 / 4))
}
