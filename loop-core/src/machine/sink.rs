//! What comes out of the machine.

use crate::{
    InstrumentId, NoteId, RecordingId, SectionId,
    id::TakeId,
    param::ParamChange,
    song::{Key, Mix, Note, Pan, Quantize, Recording, Semitones, Velocity, Volume},
    time::{Bars, Bpm, Frames},
};

/// What the machine plays on.
pub trait Sink {
    /// Something happens on `frame`. Frames never go backwards.
    fn signal(&mut self, frame: Frames, signal: Signal);

    /// A report for the [`Editor`](crate::Editor), which must get every one, in order.
    fn report(&mut self, frame: Frames, report: Report);

    /// Whether transposing applies to this instrument.
    fn is_pitched(&self, instrument: InstrumentId) -> bool;
}

/// Something to sound or to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Signal {
    /// A note starts. It gets exactly one [`Release`](Self::Release).
    Start(PlayedNote, Volume, Pan),
    /// A note is released. An impact note's release comes a tenth of a second after its start.
    Release(PlayedNote),
    /// A recording falls silent, and what still rings of it should fade.
    Silence(RecordingId),
    /// A recording's level or place changes, for what still rings of it too.
    Mix(RecordingId, Volume, Pan),
    /// The metronome sounds.
    Click {
        /// Whether this is the first beat of a bar.
        accent: bool,
    },
    /// News of the machine itself.
    Machine(MachineEvent),
}

/// A note as it sounds, live or replayed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlayedNote {
    /// The same for its start and its release.
    pub id: NoteId,
    /// What it sounds on.
    pub instrument: InstrumentId,
    /// Which key or drum, after transposing.
    pub key: Key,
    /// How hard.
    pub velocity: Velocity,
    /// Whether it is a sustained note rather than an impact note.
    pub sustained: bool,
    /// The recording that plays it, or `None` for the player.
    pub recording: Option<RecordingId>,
}

/// News of the loop machine.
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
    /// A cycle begins. They are counted from 0 since the last stop.
    Cycle(u64),
    /// The loop starts or resumes.
    Play,
    /// The loop pauses.
    Pause,
    /// The loop stops.
    Stop,
    /// The loop jumps to another place in the cycle.
    Seek,
    /// The tempo changes.
    Tempo(Bpm),
    /// Another section begins.
    Section(SectionId),
    /// A take begins. One of the next three events ends it.
    TakeStarted(RecordingId),
    /// A take is kept as, or in, this recording.
    TakeFinished(RecordingId),
    /// A take ends with no notes. If the loop is still armed, it begins again.
    TakeEmpty(RecordingId),
    /// The take in progress is cancelled or undone, or the loop is disarmed.
    TakeCancelled,
}

/// A change to the song that the machine made by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Report {
    /// A note of a take is complete. One held past the take's end is reported after that end.
    Note(TakeInfo, Note),
    /// A take is kept. A free take also sets the tempo and its section's bars.
    TakeEnded(TakeInfo, Option<(Bpm, Bars)>),
    /// A take is thrown away.
    TakeCancelled(TakeInfo),
    /// A queued edit has been made.
    ParamChanged(ParamChange),
    /// The machine has the song that was opened. Earlier reports were about the one before.
    Opened,
}

/// Which take a report is about, and where it goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TakeInfo {
    pub(crate) id: TakeId,
    pub(crate) section: SectionId,
    pub(crate) recording: RecordingId,
    pub(crate) quantize: Option<Quantize>,
    /// The transposition of the recording that it is overdubbed onto.
    pub(crate) transpose: Semitones,
}

impl TakeInfo {
    /// How the take is played back while the song lacks its recording.
    pub(crate) fn mix(&self) -> Mix {
        Mix { transpose: self.transpose, ..Mix::default() }
    }

    pub(crate) fn blank_recording(&self) -> Recording {
        let mut recording = Recording::new(self.recording, vec![], self.quantize);
        recording.mix = self.mix();
        recording
    }
}

/// A stage at one frame, which numbers the reports.
pub(super) struct Out<'a> {
    pub sink: &'a mut dyn Sink,
    pub frame: Frames,
    pub reports: u64,
}

impl Out<'_> {
    pub fn signal(&mut self, signal: Signal) {
        self.sink.signal(self.frame, signal);
    }

    pub fn event(&mut self, event: MachineEvent) {
        self.signal(Signal::Machine(event));
    }

    /// Returns the report's number, from 1.
    pub fn report(&mut self, report: Report) -> u64 {
        self.sink.report(self.frame, report);
        self.reports += 1;
        self.reports
    }
}
