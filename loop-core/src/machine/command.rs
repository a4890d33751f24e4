//! The machine's inputs: commands and snapshots.

use serde::{Deserialize, Serialize};

use super::{arpeggiator::Arpeggio, input::InputSpan};
use crate::{
    InstrumentId, NoteId, RecordingId, SectionId,
    id::TakeId,
    param::ParamChange,
    song::{Expression, InstrumentSet, Key, NoteGroup, PlayerNumber, Quantize, Song, Velocity},
    time::{Cycle, Frames, Phase, Ticks},
};

/// An instruction to the machine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    /// Starts a live note.
    Start(LiveNote),
    /// Releases a key.
    Release(NoteId),
    /// Presses or lifts an instrument's sustain pedal.
    Pedal(InstrumentId, bool),
    /// Moves an expression of live notes to a checked value, or with `None` puts it at rest.
    Express(Subject, Expression, Option<f32>),
    /// Holds a key under an arpeggiator, until its [`Release`](Self::Release).
    Arpeggiate(LiveNote, Arpeggio),
    /// Changes the arpeggio of the keys that are down on an instrument.
    SetArpeggio(InstrumentId, Arpeggio),
    /// Starts or releases a live note later.
    Schedule(Due, NoteCommand),
    /// Cancels a note that has yet to start, or with `None` all such notes.
    Unschedule(Option<NoteId>),
    /// Cancels the notes of these instruments that have yet to start, and ends those that wait for
    /// their release.
    ClearSchedule(InstrumentSet),
    /// Makes a change at once, or queues it. It replaces any queued change that sets the same
    /// thing.
    Change(When, Change),
    /// Cancels the queued section switch.
    CancelSwitch,
    /// Cancels every queued change.
    CancelQueued,
    /// Arms the recorder for a series of takes. Their recordings are numbered from the given id.
    Record(TakePlan, RecordingId),
    /// Disarms the recorder, and discards the take in progress.
    CancelTake,
    /// Like [`CancelTake`](Self::CancelTake), but the take is reported as ended, so that the editor
    /// can keep it in the history.
    WithdrawTake,
    /// Excludes the live notes played so far on these instruments from any later capture, and puts
    /// their expressions at rest.
    ForgetNotes(InstrumentSet),
    /// Turns the last cycle's worth of unrecorded live notes and sound into this recording.
    Capture(RecordingId),
    /// Tells of the audio input's next page, or with `None` that the input has closed.
    Input(Option<InputSpan>),
    /// Turns on or off the [pulses](super::Signal::Pulse) of a MIDI clock.
    Pulses(bool),
}

impl Command {
    /// Returns whether the command is one of the player's notes, pedals or expressions.
    pub(crate) fn is_live(self) -> bool {
        matches!(self, Self::Start(_) | Self::Release(_) | Self::Pedal(..) | Self::Express(..))
            || matches!(self, Self::Arpeggiate(..) | Self::Schedule(..))
    }

    /// Returns the live note that the command starts, now or later.
    pub fn note(self) -> Option<LiveNote> {
        match self {
            Self::Start(note) | Self::Arpeggiate(note, _) => Some(note),
            Self::Schedule(_, NoteCommand::Start(note, _)) => Some(note),
            _ => None,
        }
    }
}

/// The notes that an expression moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// A group of a recording's notes on an instrument, or with `None` all its live notes.
    Instrument(InstrumentId, Option<(RecordingId, NoteGroup)>),
    /// One sustained note.
    Note(NoteId),
}

impl Subject {
    /// Returns the subject for all of another player's live notes on an instrument.
    pub fn of_player(player: PlayerNumber, instrument: InstrumentId) -> Self {
        Self::Instrument(instrument, Some((player.live_owner(), NoteGroup::default())))
    }

    /// Returns whether a live expression with this subject is another player's.
    pub fn is_remote(self) -> bool {
        match self {
            Self::Instrument(_, owner) => owner.is_some(),
            Self::Note(id) => PlayerNumber::of_live_note(id).is_some(),
        }
    }
}

/// The start or the release of a live note, as it waits in the schedule.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoteCommand {
    /// Starts a note. If a length is given, the note is released after it.
    Start(LiveNote, Option<Ticks>),
    /// Releases a key. If its note has yet to start, that is cancelled.
    Release(NoteId),
}

/// The time for which a note is scheduled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Due {
    /// This frame of the output, or at once if that has passed.
    Frame(Frames),
    /// The next beat, bar or cycle, or at once if the loop is not playing.
    Next(When),
    /// The next time that the loop plays this position of the cycle.
    Beat(Ticks),
}

/// A note from the player.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiveNote {
    /// An id that the caller chooses. It must be below 2⁶², where the machine's own ids begin. A
    /// note with [another player's id](crate::PlayerNumber::live_note) sounds, but is not recorded.
    pub id: NoteId,
    /// The instrument that plays the note.
    pub instrument: InstrumentId,
    /// The note's key or drum.
    pub key: Key,
    /// The key switch that the player last pressed, if any.
    pub switch: Option<Key>,
    /// How hard the note is played.
    pub velocity: Velocity,
    /// Whether the note lasts until a [`Command::Release`].
    pub sustained: bool,
    /// Whether transposing applies to the note's instrument.
    pub pitched: bool,
}

/// A change that can wait for a beat, a bar or a cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Plays from the current position.
    Play,
    /// Halts the loop and keeps its position.
    Pause,
    /// Halts the loop and returns to the start.
    Stop,
    /// Stops after this many cycles, counting the present one. The last notes play to their end.
    StopAfter(u32),
    /// Jumps to a position in the cycle.
    Seek(Phase),
    /// Stops following the arrangement, and switches to a section's first bar at the same position
    /// within the bar.
    Switch(SectionId),
    /// Follows the arrangement from its first step.
    Arrange,
    /// Turns the click on or off.
    Metronome(bool),
    /// Ends the take in progress, keeps its notes and disarms the recorder.
    FinishTake,
    /// Sets the tempo, or a parameter of a recording.
    Set(ParamChange),
    /// Works like [`Set`](Self::Set), for a change that another player has queued.
    RemoteSet(ParamChange),
}

impl Change {
    pub(super) fn is_switch(self) -> bool {
        matches!(self, Self::Switch(_) | Self::Arrange)
    }

    /// Returns whether this change replaces `other` in the queue.
    pub(super) fn overrides(self, other: Self) -> bool {
        match (self, other) {
            (Self::Set(this) | Self::RemoteSet(this), Self::Set(that) | Self::RemoteSet(that)) => {
                this.overrides(that)
            }
            _ if self.is_switch() => other.is_switch(),
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }
}

/// The time at which a change or a take starts. If the loop is not playing, every variant means at
/// once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum When {
    /// At once.
    #[default]
    Now,
    /// On the next beat.
    NextBeat,
    /// On the first beat of the next bar.
    NextBar,
    /// At the start of the next cycle, when `t` returns to 0.
    NextCycle,
}

/// The settings for a take or a series of takes. The default is one take of the next cycle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TakePlan {
    /// The time at which the take begins. It lasts one cycle, so a take that begins partway through
    /// the cycle continues across the cycle's end.
    pub when: When,
    /// Whether the take begins with the player's first note instead, or with the first sound at the
    /// audio input. That also starts a stopped loop.
    pub on_first_note: bool,
    /// The number of bars of clicks before the take, which sound even if the metronome is off. The
    /// count-in continues through a seek or a section switch.
    pub count_in: u8,
    /// The number of consecutive takes to make. Each becomes its own recording, and empty takes do
    /// not count.
    ///
    /// A note in the last 50 ms of a take stays in that take. If it would be that take's only note,
    /// it becomes the downbeat of the next take instead.
    pub takes: u32,
    /// A recording to add the notes to, instead of making a new one. If that recording is not in
    /// the section where the take starts, the notes make a new recording.
    ///
    /// The new notes replay at the pitch that was played, whatever the recording's transposition.
    /// To achieve that, they are stored with the opposite transposition. A note that this would
    /// take outside MIDI's range is moved by octaves.
    ///
    /// If the recording has a length of its own, the take lasts that long.
    pub overdub: Option<RecordingId>,
    /// The quantising settings for the new recording.
    pub quantize: Option<Quantize>,
    /// Whether this is a free take, which begins at once and runs until it is finished. Its length
    /// then sets the section's bars and the tempo: it becomes 1, 2, 4, 8… bars, whichever changes
    /// the tempo least.
    ///
    /// A free take lasts ten minutes at most, and needs an empty section.
    pub free: bool,
    /// Whether to turn off the rule that a slightly early note counts as the downbeat. Use this for
    /// a source that is never early, such as a file.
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
    /// The rule for numbering takes, while the song is shared.
    pub(crate) numbering: Option<TakeNumbering>,
    /// The number of the machine's reports that the editor had applied to `song`.
    pub(crate) reports_applied: u64,
    /// The takes that were undone before the editor had their reports. They must not sound.
    pub(crate) undone_takes: Vec<TakeId>,
    /// Whether this is the first snapshot of a song that has just been opened.
    pub(crate) opens_song: bool,
    /// Whether an edit led to the snapshot. One that only hands over a take must not change what
    /// sounds, because it may arrive at any time.
    pub(crate) is_edited: bool,
}

/// Keeps the takes of a shared song's players apart. A take's number names its curves, and decides
/// which of two curves is on top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TakeNumbering {
    pub player: PlayerNumber,
    /// The highest series that another player's curves have.
    pub after: u32,
}

impl TakeNumbering {
    /// The players take turns in blocks of this many series.
    const PLAYERS: u32 = 64;

    /// Returns the number of this player's next series of takes.
    pub(super) fn series_after(self, last: u32) -> u32 {
        let block = last.max(self.after) / Self::PLAYERS + 1;
        block * Self::PLAYERS + u32::from(self.player.0) % Self::PLAYERS
    }
}

impl Snapshot {
    /// Returns the song.
    pub fn song(&self) -> &Song {
        &self.song
    }
}
