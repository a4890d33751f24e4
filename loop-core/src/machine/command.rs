//! What goes into the machine.

use serde::{Deserialize, Serialize};

use crate::{
    InstrumentId, NoteId, RecordingId, SectionId,
    id::TakeId,
    param::ParamChange,
    song::{InstrumentSet, Key, Quantize, Song, Velocity},
    time::{Cycle, Phase, Ticks},
};

/// Something for the machine to do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    /// Starts a live note.
    Start(LiveNote),
    /// Lets go of a key.
    Release(NoteId),
    /// Presses or lifts an instrument's sustain pedal.
    Pedal(InstrumentId, bool),
    /// Makes a change now, or queues it in place of any other of its kind.
    Change(When, Change),
    /// Forgets the queued section switch.
    CancelSwitch,
    /// Forgets every queued change.
    CancelQueued,
    /// Arms for takes, whose recordings are numbered from the one given.
    Record(TakePlan, RecordingId),
    /// Disarms, and throws away the take in progress.
    CancelTake,
    /// Like [`CancelTake`](Self::CancelTake), but the take is reported as ended, so that the editor
    /// can keep it in the history.
    WithdrawTake,
    /// Keeps the remembered live notes on these instruments out of any later capture.
    ForgetNotes(InstrumentSet),
    /// Turns the last cycle's worth of unrecorded live notes into this recording.
    Capture(RecordingId),
}

impl Command {
    /// Whether it is the player's note or pedal.
    pub(crate) fn is_live(self) -> bool {
        matches!(self, Self::Start(_) | Self::Release(_) | Self::Pedal(..))
    }
}

/// A note from the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiveNote {
    /// Chosen by the caller, and below 2⁶³: the machine numbers replayed notes from there.
    pub id: NoteId,
    /// What it is played on.
    pub instrument: InstrumentId,
    /// Which key or drum.
    pub key: Key,
    /// How hard.
    pub velocity: Velocity,
    /// Whether it lasts until a [`Command::Release`].
    pub sustained: bool,
    /// Whether transposing applies to its instrument.
    pub pitched: bool,
}

/// A change that can wait for a beat, a bar or a cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Plays from where the machine stands.
    Play,
    /// Halts and keeps the place.
    Pause,
    /// Halts and goes back to the start.
    Stop,
    /// Stops after this many cycles, counting the present one. Their last notes play out.
    StopAfter(u32),
    /// Jumps to a place in the cycle.
    Seek(Phase),
    /// Leaves the arrangement and enters a section's first bar, at the same place in the bar.
    Switch(SectionId),
    /// Follows the arrangement from its first step.
    Arrange,
    /// Turns the click on or off.
    Metronome(bool),
    /// Ends the take in progress, keeps it and disarms.
    FinishTake,
    /// Sets the tempo, or a parameter of a recording.
    Set(ParamChange),
}

impl Change {
    pub(super) fn is_switch(self) -> bool {
        matches!(self, Self::Switch(_) | Self::Arrange)
    }

    pub(super) fn overrides(self, other: Self) -> bool {
        match (self, other) {
            (Self::Set(this), Self::Set(that)) => this.overrides(that),
            _ if self.is_switch() => other.is_switch(),
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }
}

/// When something happens. Unless the loop is playing, every one of these means now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum When {
    /// At once.
    #[default]
    Now,
    /// On the next tick of the metronome.
    NextBeat,
    /// On the first beat of the next bar.
    NextBar,
    /// When `t` next comes round to 0.
    NextCycle,
}

/// How to record. The default is one take of the next cycle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TakePlan {
    /// When the take begins. It lasts one cycle from there.
    pub when: When,
    /// Begins with the first note instead, and starts a stopped loop there.
    pub on_first_note: bool,
    /// Bars of clicks before it begins, even with the metronome off.
    pub count_in: u8,
    /// How many takes to make in a row. Empty ones do not count.
    pub takes: u32,
    /// Adds the notes to this recording rather than making a new one.
    pub overdub: Option<RecordingId>,
    /// Quantises the new recording.
    pub quantize: Option<Quantize>,
    /// Begins at once and runs until it is finished; its length then sets the bars and the tempo.
    pub free: bool,
    /// Takes no note for an early downbeat. For a player that is never early, such as a file.
    pub exact: bool,
}

impl TakePlan {
    pub(super) fn count_in_length(&self, cycle: Cycle) -> Ticks {
        cycle.meter.bar() * self.count_in.into()
    }
}

impl Default for TakePlan {
    fn default() -> Self {
        When::NextCycle.into()
    }
}

impl From<When> for TakePlan {
    fn from(when: When) -> Self {
        Self {
            when,
            on_first_note: false,
            count_in: 0,
            takes: 1,
            overdub: None,
            quantize: None,
            free: false,
            exact: false,
        }
    }
}

/// A copy of the [`Editor`](crate::Editor)'s song, for the machine to play.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub(crate) song: Song,
    /// How many of the machine's reports the song reflects.
    pub(crate) reports_absorbed: u64,
    /// The takes that were undone before the editor had their reports. They must not sound.
    pub(crate) undone_takes: Vec<TakeId>,
    /// Whether it is the first of a song that has just been opened.
    pub(crate) opens: bool,
}
