//! Everything that a game can ask of the engine, as data: actions, scripts of them, and the songs
//! that they open.
//!
//! Thread: any but audio. Imports: `prepared`.
#![allow(clippy::expect_used, reason = "not on the audio thread")]

mod axis;
mod cue_options;
mod expectation;
mod logged;
mod new_note;
mod note_ref;
mod remote;
mod script;
mod shared_preset;
mod song_file;
mod sound_name;
mod value;

use std::sync::Arc;

use loop_core::{
    Arpeggio, Arrangement, Audio, Bars, Bpm, ClipNoteId, Delta, Edit, Expression, Meter, Pan,
    Phase, PlayerNumber, Quantize, RecordingId, Rights, Scale, Semitones, TakePlan, Ticks,
    Velocity, Volume, When,
    hands::{Button, Pad, Region, StickId},
};
use note_library::{Bank, Bus, Preset};
use serde::{Deserialize, Serialize};

pub(crate) use self::new_note::{curve_of, kind_of};
pub(crate) use self::shared_preset::SharedPreset;
pub(crate) use self::song_file::{EarlierSounds, Instruments, count_notes, describe_lacking};
pub use self::{
    axis::Axis,
    cue_options::{CueOptions, CuePlace},
    expectation::{Expectation, LooperState, Side},
    logged::Logged,
    new_note::{NewCurve, NewNote, NoteTime},
    note_ref::NoteRef,
    remote::{ClockReading, Remote, RemoteLive},
    script::{PoseRun, Script, Step},
    song_file::SongFile,
    sound_name::{SoundName, SoundRef},
};
use crate::{
    Error,
    dsp::{Cone, Ducking, Falloff, Room},
    error::check,
    prepared::Hrtf,
};

type Name = Arc<str>;

/// One request that a game can make of the engine, as data.
///
/// ```
/// use loop_audio::{Action, Bpm, Config, Offline};
///
/// let offline = Offline::new(Config::default())?;
/// let engine = offline.engine();
/// engine.perform(Action::Tempo(Bpm::new(90.0)?))?;
/// engine.perform(r#"AddSection("chorus", 4)"#.parse::<Action>()?)?;
///
/// // A new song has one section, so "chorus" is the second.
/// let song = engine.looper().song();
/// assert_eq!(song.tempo, Bpm::new(90.0)?);
/// assert_eq!(song.sections().len(), 2);
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// The methods of handles such as [`Looper`](crate::Looper) make their changes by performing
/// actions, and a [`Script`] is a list of timed actions. An action refers to instruments, sections
/// and emitters by name.
///
/// [`str::parse`] reads an action as a script writes it, such as `Seek(0.5)`. It refuses an action
/// that names a file, but accepts a built-in name, as in `Bank("forest")`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Adds an instrument with this name, or gives an existing instrument another preset for its
    /// next notes. Recordings keep their sound, unless this is the same preset loaded again.
    #[serde(skip)]
    Instrument(Name, Preset),
    /// Releases an instrument's keys and removes it. Its recordings keep playing.
    RemoveInstrument(Name),
    /// Stops the loop, and opens this song with its instruments. If the previous song had unsaved
    /// work, this can be undone.
    #[serde(skip)]
    Open(Arc<SongFile>),
    /// Marks the current song as saved, so that opening another song need not keep it for undo.
    MarkSaved,

    /// Plays an impact note on an instrument.
    Strike(Name, NoteRef, Velocity),
    /// Starts a sustained note on an instrument.
    Press(Name, NoteRef, Velocity),
    /// Releases a key. If the key was pressed several times without a release, this ends the oldest
    /// press.
    Release(Name, NoteRef),
    /// Ends one press of a key that was pressed several times without a release. The oldest press
    /// has index 0.
    ReleaseNth(Name, NoteRef, usize),
    /// Releases all of an instrument's keys, lifts its pedal, and cancels its scheduled notes.
    ReleaseAll(Name),
    /// Presses or lifts an instrument's sustain pedal.
    Pedal(Name, bool),
    /// Plays a sustained note for this many quarter notes.
    Hold(Name, NoteRef, Velocity, f64),
    /// Moves an expression of all an instrument's live notes. `None` puts it at rest.
    Express(Name, Expression, Option<f32>),
    /// Moves an expression of the oldest press of one key.
    ExpressNote(Name, NoteRef, Expression, Option<f32>),
    /// Moves an expression of one press of a key, which is counted as for `ReleaseNth`.
    ExpressNth(Name, NoteRef, usize, Expression, Option<f32>),
    /// Performs a `Strike`, a `Hold`, a `Press` or a release later, on its exact frame. A `Press`
    /// needs its release even if it is cancelled.
    Schedule(NoteTime, Box<Action>),
    /// Cancels a scheduled note that has yet to start. The notes are numbered from 1, in the order
    /// in which they were scheduled. `None` cancels them all.
    Unschedule(Option<u64>),
    /// Makes an instrument play its held keys as a pattern, or with `None` as they are.
    Arpeggio(Name, Option<Arpeggio>),
    /// Makes an instrument's keys snap to a scale, or with `None` play as they are.
    Scale(Name, Option<Scale>),

    /// Gives the song a value from 0 to 1 for an instrument's controller with this number. `None`
    /// restores the preset's default.
    Controller(Name, u8, Option<f32>),
    /// Sets an instrument's volume.
    InstrumentVolume(Name, Volume),
    /// Pans an instrument between left and right.
    InstrumentPan(Name, Pan),
    /// Mutes or unmutes an instrument.
    InstrumentMute(Name, bool),
    /// Sets the cutoff of an instrument's low-pass filter in Hz. `None` turns the filter off.
    InstrumentLowPass(Name, Option<f32>),
    /// Sets how much of an instrument goes to the reverb.
    InstrumentReverb(Name, Volume),
    /// Sets how much of an instrument goes to the delay.
    InstrumentDelay(Name, Volume),

    /// Starts playing from the loop's current position.
    Play,
    /// Pauses the loop at its current position.
    Pause,
    /// Stops the loop and returns to the start. A take in progress is kept.
    Stop,
    /// Stops after this many cycles, counting the current one. The last notes play to their end.
    StopAfter(u32),
    /// Jumps to this position in the cycle.
    Seek(Phase),
    /// Sets the tempo.
    Tempo(Bpm),
    /// Registers one tap on the beat. From the second tap in a row, the taps set the tempo.
    Tap,
    /// Brings the loop into step with a reading of an outside clock.
    Follow(ClockReading),
    /// Sets the metre.
    Meter(Meter),
    /// Turns the click on or off.
    Metronome(bool),

    /// Arms a take.
    Record(TakePlan),
    /// Ends the take in progress and keeps it.
    FinishTake,
    /// Disarms, and discards the take in progress.
    CancelTake,
    /// Makes a recording from the notes and the sound that were just played.
    Capture,

    /// Plays this audio into the input from now on, as a microphone with no latency would. With
    /// `None` it closes the input, whatever is feeding it.
    #[serde(skip)]
    Input(Option<Audio>),
    /// Sets the input's linear gain, from 0 to 16.
    InputGain(f32),
    /// Sets the level above which the input counts as sound, from 0 to 1.
    InputThreshold(f32),
    /// Sets the volume at which the input is heard as it arrives. At 0, monitoring is off.
    Monitor(Volume),
    /// Sets the seconds from playing a sound to its return at the input. With `None`, the engine
    /// adds up the latencies that the devices report.
    RoundTrip(Option<f64>),
    /// Plays three clicks, and sets the round trip by their return at the input.
    MeasureRoundTrip,
    /// Adds audio to a section as a recording that lasts this many quarter notes, under the next
    /// number.
    #[serde(skip)]
    AddAudio(Name, Audio, f64),
    /// Makes an instrument of this name that plays a recording's loudest note in tune.
    MakeKeyboard(RecordingId, Name),
    /// Makes an instrument of this name that plays each stroke of a recording on a key of its own.
    MakeKit(RecordingId, Name),
    /// Repeats something that an engine did by itself. Only a performance log needs this action.
    Logged(Logged),

    /// Sets what the guest with this name may change in a song that this engine hosts. With `None`,
    /// it sets the rights of every guest who has none of their own.
    Rights(Option<Name>, Rights),
    /// Sets when other players' live notes sound: as they arrive, or a beat, a bar or a cycle after
    /// they were played.
    RemoteNotes(When),
    /// Repeats something that a session did. Only a performance log needs this action, and the next
    /// two.
    Remote(Box<Remote>),
    /// Gives an instrument another player's preset, without changing what it plays live.
    #[serde(skip)]
    RemoteSound(Name, Preset),
    /// Makes other players' changes to the song. With a player's number, the changes are the start
    /// of that player's take, which is played but not kept.
    #[serde(skip)]
    RemoteEdit(Option<PlayerNumber>, Arc<Delta>),

    /// Mutes or unmutes a recording.
    Mute(RecordingId, bool),
    /// Turns a recording's solo on or off.
    Solo(RecordingId, bool),
    /// Sets a recording's level.
    Volume(RecordingId, Volume),
    /// Pans a recording between left and right.
    Pan(RecordingId, Pan),
    /// Transposes a recording.
    Transpose(RecordingId, Semitones),
    /// Quantises a recording, or restores its timing.
    Quantize(RecordingId, Option<Quantize>),
    /// Moves a recording's notes from the first instrument to the current preset of the second.
    /// Both may be the same instrument.
    SwapInstrument(RecordingId, Name, Name),
    /// Sets a recording's name.
    Rename(RecordingId, Name),
    /// Deletes a recording.
    Delete(RecordingId),
    /// Gives a recording a length of its own in quarter notes, or with `None` its section's.
    Length(RecordingId, Option<f64>),
    /// Moves a recording later by this many quarter notes, or earlier if they are negative.
    Shift(RecordingId, f64),
    /// Makes a recording play backwards.
    Reverse(RecordingId),
    /// Makes a recording this many times as fast, and as many times shorter.
    Speed(RecordingId, f64),
    /// Moves the second recording's notes and curves into the first, and deletes the second.
    Merge(RecordingId, RecordingId),
    /// Adds a recording of these notes to a section, under the next number.
    Insert(Name, Vec<NewNote>),
    /// Replaces the curves that move a recording's notes on an instrument.
    Curves(RecordingId, Name, Vec<NewCurve>),

    /// Adds a note to a recording.
    AddNote(RecordingId, NewNote),
    /// Replaces a note. It keeps its id and its own curves.
    ChangeNote(RecordingId, ClipNoteId, NewNote),
    /// Moves a note to this beat.
    MoveNote(RecordingId, ClipNoteId, f64),
    /// Sets a note's length in quarter notes. `None` makes it an impact note.
    ResizeNote(RecordingId, ClipNoteId, Option<f64>),
    /// Deletes a note.
    DeleteNote(RecordingId, ClipNoteId),

    /// Adds an empty section.
    AddSection(Name, Bars),
    /// Copies a section under a new name.
    CopySection(Name, Name),
    /// Renames a section.
    RenameSection(Name, Name),
    /// Moves a section to this index in the list of sections.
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
    /// Cancels the queued switch.
    CancelSwitch,
    /// Cancels every queued action, except an armed take and cues that wait for a beat.
    CancelQueued,
    /// Sets the arrangement, and follows it from the next cycle.
    Arrange(Arrangement),
    /// Follows the arrangement from its first step.
    FollowArrangement,

    /// Adds a named pad that strikes an instrument's note. It replaces any surface with that name.
    /// The first name is the pad's, and the second is the instrument's.
    Pad(Name, Name, NoteRef, Pad),
    /// Adds a named key that holds an instrument's note. It replaces any surface with that name.
    /// The first name is the key's, and the second is the instrument's.
    Key(Name, Name, NoteRef, Button),
    /// Adds a named button that performs an action. It replaces any surface with that name.
    Button(Name, Button, Box<Action>),
    /// Adds a named slider, which sets a value by a tip's place from its left to its right.
    Slider(Name, Region, Axis),
    /// Adds a named region, which sets up to three values by a tip's place along its X, Y and Z. If
    /// an instrument and a note are given, that note is held while a tip is inside.
    Region(Name, Region, Option<(Name, NoteRef)>, [Option<Axis>; 3]),
    /// Gives a surface a new position and orientation.
    MoveSurface(Name, [f32; 3], [f32; 4]),
    /// Removes a surface.
    RemoveSurface(Name),
    /// Reports the position of a stick's tip.
    Stick(StickId, [f32; 3]),
    /// Reports that a stick is no longer tracked.
    LoseStick(StickId),

    /// Undoes the last edit.
    Undo,
    /// Redoes the last undone edit.
    Redo,
    /// Forgets every step of undo and redo.
    ClearHistory,
    /// Flips the switch that an action sets, whatever value the action has. With `Play` it plays or
    /// pauses, and with `Record` it arms, disarms or finishes a take.
    Toggle(Box<Action>),
    /// Performs an action on the next beat, bar or cycle.
    Queue(When, Box<Action>),
    /// Checks something, in a script that is run as a test. Otherwise it does nothing.
    Expect(Expectation),
    /// Does nothing. A button with this action only reports its touches.
    Nothing,

    /// Adds an emitter at a position. Any emitter that already has this name is removed.
    Emitter(Name, [f32; 3]),
    /// Frees an emitter's name. The emitter itself lasts while an instrument or a recording uses
    /// it.
    RemoveEmitter(Name),
    /// Moves an emitter at once, with no doppler shift.
    Place(Name, [f32; 3]),
    /// Moves an emitter along a straight line, in this many seconds.
    Move(Name, [f32; 3], f32),
    /// Sets how far walls hide an emitter from the listener, from 0 to 1.
    Occlusion(Name, f32),
    /// Makes an emitter loudest in the direction of its aim, or with `None` the same all around.
    Cone(Name, Option<Cone>),
    /// Points an emitter's cone along a vector.
    Aim(Name, [f32; 3]),
    /// Sets an emitter's radius in metres.
    EmitterSize(Name, f32),
    /// Sets the metres beyond which an emitter is silent. With `None`, there is no limit.
    EmitterRange(Name, Option<f32>),
    /// Gives an emitter its own curve for fading with distance, or with `None` the listener's.
    EmitterFalloff(Name, Option<Falloff>),
    /// Gives an emitter its own rolloff, or with `None` the listener's.
    EmitterRolloff(Name, Option<f32>),
    /// Plays an instrument's next notes from an emitter, or in plain stereo with `None`.
    InstrumentEmitter(Name, Option<Name>),
    /// Plays a recording's next notes from an emitter, or from their instruments' positions with
    /// `None`.
    RecordingEmitter(RecordingId, Option<Name>),
    /// Sets whether an instrument's next notes follow the doppler shift.
    Doppler(Name, bool),
    /// Gives the listener a position and an orientation `[x, y, z, w]`, with no doppler shift.
    PlaceListener([f32; 3], [f32; 4]),
    /// Moves the listener along a straight line and turns it by the shortest rotation, in this many
    /// seconds.
    MoveListener([f32; 3], [f32; 4], f32),
    /// Holds many timed poses in the packed form that a long performance log uses. Only a script
    /// can perform this action.
    Poses(PoseRun),
    /// Renders emitters binaurally, or pans them between speakers.
    Headphones(bool),
    /// Sets the head-related transfer function (HRTF) that is used for headphones.
    #[serde(skip)]
    Hrtf(Hrtf),
    /// Sets the curve by which sounds fade with distance.
    Falloff(Falloff),
    /// Sets how fast sounds fade with distance.
    Rolloff(f32),
    /// Sets the lowest gain to which distance can fade a sound.
    Floor(f32),
    /// Scales speeds for the doppler shift.
    DopplerScale(f32),
    /// Sets the number of metres in one unit of the game's world.
    DistanceScale(f32),
    /// Scales how much the air dulls far sounds. At 0 it does not.
    Air(f32),
    /// Crossfades to a room, or with `None` to the open air.
    Room(Option<Box<Room>>),

    /// Adds a bank's instruments, and replaces the previous bank's cues and schemes.
    #[serde(skip)]
    Bank(Bank),
    /// Plays a cue.
    Cue(SoundRef, Volume),
    /// Plays a cue on an emitter.
    CueAt(SoundRef, Volume, Name),
    /// Plays a cue, attenuated for this distance but with no direction.
    CueFrom(SoundRef, Volume, f32),
    /// Plays a cue with any volume, pitch, filter and place.
    CueWith(SoundRef, CueOptions),
    /// Stops every sound of a cue.
    StopCue(SoundRef),
    /// Stops the sound of one action that played a cue. Those actions are numbered from
    /// 1, in the order in which they were performed.
    StopNthCue(u64),
    /// Glides the sound of one cue to another volume. Cues are numbered as for `StopNthCue`.
    NthCueVolume(u64, Volume),
    /// Glides the sound of one cue to another ratio of pitch and speed.
    NthCuePitch(u64, f32),
    /// Glides the cutoff of one cue's low-pass filter, in Hz. `None` turns the filter off.
    NthCueLowPass(u64, Option<f32>),
    /// Glides the sound of one cue to a position of its own.
    MoveNthCue(u64, [f32; 3]),
    /// Pauses or resumes the sound of one cue.
    PauseNthCue(u64, bool),
    /// Fades the sound of one cue out, in this many seconds.
    FadeNthCue(u64, f32),
    /// Changes to these schemes: none, one or two.
    Schemes(Vec<SoundRef>),
    /// Sets the hour of the game's day, from 0 to 23.
    Hour(u8),
    /// Begins or ends combat.
    Combat(bool),
    /// Repeats a song on the music bus, independently of the loop machine.
    #[serde(skip)]
    Soundtrack(Arc<SongFile>),
    /// Fades the soundtrack out.
    StopSoundtrack,
    /// Turns the sound on or off. While it is off, no note or cue starts.
    Sound(bool),
    /// Pauses or resumes the music bus.
    PauseMusic(bool),
    /// Pauses or resumes the cues, the schemes, the soundtrack and the loop machine.
    PauseScene(bool),
    /// Fades out the schemes, the soundtrack, looping cues and every paused sound, and ends combat.
    StopScene,

    /// Sets a bus's volume.
    BusVolume(Bus, Volume),
    /// Sets the cutoff of a bus's low-pass filter in Hz. `None` turns the filter off.
    LowPass(Bus, Option<f32>),
    /// Sets how much of a bus goes to the reverb.
    Reverb(Bus, Volume),
    /// Sets how much of a bus goes to the delay.
    Delay(Bus, Volume),
    /// Turns the first bus down while the second sounds, or with `None` stops doing so.
    Duck(Bus, Bus, Option<Ducking>),
    /// Sets the delay's time in quarter notes, and its feedback.
    Echo(f32, f32),
    /// Sets the delay's time alone.
    EchoTime(f32),
    /// Sets the delay's feedback alone.
    EchoFeedback(f32),

    /// Sets the output's latency in seconds. With `None`, the engine uses the latency that the
    /// output reports.
    Latency(Option<f64>),
    /// Sets how many seconds late the player usually plays. Their notes are recorded that much
    /// earlier.
    PlayerOffset(f64),
    /// Sets how many seconds late one instrument's player is. With `None`, `PlayerOffset` applies.
    InstrumentOffset(Name, Option<f64>),
    /// Registers one tap in time with the metronome. From the fourth tap in a row, the taps set the
    /// player's offset.
    Calibrate,
    /// Delays live notes by one callback, one block and this many seconds, which removes jitter.
    /// `None` turns the delay off.
    SteadyLatency(Option<f64>),
    /// Sets the megabytes that the engine's samples may take. This never changes the sound.
    SampleBudget(f32),
}

impl Action {
    /// Returns whether the action can wait for a beat, a bar or a cycle.
    pub(crate) fn can_wait(&self) -> bool {
        use Action::*;
        matches!(self, Play | Pause | Stop | Seek(_) | Tempo(_) | Metronome(_))
            || matches!(self, Record(_) | FinishTake | Switch(_) | FollowArrangement)
            || matches!(self, Mute(..) | Solo(..) | Volume(..) | Pan(..) | Transpose(..))
            || matches!(self, Cue(..) | CueAt(..) | CueFrom(..) | CueWith(..))
            || matches!(self, Toggle(it) if it.can_wait())
    }

    /// Returns whether the action gives the engine an input or a clip.
    pub(crate) fn brings_audio(&self) -> bool {
        match self {
            Self::Open(file) | Self::Soundtrack(file) => file.song().has_audio(),
            Self::RemoteEdit(_, delta) => !delta.audio.is_empty(),
            action => matches!(action, Self::Input(Some(_)) | Self::AddAudio(..)),
        }
    }

    /// Returns the instrument's name, if the action is one of the player's notes, pedals or
    /// expressions.
    pub(crate) fn live_instrument(&self) -> Option<&Name> {
        use Action::*;
        match self {
            Strike(name, ..) | Press(name, ..) | Release(name, _) | ReleaseNth(name, ..) => {
                Some(name)
            }
            ReleaseAll(name) | Pedal(name, _) | Hold(name, ..) => Some(name),
            Express(name, ..) | ExpressNote(name, ..) | ExpressNth(name, ..) => Some(name),
            _ => None,
        }
    }

    /// Returns the action's edit, if that edit recalculates when notes sound. Such an edit is slow
    /// in a large song, so it is precomputed before the engine's lock is taken.
    pub(crate) fn retiming_edit(&self) -> Result<Option<Edit>, Error> {
        Ok(Some(match self {
            Self::Meter(meter) => Edit::SetMeter(*meter),
            Self::Bars(section, bars) => Edit::SetBars(section.clone(), *bars),
            Self::Double(section) => Edit::Double(section.clone()),
            Self::Quantize(id, quantize) => Edit::Quantize(*id, *quantize),
            Self::Length(id, beats) => {
                let length = beats.map(|it| Ticks::checked("a recording's length", it));
                Edit::SetLength(*id, length.transpose()?)
            }
            Self::Shift(id, beats) => {
                Edit::Shift(*id, Ticks::from_quarters(check("a shift", *beats, -1e7, 1e7)?))
            }
            Self::Reverse(id) => Edit::Reverse(*id),
            Self::Speed(id, speed) => {
                Edit::Stretch(*id, check("a speed", *speed, 0.0625, 16.0)?.recip())
            }
            _ => return Ok(None),
        }))
    }
}
