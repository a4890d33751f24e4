use loop_core::{
    Command, Frames, InstrumentId, MachineEvent, Moment, ParamChange, PlayedNote, RecordingId,
    Snapshot, Transport,
};

use super::{
    METRONOME, SCENE_CHANNEL,
    load_meter::LoadMeter,
    output_clock::OutputClock,
    rate_span::RateSpan,
    scene_change::{SceneChange, Started},
    space_change::{EmitterId, SpaceChange},
};
use crate::{
    dsp::Sends,
    prepared::{BankTable, Hrtf, Patch, PatchSlot, Soundtrack},
};

/// A message for the audio thread, and its timing.
pub(crate) struct TimedMessage {
    /// It takes effect on this frame, or at once if that has passed.
    pub due: Frames,
    pub heard: Heard,
    /// Whether the log has to know when it took effect.
    pub logged: bool,
    /// It waits until the triggers before this ticket have been taken.
    pub after_triggers: u64,
    pub message: Message,
}

pub(crate) enum Message {
    Command(Command),
    Snapshot(Box<Snapshot>),
    /// Gives an id its sound, or with `None` frees the id.
    Instrument(InstrumentId, Option<InstrumentSound>),
    ScenePatch(PatchSlot, Box<Patch>),
    Scene(SceneChange),
    /// Sets a parameter that only the audio thread holds.
    Set(ParamChange),
    Sends(Box<Sends>),
    Space(SpaceChange),
    /// Puts many recordings on emitters, or takes them off, with one place in the queue.
    RecordingEmitters(RecordingEmitters),
    Hrtf(Hrtf),
}

pub(crate) type RecordingEmitters = Box<[(RecordingId, Option<EmitterId>)]>;

/// What the notes of one [`InstrumentId`] sound like, and where.
pub(crate) struct InstrumentSound {
    pub patch: Box<Patch>,
    pub pitched: bool,
    pub emitter: Option<EmitterId>,
    pub doppler: Option<bool>,
}

impl Message {
    /// Whether it goes to the machine, so that the machine's replica needs it too.
    pub fn is_for_machine(&self) -> bool {
        matches!(self, Self::Command(_) | Self::Snapshot(_))
    }
}

/// What the player was hearing when they acted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Heard {
    At(Moment),
    /// This many frames before the order takes effect.
    Earlier(f64),
}

impl Heard {
    /// The moment that was heard, for an order that takes effect on `frame`.
    pub fn moment(self, frame: Frames) -> Moment {
        match self {
            Self::At(moment) => moment,
            Self::Earlier(frames) => Moment::from_frames(frame.0 as f64 - frames),
        }
    }
}

/// What the replica and the log have to know, to follow the audio thread. There is one for every
/// live note, so it is kept small.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Receipt {
    /// An order that is logged or is for the machine has taken effect, as heard at this moment.
    TimedMessage { heard: Moment, logged: bool, for_machine: bool },
    /// The output goes on at another rate.
    Rate(u32),
}

/// What a slow reader may miss.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Notification {
    Start(PlayedNote),
    Release(PlayedNote),
    Machine(MachineEvent),
    Scene(Started),
}

impl Notification {
    pub fn channel(&self) -> usize {
        match self {
            Self::Start(note) | Self::Release(note) => note.instrument.0.into(),
            Self::Machine(_) => METRONOME.0.into(),
            Self::Scene(_) => SCENE_CHANNEL,
        }
    }
}

/// Memory on its way back to be freed.
#[expect(dead_code, reason = "held only to be dropped")]
pub(crate) enum Garbage {
    Snapshot(Box<Snapshot>),
    Patch(Box<Patch>),
    BankTable(Box<BankTable>),
    Soundtrack(Box<Soundtrack>),
    RecordingEmitters(RecordingEmitters),
    Hrtf(Hrtf),
}

/// The audio thread at the end of its last callback.
#[derive(Clone, Debug)]
pub(crate) struct Status {
    pub transport: Transport,
    /// The frames handed to the host. The transport is up to a block further on.
    pub delivered: Frames,
    pub messages_taken: u64,
    pub clock: Option<OutputClock>,
    pub span: RateSpan,
    pub load_meter: LoadMeter,
    pub voices: usize,
    /// Whether a filter has more to give of voices that have ended.
    pub ringing: bool,
    pub sounding_notes: usize,
    pub unrecorded_notes: u64,
    pub late_reads: u64,
}
