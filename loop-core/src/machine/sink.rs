//! The machine's outputs: signals and reports.

use super::{clip_playback::PlayedClip, command::Subject};
use crate::{
    InstrumentId, NoteId, RecordingId, SectionId,
    id::TakeId,
    param::ParamChange,
    song::{
        Expression, InputRange, Key, Mix, Note, NoteGroup, Pan, Placement, PlayerNumber, Recording,
        Segment, Semitones, Timing, Velocity, Volume,
    },
    time::{Bars, Bpm, Frames, Ticks},
};

/// The receiver of a machine's output.
pub trait Sink {
    /// Receives a signal that takes effect on `frame`. Frames never go backwards.
    fn signal(&mut self, frame: Frames, signal: Signal);

    /// Receives a report. Every report must be passed to the [`Editor`](crate::Editor), in order.
    fn report(&mut self, frame: Frames, report: Report);

    /// Returns whether transposing applies to this instrument.
    fn is_pitched(&self, instrument: InstrumentId) -> bool;

    /// Receives one of the clips that are under way on `frame`.
    fn list_clip(&mut self, _frame: Frames, _clip: PlayedClip) {}

    /// Learns that every clip that is under way on `frame` has been listed. Any other has ended.
    fn end_clip_list(&mut self, _frame: Frames) {}
}

/// An output of the machine that is to be played or displayed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    /// A note starts. It gets exactly one [`Release`](Self::Release).
    Start(PlayedNote, Volume, Pan),
    /// A note is released. An impact note's release comes a tenth of a second after its start.
    Release(PlayedNote),
    /// A recording is silenced. Any of its notes that still ring should fade out.
    Silence(RecordingId),
    /// A recording's volume or pan changes. This also applies to its notes that still ring.
    Mix(RecordingId, Volume, Pan),
    /// An expression has a new value, or with `None` has come to rest. While it moves, a value
    /// comes every 64 frames.
    Express(Subject, Expression, Option<f32>),
    /// The metronome sounds.
    Click {
        /// Whether this is the first beat of a bar.
        accent: bool,
    },
    /// A MIDI clock pulses, 24 times in each quarter note. While the loop plays, this gives the
    /// number of pulses since the start of the song.
    Pulse(Option<u64>),
    /// The machine's own state changes, or a beat passes.
    Machine(MachineEvent),
}

/// A note as it sounds, live or replayed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayedNote {
    /// The note's id, which is the same for its start and its release.
    pub id: NoteId,
    /// The instrument that plays the note.
    pub instrument: InstrumentId,
    /// The note's key or drum, after transposing.
    pub key: Key,
    /// The key switch that the note is played with, if any.
    pub switch: Option<Key>,
    /// How hard the note is played.
    pub velocity: Velocity,
    /// Whether this is a sustained note rather than an impact note.
    pub sustained: bool,
    /// The recording that plays the note, or `None` for a live note.
    pub recording: Option<RecordingId>,
    /// The group of that recording's notes whose curves the note follows.
    pub group: NoteGroup,
    /// The frames by which a live note sounds later than the moment that its player was hearing.
    pub lag: f32,
}

impl PlayedNote {
    /// Returns the id that the note's voices are grouped under: its recording's, or one that stands
    /// for another player. It is `None` for the machine's own player.
    #[inline]
    pub fn owner(&self) -> Option<RecordingId> {
        self.recording.or_else(|| PlayerNumber::of_live_note(self.id).map(PlayerNumber::live_owner))
    }
}

/// An event of the loop machine's transport or recorder.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum MachineEvent {
    /// A beat, whether or not the metronome sounds.
    Tick {
        /// The bar of the cycle, from 0. Negative during a count-in from a stop.
        bar: i32,
        /// The beat of the bar, from 0.
        beat: u8,
    },
    /// A cycle begins. Cycles are counted from 0 since the last stop.
    Cycle(u64),
    /// The loop starts or resumes.
    Play,
    /// The loop pauses.
    Pause,
    /// The loop stops.
    Stop,
    /// The loop jumps to another position in the cycle.
    Seek,
    /// The tempo changes.
    Tempo(Bpm),
    /// Another section begins.
    Section(SectionId),
    /// A take begins. This is always followed by [`TakeFinished`](Self::TakeFinished),
    /// [`TakeEmpty`](Self::TakeEmpty) or [`TakeCancelled`](Self::TakeCancelled).
    TakeStarted(RecordingId),
    /// A take ends, and becomes this recording or is added to it.
    TakeFinished(RecordingId),
    /// A take ends with no notes and no sound. If the loop is still armed, the take begins again.
    TakeEmpty(RecordingId),
    /// The take in progress is cancelled or undone, or the loop is disarmed.
    TakeCancelled,
    /// A take of audio is being finished early, and what it has so far is kept. Its input has been
    /// lost, the disk is full, or it has reached the limit of its length.
    TakeCutShort(RecordingId),
    /// The audio input has failed, or has stopped delivering audio.
    InputLost,
    /// A measurement of the round trip has ended. It gives the seconds, unless the clicks were not
    /// heard.
    RoundTripMeasured(Option<f64>),
}

/// A change to the song that the machine made by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report {
    /// A note of a take has its final length. A note that is held past the take's end is reported
    /// after that end.
    Note(TakeInfo, Note),
    /// A piece of a take's curve is complete. The last pieces may be reported after the take's end.
    Segment(TakeInfo, Segment),
    /// The last frame of a take's clip has arrived. This always comes after the take's end.
    Clip(TakeInfo, InputClip),
    /// A take has ended with notes or sound. A free take also sets the tempo and its section's bars.
    TakeEnded(TakeInfo, Option<(Bpm, Bars)>),
    /// A take is thrown away.
    TakeCancelled(TakeInfo),
    /// The machine has applied a parameter change.
    ParamChanged(ParamChange),
    /// The machine has applied a parameter change that another player had queued.
    RemoteParamChanged(ParamChange),
    /// The machine has received a newly opened song. Earlier reports were about the previous song.
    Opened,
}

/// A clip whose audio is still in the input's history.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InputClip {
    pub(crate) range: InputRange,
    /// The clip's place in its recording, where it may run past the end.
    pub(crate) placement: Placement,
    /// The recording's length when the clip was recorded.
    pub(crate) loop_length: Ticks,
}

impl InputClip {
    /// Returns the clip's placement, or its two parts if it crosses the end of the recording.
    pub(crate) fn placements(&self) -> impl Iterator<Item = Placement> + use<> {
        let (first, second) = self.placement.wrapped(self.loop_length);
        [first].into_iter().chain(second)
    }
}

/// Identifies the take that a report is about, and the section and recording that it belongs to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TakeInfo {
    pub(crate) id: TakeId,
    pub(crate) section: SectionId,
    pub(crate) recording: RecordingId,
    /// The timing that the take's notes are replayed with, which follows later edits.
    pub(crate) timing: Timing,
    /// The transposition of the recording that the take is overdubbed onto.
    pub(crate) transpose: Semitones,
}

impl TakeInfo {
    /// Returns the recording that the take makes or adds to.
    pub fn recording(&self) -> RecordingId {
        self.recording
    }

    /// Returns the mix that the take is replayed with, until the song holds the take's recording.
    pub(crate) fn mix(&self) -> Mix {
        Mix { transpose: self.transpose, ..Mix::default() }
    }

    pub(crate) fn blank_recording(&self) -> Recording {
        let mut recording = Recording::new(self.recording, vec![], None);
        recording.set_timing(self.timing);
        recording.mix = self.mix();
        recording
    }
}

/// Writes to a sink. It stamps each output with the current frame, and counts the reports.
pub(super) struct SinkWriter<'a> {
    pub sink: &'a mut dyn Sink,
    pub frame: Frames,
    pub reports: u64,
}

impl SinkWriter<'_> {
    pub fn signal(&mut self, signal: Signal) {
        self.sink.signal(self.frame, signal);
    }

    pub fn event(&mut self, event: MachineEvent) {
        self.signal(Signal::Machine(event));
    }

    /// Sends a report, and returns its number. Reports are numbered from 1.
    pub fn report(&mut self, report: Report) -> u64 {
        self.sink.report(self.frame, report);
        self.reports += 1;
        self.reports
    }
}
