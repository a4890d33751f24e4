use loop_core::{
    Command, Frames, InstrumentId, MachineEvent, Moment, PlayedNote, Report, Snapshot, Transport,
};

use super::{
    METRONOME, OutputClock, Pace, RateSpan, SCENE_CHANNEL,
    patch::{Patch, PatchSlot},
};
use crate::{
    scene::{MixerChange, SceneChange, Sends, Soundtrack, Started, Table},
    spatial::{Hrtf, SpaceChange},
};

/// A message for the audio thread, and its timing.
pub(crate) struct Order {
    /// It takes effect on this frame, or at once if that has passed.
    pub due: Frames,
    pub heard: Heard,
    /// Whether the journal is to say when it took effect.
    pub logged: bool,
    /// It waits until the triggers before this ticket have been taken.
    pub after_triggers: u64,
    pub message: Message,
}

pub(crate) enum Message {
    Command(Command),
    Snapshot(Box<Snapshot>),
    Patch { slot: InstrumentId, patch: Box<Patch>, pitched: bool },
    ScenePatch(PatchSlot, Box<Patch>),
    Scene(SceneChange),
    Mixer(MixerChange),
    Sends(Box<Sends>),
    Space(SpaceChange),
    Hrtf(Hrtf),
}

/// What the player was hearing when they acted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Heard {
    At(Moment),
    /// This many frames before the order takes effect.
    Earlier(f64),
}

/// What the control side must not miss.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Entry {
    Report(Report),
    /// A logged order took effect, as heard at this moment.
    Landed(Moment),
}

/// What a slow reader may miss.
#[derive(Clone, Copy, Debug)]
pub(crate) enum News {
    Start(PlayedNote),
    Release(PlayedNote),
    Machine(MachineEvent),
    Scene(Started),
}

impl News {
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
pub(crate) enum Spent {
    Snapshot(Box<Snapshot>),
    Patch(Box<Patch>),
    Table(Box<Table>),
    Soundtrack(Box<Soundtrack>),
    Hrtf(Hrtf),
}

/// The audio thread at the end of its last callback.
#[derive(Clone, Debug)]
pub(crate) struct Status {
    pub transport: Transport,
    /// The frames handed to the host. The transport is up to a block further on.
    pub delivered: Frames,
    pub orders_taken: u64,
    pub clock: Option<OutputClock>,
    pub span: RateSpan,
    pub pace: Pace,
    pub voices: usize,
    /// Whether a filter has more to give of voices that have ended.
    pub ringing: bool,
    pub sounding_notes: usize,
    pub unrecorded_notes: u64,
    pub late_reads: u64,
}
