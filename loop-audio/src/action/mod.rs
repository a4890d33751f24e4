//! Everything that a game can ask of the engine, as data: actions, scripts of them, and the songs
//! that they open.
//!
//! Thread: any but audio. Imports: `prepared`.
#![allow(clippy::expect_used, reason = "not on the audio thread")]

mod note_ref;
mod script;
mod song_file;
mod sound_name;

use std::sync::Arc;

use loop_core::{
    Arrangement, Bars, Bpm, Edit, Meter, Pan, Phase, Quantize, RecordingId, Semitones, TakePlan,
    Velocity, Volume,
    hands::{Button, Pad, StickId},
};
use note_library::{Bank, Bus, Preset};
use serde::{Deserialize, Serialize};

pub(crate) use self::song_file::{EarlierSounds, Instruments, count_notes, describe_lacking};
pub use self::{
    note_ref::NoteRef,
    script::{PoseRun, Script, Step},
    song_file::SongFile,
    sound_name::{SoundName, SoundRef},
};
use crate::{dsp::Falloff, prepared::Hrtf};

type Name = Arc<str>;

/// Anything a game can ask of the engine, as data.
///
/// Each method of a handle such as [`Looper`](crate::Looper) performs one of these, and a
/// [`Script`](crate::Script) is a list of them. Instruments, sections and emitters go by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Adds an instrument of this name, or gives it another preset for its next notes. Recordings
    /// keep their sound, unless this is the same preset loaded again.
    #[serde(skip)]
    Instrument(Name, Preset),
    /// Lets go of an instrument's keys and removes it. Its recordings play on.
    RemoveInstrument(Name),
    /// Stops, and starts over with this song and its instruments. Over unsaved work, it is an edit
    /// that can be undone.
    #[serde(skip)]
    Open(Arc<SongFile>),
    /// Says that the song as it stands is safe in a file, so that opening another need not keep it.
    MarkSaved,

    /// Plays an impact note on an instrument.
    Strike(Name, NoteRef, Velocity),
    /// Starts a sustained note on an instrument.
    Press(Name, NoteRef, Velocity),
    /// Lets go of a key. If it is down several times, this ends the oldest press.
    Release(Name, NoteRef),
    /// Ends the press of a key that has this many older ones still down.
    ReleaseNth(Name, NoteRef, usize),
    /// Lets go of all of an instrument's keys, and lifts its pedal.
    ReleaseAll(Name),
    /// Presses or lifts an instrument's sustain pedal.
    Pedal(Name, bool),

    /// Plays from where the loop stands.
    Play,
    /// Halts and keeps the place.
    Pause,
    /// Halts and goes back to the start. A take in progress is kept.
    Stop,
    /// Stops after this many cycles, counting the present one. Their last notes play out.
    StopAfter(u32),
    /// Jumps to this `t`.
    Seek(Phase),
    /// Sets the tempo.
    Tempo(Bpm),
    /// One tap of tap tempo.
    Tap,
    /// Sets the metre.
    Meter(Meter),
    /// Turns the click on or off.
    Metronome(bool),

    /// Arms for recording.
    Record(TakePlan),
    /// Ends the take in progress and keeps it.
    FinishTake,
    /// Disarms, and throws away the take in progress.
    CancelTake,
    /// Keeps what was just played as a recording.
    Capture,

    /// Mutes or unmutes a recording.
    Mute(RecordingId, bool),
    /// Turns a recording's solo on or off.
    Solo(RecordingId, bool),
    /// Sets a recording's level.
    Volume(RecordingId, Volume),
    /// Sets a recording's place between the speakers.
    Pan(RecordingId, Pan),
    /// Transposes a recording.
    Transpose(RecordingId, Semitones),
    /// Quantises a recording, or restores its timing.
    Quantize(RecordingId, Option<Quantize>),
    /// Moves a recording's notes from one instrument to the present sound of another, or of itself.
    SwapInstrument(RecordingId, Name, Name),
    /// Labels a recording.
    Rename(RecordingId, Name),
    /// Deletes a recording.
    Delete(RecordingId),

    /// Adds an empty section.
    AddSection(Name, Bars),
    /// Copies a section under a new name.
    CopySection(Name, Name),
    /// Renames a section.
    RenameSection(Name, Name),
    /// Moves a section so that this many come before it.
    MoveSection(Name, usize),
    /// Deletes a section.
    DeleteSection(Name),
    /// Deletes all of a section's recordings.
    ClearSection(Name),
    /// Sets a section's length.
    Bars(Name, Bars),
    /// Doubles a section's length and repeats its music.
    Double(Name),
    /// Switches to a section.
    Switch(Name),
    /// Forgets the queued switch.
    CancelSwitch,
    /// Forgets everything that is queued.
    CancelQueued,
    /// Sets the arrangement, and follows it from the next cycle.
    Arrange(Arrangement),
    /// Follows the arrangement from its first step.
    FollowArrangement,

    /// Adds a pad of this name that strikes an instrument's note, or replaces the surface.
    Pad(Name, Name, NoteRef, Pad),
    /// Adds a key of this name that holds an instrument's note, or replaces the surface.
    Key(Name, Name, NoteRef, Button),
    /// Adds a button of this name that performs an action, or replaces the surface.
    Button(Name, Button, Box<Action>),
    /// Gives a pad, a key or a button a new position and orientation.
    MoveSurface(Name, [f32; 3], [f32; 4]),
    /// Takes a pad, a key or a button away.
    RemoveSurface(Name),
    /// Says where a stick's tip is.
    Stick(StickId, [f32; 3]),
    /// Says that a stick is no longer tracked.
    LoseStick(StickId),

    /// Takes back the last edit.
    Undo,
    /// Makes the last undone edit again.
    Redo,

    /// Adds an emitter at a position. One that had this name is removed.
    Emitter(Name, [f32; 3]),
    /// Gives up an emitter's name. It lasts while an instrument or a recording is on it.
    RemoveEmitter(Name),
    /// Puts an emitter somewhere else, with no doppler shift.
    Place(Name, [f32; 3]),
    /// Moves an emitter along a straight line, in this many seconds.
    Move(Name, [f32; 3], f32),
    /// Puts an instrument's next notes on an emitter, or with `None` in plain stereo.
    InstrumentEmitter(Name, Option<Name>),
    /// Puts a recording's next notes on an emitter, or with `None` where their instruments are.
    RecordingEmitter(RecordingId, Option<Name>),
    /// Sets whether an instrument's next notes follow the doppler shift.
    Doppler(Name, bool),
    /// Gives the listener a position and an orientation `[x, y, z, w]`, with no doppler shift.
    PlaceListener([f32; 3], [f32; 4]),
    /// Moves the listener along a straight line and turns it the short way, in this many seconds.
    MoveListener([f32; 3], [f32; 4], f32),
    /// Many poses with their times, as a long performance log holds them. Only a script can play it.
    Poses(PoseRun),
    /// Renders emitters binaurally, or pans them between speakers.
    Headphones(bool),
    /// Sets the head that headphones are rendered with.
    #[serde(skip)]
    Hrtf(Hrtf),
    /// Sets the curve by which sounds fade with distance.
    Falloff(Falloff),
    /// Sets how fast they fade.
    Rolloff(f32),
    /// Sets the gain below which distance takes no sound.
    Floor(f32),
    /// Scales speeds for the doppler shift.
    DopplerScale(f32),
    /// Sets the metres in one unit of the game's world.
    DistanceScale(f32),

    /// Adds a bank's instruments, and puts its cues and schemes in place of the last bank's.
    #[serde(skip)]
    Bank(Bank),
    /// Plays a cue.
    Cue(SoundRef, Volume),
    /// Plays a cue on an emitter.
    CueAt(SoundRef, Volume, Name),
    /// Plays a cue as loud as it is at a distance.
    CueFrom(SoundRef, Volume, f32),
    /// Stops every sound of a cue.
    StopCue(SoundRef),
    /// Stops the sound of one `Cue`, `CueAt` or `CueFrom`. They are counted from 1.
    StopNthCue(u64),
    /// Changes to these schemes: none, one or two.
    Schemes(Vec<SoundRef>),
    /// Sets the hour of the game's day, from 0 to 23.
    Hour(u8),
    /// Begins or ends combat.
    Combat(bool),
    /// Repeats a song on the music bus, apart from the loop machine.
    #[serde(skip)]
    Soundtrack(Arc<SongFile>),
    /// Fades the soundtrack out.
    StopSoundtrack,
    /// Turns the sound on or off.
    Sound(bool),
    /// Pauses or resumes the music bus.
    PauseMusic(bool),
    /// Pauses or resumes the cues, the schemes, the soundtrack and the loop machine.
    PauseScene(bool),
    /// Fades the schemes, the soundtrack, looping cues and all that is paused, and ends combat.
    StopScene,

    /// Sets a bus's volume.
    BusVolume(Bus, Volume),
    /// Muffles a bus above a frequency, or with `None` does not.
    LowPass(Bus, Option<f32>),
    /// Sets how much of a bus goes to the reverb.
    Reverb(Bus, Volume),
    /// Sets how much of a bus goes to the delay.
    Delay(Bus, Volume),
    /// Sets the delay's time in quarter notes, and its feedback.
    Echo(f32, f32),

    /// Sets the output's latency in seconds, or with `None` trusts what the output reports.
    Latency(Option<f64>),
    /// Sets how many seconds late the player is.
    PlayerOffset(f64),
    /// Sets that for one instrument's player, or with `None` leaves it to `PlayerOffset`.
    InstrumentOffset(Name, Option<f64>),
    /// One tap to the click. From the fourth on, they set the player's offset.
    Calibrate,
    /// Delays live notes by one callback and this many seconds, for no jitter.
    SteadyLatency(Option<f64>),
}

impl Action {
    /// Returns whether the action can wait for a beat, a bar or a cycle.
    pub(crate) fn can_wait(&self) -> bool {
        use Action::*;
        matches!(self, Play | Pause | Stop | Seek(_) | Tempo(_) | Metronome(_))
            || matches!(self, Record(_) | FinishTake | Switch(_) | FollowArrangement)
            || matches!(self, Mute(..) | Solo(..) | Volume(..) | Pan(..) | Transpose(..))
            || matches!(self, Cue(..) | CueAt(..) | CueFrom(..))
    }

    /// Returns the instrument's name, if the action is one of the player's notes or pedals.
    pub(crate) fn live_instrument(&self) -> Option<&Name> {
        use Action::*;
        match self {
            Strike(name, ..) | Press(name, ..) | Release(name, _) | ReleaseNth(name, ..) => {
                Some(name)
            }
            ReleaseAll(name) | Pedal(name, _) => Some(name),
            _ => None,
        }
    }

    /// Returns the action's edit, if that edit works out again where notes sound. Such an edit takes
    /// long in a large song, so it is precomputed before the engine's lock is taken.
    pub(crate) fn retiming_edit(&self) -> Option<Edit> {
        Some(match self {
            Self::Meter(meter) => Edit::SetMeter(*meter),
            Self::Bars(section, bars) => Edit::SetBars(section.clone(), *bars),
            Self::Double(section) => Edit::Double(section.clone()),
            Self::Quantize(id, quantize) => Edit::Quantize(*id, *quantize),
            _ => return None,
        })
    }
}
