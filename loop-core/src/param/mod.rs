//! Numbers with a range: the parameters that a game can set, and the unit types such as `Volume`.
//!
//! A number is checked once, where it enters, so the audio thread never meets a NaN.
//!
//! Thread: any. Imports: none.

mod table;
mod units;

use serde::{Deserialize, Serialize};

pub use self::table::{Param, ParamSpec};
pub(crate) use self::units::{Unsaved, stored_as_text, unit};
use crate::{Bus, Error, InstrumentId, RecordingId};

/// The thing that a parameter is set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Target {
    /// The song as a whole.
    Song,
    /// One recording of the song.
    Recording(RecordingId),
    /// The instrument that this id belongs to.
    Instrument(InstrumentId),
    /// The controller with this number, from 0 to 127, of the sound that has this id.
    Controller(InstrumentId, u8),
    /// One bus of the mixer.
    Bus(Bus),
    /// The effects that all buses share.
    SendEffects,
    /// The listener.
    Listener,
    /// The emitter that has this number within its engine.
    Emitter(u16),
    /// The scene's cues and schemes.
    Scene,
    /// The engine's latency compensation.
    Timing,
    /// The audio input.
    Input,
    /// The memory that the engine's samples take.
    Memory,
}

/// A value that is within the range of its parameter. A switch is 0 for off and 1 for on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value(f64);

impl Value {
    /// The value of a parameter that is unset, such as a filter that is off. No range includes
    /// infinity, and using it in place of an `Option` keeps a queued change small.
    const UNSET: Self = Self(f64::INFINITY);

    /// Returns the number, or `None` if the parameter is unset.
    pub fn optional(self) -> Option<f64> {
        (self != Self::UNSET).then_some(self.0)
    }

    /// Returns the number, for a parameter that cannot be unset.
    pub fn number(self) -> f64 {
        self.optional().unwrap_or_default()
    }

    /// Returns whether a switch is on.
    pub fn is_on(self) -> bool {
        self.number() != 0.0
    }
}

impl Param {
    /// Returns the value that the parameter has until it is set.
    pub fn default_value(self) -> Value {
        self.spec().default.map_or(Value::UNSET, Value)
    }

    /// Checks a number against the parameter's range. `None` gives the parameter's default, which
    /// may be unset.
    pub fn check(self, number: Option<f64>) -> Result<Value, Error> {
        let (Some(number), ParamSpec { name, min, max, .. }) = (number, self.spec()) else {
            return Ok(self.default_value());
        };
        Error::check_range(name, number, min, max).map(|()| Value(number))
    }
}

/// A new value for one parameter of one target. It holds no heap memory, so the audio thread can
/// queue it and apply it on a beat.
///
/// ```
/// use loop_core::{Param, ParamChange, Song, Target};
///
/// let mut song = Song::default();
/// let previous = song.set(ParamChange::new(Target::Song, Param::Tempo, 96)?);
/// assert_eq!((song.tempo.get(), previous.unwrap().value().number()), (96.0, 120.0));
/// assert!(ParamChange::new(Target::Song, Param::Tempo, 0).is_err());
/// # Ok::<(), loop_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "UncheckedChange", into = "UncheckedChange")]
pub struct ParamChange {
    target: Target,
    param: Param,
    value: Value,
}

impl ParamChange {
    /// Creates a change. Fails if the value is outside the parameter's range.
    pub fn new(target: Target, param: Param, value: impl Into<f64>) -> Result<Self, Error> {
        Self::optional(target, param, Some(value))
    }

    /// Works like [`new`](Self::new), for a parameter that `None` unsets.
    pub fn optional(
        target: Target,
        param: Param,
        value: Option<impl Into<f64>>,
    ) -> Result<Self, Error> {
        if let Target::Controller(_, number) = target {
            Error::check_range("a controller's number", number, 0, 127)?;
        }
        Ok(Self { target, param, value: param.check(value.map(Into::into))? })
    }

    /// Creates a change without the range check, for a value that comes from a unit type and so is
    /// already in range.
    pub(crate) fn of_checked(target: Target, param: Param, value: impl Into<f64>) -> Self {
        Self { target, param, value: Value(value.into()) }
    }

    /// Returns the same change for another target.
    pub fn with_target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    pub(crate) fn with_value(self, value: Value) -> Self {
        Self { value, ..self }
    }

    /// Returns the thing that the parameter is set on.
    pub fn target(self) -> Target {
        self.target
    }

    /// Returns the parameter that is set.
    pub fn param(self) -> Param {
        self.param
    }

    /// Returns the new value.
    pub fn value(self) -> Value {
        self.value
    }

    /// Returns whether both changes set the same parameter of the same target.
    pub(crate) fn overrides(self, other: Self) -> bool {
        (self.target, self.param) == (other.target, other.param)
    }
}

type UncheckedChange = (Target, Param, Option<f64>);

impl TryFrom<UncheckedChange> for ParamChange {
    type Error = Error;

    fn try_from((target, param, value): UncheckedChange) -> Result<Self, Error> {
        Self::optional(target, param, value)
    }
}

impl From<ParamChange> for UncheckedChange {
    fn from(change: ParamChange) -> Self {
        (change.target, change.param, change.value.optional())
    }
}
