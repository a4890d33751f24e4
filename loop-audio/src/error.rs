use loop_core::RecordingId;
use note_library::{Problem, UnknownNote};

use crate::config::INSTRUMENTS;

/// The reason why a call was refused. A refused call changes nothing, and the engine keeps playing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value out of range, or an edit that the song does not allow.
    #[error(transparent)]
    Song(#[from] loop_core::Error),
    /// A file that cannot be read or written, with the place and the cause.
    #[error(transparent)]
    File(#[from] Problem),
    /// A note that the instrument lacks.
    #[error(transparent)]
    UnknownNote(#[from] UnknownNote),
    /// No instrument has this name.
    #[error("there is no instrument {0:?}")]
    NoInstrument(String),
    /// No emitter has this name.
    #[error("there is no emitter {0:?}")]
    NoEmitter(String),
    /// The bank has no cue of this name or id.
    #[error("there is no cue {0}")]
    NoCue(String),
    /// The bank has no scheme of this name or id.
    #[error("there is no scheme {0}")]
    NoScheme(String),
    /// A [`Scene`](crate::Scene) was asked for a cue after another bank was loaded.
    #[error("another bank has been loaded since this scene's")]
    BankReplaced,
    /// A bus was asked to duck under itself, or one of the two buses is the master.
    #[error("ducking needs two different buses, and neither may be Master")]
    CannotDuck,
    /// A song gives no preset for an instrument, and the game has not added that instrument.
    #[error(
        "the song gives no preset for {0:?}: name one, or add that instrument before opening it"
    )]
    NoPreset(String),
    /// Another instrument has this name.
    #[error("there is already an instrument {0:?}")]
    InstrumentExists(String),
    /// The audio thread has not taken the earlier commands yet. Try again once it has run.
    #[error("the audio thread's queue is full")]
    QueueFull,
    /// The [`Renderer`](crate::Renderer), or the output that held it, has been dropped.
    #[error("the renderer has been dropped, so nothing can sound")]
    NoRenderer,
    /// The action cannot wait for a beat, a bar or a cycle.
    #[error("only cues and transport, tempo, section, take and recording mix actions can wait")]
    NotQueueable,
    /// The action is not a note or a release, so it cannot be scheduled.
    #[error("only Strike, Hold, Press and a release can be scheduled")]
    NotSchedulable,
    /// The action does not set one number or one switch.
    #[error("the action does not set one number or one switch")]
    NotASetting,
    /// The action does not set a switch, so it cannot be toggled.
    #[error("only Play, Record and an action that takes true or false can be toggled")]
    NotASwitch,
    /// The call needs an audio input.
    #[error("no audio input is open")]
    NoInput,
    /// A microphone could not be opened, for this reason.
    #[error("the microphone cannot be opened: {0}")]
    Microphone(String),
    /// An instrument cannot be made from this recording, because it lacks the thing that is named.
    #[error("recording {} has no {}", .0.0, .1)]
    NotSampled(RecordingId, &'static str),
    /// Only the host of a shared loop can do the thing that is named.
    #[error("a guest cannot {0}; leave the shared loop first")]
    NotForAGuest(&'static str),
    /// The engine has a [`Session`](crate::share::Session) already.
    #[error("the engine is already in a shared loop")]
    AlreadyShared,
    /// A player's name is empty or too long, or has a control character.
    #[error("a player's name needs 1 to 64 characters, and no control character")]
    PlayerName,
    /// A button cannot perform this action.
    #[error("a button cannot load files, make instruments or move sticks")]
    NotForAButton,
    /// A [`PoseRun`](crate::PoseRun) is damaged, or was performed outside a script.
    #[error("packed poses can be played only by a script, and only as they were logged")]
    PackedPoses,
    /// The call would exceed one of the engine's limits.
    #[error("an engine holds at most {limit} {what}")]
    TooMany {
        /// The name of the things that are limited, such as `"emitters"`.
        what: &'static str,
        /// The maximum number of those things.
        limit: usize,
    },
    /// [`Config::log_performance`](crate::Config::log_performance) is off.
    #[error("the engine was made without `log_performance`")]
    NoLog,
}

impl Error {
    pub(crate) const TOO_MANY_INSTRUMENTS: Self =
        Self::TooMany { what: "instruments", limit: INSTRUMENTS };
}

/// Returns `value` if it is [in range](loop_core::Error::check_range), and an error otherwise.
pub(crate) fn check<T>(what: &'static str, value: T, min: T, max: T) -> Result<T, Error>
where
    T: Copy + PartialOrd + Into<f64>,
{
    loop_core::Error::check_range(what, value, min, max)?;
    Ok(value)
}
