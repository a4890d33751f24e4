use std::sync::Arc;

use loop_core::{
    Audio, Bus, Command, Frames, InputSpan, InstrumentId, MachineEvent, Moment, NoteId,
    ParamChange, PlayedNote, RecordingId, Requests, Snapshot, Timeline, Transport,
};

use super::{
    CUE_END_CHANNEL, METRONOME, PULSE_CHANNEL, SCENE_CHANNEL,
    input::{InputSource, RenderPages},
    load_meter::LoadMeter,
    output_clock::OutputClock,
    rate_span::RateSpan,
    scene_change::{SceneChange, Started},
    space_change::{EmitterId, SpaceChange},
};
use crate::{
    dsp::{Ducking, RoomMemory, RoomModel, Sends},
    prepared::{BankTable, Hrtf, Patch, PatchSlot, Soundtrack, StretchedAudio},
};

/// A message for the audio thread, and its timing.
pub(crate) struct TimedMessage {
    /// The frame on which the message takes effect. If that has passed, it takes effect at once.
    pub due: Frames,
    pub heard: Heard,
    /// True if the performance log needs a receipt that says when the message took effect.
    pub logged: bool,
    /// A position (ticket) in the queue of cue triggers. The message waits until every trigger
    /// before that position has been taken.
    pub after_triggers: u64,
    pub message: Message,
}

pub(crate) enum Message {
    Command(Command),
    Snapshot(Box<Snapshot>),
    /// A leader's timeline for the machine to follow, with the requests that its sender had seen.
    Timeline(Arc<Timeline>, Option<Requests>),
    /// Sets an instrument's sound, or with `None` frees the instrument's id.
    Instrument(InstrumentId, Option<InstrumentSound>),
    ScenePatch(PatchSlot, Box<Patch>),
    Scene(SceneChange),
    /// Sets a parameter that only the audio thread holds.
    Set(ParamChange),
    Sends(Box<Sends>),
    /// Turns the first bus down while the second sounds, or with `None` stops doing so.
    Duck(Bus, Bus, Option<Ducking>),
    Space(SpaceChange),
    RoomMemory(Box<RoomMemory>),
    Room(Option<Box<RoomModel>>),
    /// Assigns many recordings to emitters, or removes them, using only one slot of the queue.
    RecordingEmitters(RecordingEmitters),
    Hrtf(Hrtf),
    InputPages(Box<RenderPages>),
    /// Opens the audio input, or with `None` closes it.
    Input(Option<Box<InputSource>>),
    InputTiming(InputTiming),
    /// Plays the clicks that measure the round trip.
    Clicks(Audio),
    /// Replaces the copies that clips are played from.
    Stretched(Box<[StretchedAudio]>),
}

/// The delays of the audio input, in frames.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct InputTiming {
    /// The time from an output frame to the input frame that was played along with it.
    pub lag: i32,
    /// The time for which the audio thread lets a frame wait, in case the next one is late. It is a
    /// whole number of blocks.
    pub delay: i32,
}

pub(crate) type RecordingEmitters = Box<[(RecordingId, Option<EmitterId>)]>;

/// The patch that plays the notes of one [`InstrumentId`], and their settings in 3D space.
pub(crate) struct InstrumentSound {
    pub patch: Box<Patch>,
    pub pitched: bool,
    pub emitter: Option<EmitterId>,
    pub doppler: Option<bool>,
}

impl Message {
    /// Returns whether the message goes to the loop machine, so that the replica needs it too.
    pub fn is_for_machine(&self) -> bool {
        matches!(self, Self::Command(_) | Self::Snapshot(_) | Self::Timeline(..))
    }
}

/// The moment of the output that the player was hearing when they acted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Heard {
    At(Moment),
    /// This many frames before the message takes effect.
    Earlier(f64),
}

impl Heard {
    /// Returns the moment that was heard, for a message that takes effect on `frame`.
    pub fn moment(self, frame: Frames) -> Moment {
        match self {
            Self::At(moment) => moment,
            Self::Earlier(frames) => Moment::from_frames(frame.0 as f64 - frames),
        }
    }
}

/// A confirmation from the audio thread, which lets the replica and the performance log follow it.
/// Every live note causes a receipt, so the type is kept small.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Receipt {
    /// A message that is logged or is for the machine has taken effect. `heard` is the moment that
    /// was used for it.
    Applied { heard: Moment, logged: bool, for_machine: bool },
    /// The output has changed to this sample rate.
    Rate(u32),
    /// The machine has been told of the input's next page, or with `None` that it has closed.
    Input(Option<InputSpan>),
}

/// An event for the game. If the game reads too slowly and the queue fills, notifications are
/// dropped and counted.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Notification {
    Start(PlayedNote),
    Release(PlayedNote),
    Machine(MachineEvent),
    Scene(Started),
    /// The cue with this note and this name has ended.
    CueEnd(NoteId, u32),
    /// The MIDI clock has pulsed, this many pulses into the song if the loop is playing.
    Pulse(Option<u64>),
}

impl Notification {
    pub fn channel(&self) -> usize {
        match self {
            Self::Start(note) | Self::Release(note) => note.instrument.0.into(),
            Self::Machine(_) => METRONOME.0.into(),
            Self::Scene(_) => SCENE_CHANNEL,
            Self::CueEnd(..) => CUE_END_CHANNEL,
            Self::Pulse(_) => PULSE_CHANNEL,
        }
    }
}

/// Memory that the audio thread sends back, so that another thread frees it.
#[expect(dead_code, reason = "held only to be dropped")]
pub(crate) enum Garbage {
    Snapshot(Box<Snapshot>),
    Timeline(Arc<Timeline>),
    Patch(Box<Patch>),
    BankTable(Box<BankTable>),
    Soundtrack(Box<Soundtrack>),
    RecordingEmitters(RecordingEmitters),
    Hrtf(Hrtf),
    Room(Box<RoomModel>),
    Input(Box<InputSource>),
    Stretched(Box<[StretchedAudio]>),
}

/// The audio thread's state at the end of its last callback.
#[derive(Clone, Debug)]
pub(crate) struct Status {
    pub transport: Transport,
    /// The number of frames handed to the host. The transport is up to a block ahead of this.
    pub delivered: Frames,
    pub messages_taken: u64,
    pub clock: Option<OutputClock>,
    pub span: RateSpan,
    pub load_meter: LoadMeter,
    pub voices: usize,
    /// True if a filter or an effect may still be sounding, even if its voices have ended.
    pub ringing: bool,
    pub sounding_notes: usize,
    /// The number of scheduled notes and releases that are still to come, and of clips that wait for
    /// their input.
    pub coming_notes: usize,
    pub unrecorded_notes: u64,
    pub late_reads: u64,
    /// The frames by which the audio input is overdue.
    pub input_overdue: u64,
    /// The frame on which the last [`Message::Clicks`] began.
    pub clicks_began: Option<Frames>,
}
