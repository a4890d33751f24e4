use crate::{ClipNoteId, RecordingId};

/// A value or an edit that the loop machine refuses.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number outside its range, or not a number at all.
    #[error(
        "{what} must be from {} to {}, not {}",
        format_number(*.min), format_number(*.max), format_number(*.value)
    )]
    OutOfRange {
        /// The quantity, in words.
        what: &'static str,
        /// The value that was given.
        value: f64,
        /// The least value allowed.
        min: f64,
        /// The greatest value allowed.
        max: f64,
    },
    /// Text that is not a metre.
    #[error("{0:?} is not a meter: write 1 to 64 beats over 1, 2, 4, 8, 16 or 32, as in 3/4")]
    Meter(String),
    /// Text that is not a quantising grid.
    #[error("{0:?} is not a grid: write 1/4, 1/8, 1/16 or 1/32, with a T after it for triplets")]
    Grid(String),
    /// Text that is not a scale, and the modes that there are.
    #[error("{0:?} is not a scale: write a tonic such as C or F#, and then one of {1}")]
    Scale(String, String),
    /// The recording has no note with this id.
    #[error("recording {} has no note {}", .0.0, .1.0)]
    NoNote(RecordingId, ClipNoteId),
    /// Only a whole instrument has this expression.
    #[error("a single note has only Pitch, Pressure, Brightness and Gain")]
    NotOfANote,
    /// The recordings to merge are not two of one section.
    #[error("a merge needs two different recordings of the same section")]
    NotMergeable,
    /// The recordings to merge differ in length.
    #[error("recordings must have the same length to be merged")]
    UnequalLengths,
    /// The recordings to merge differ in a setting that a recording has only one of.
    #[error("recordings must have the same volume, pan, mute and solo to be merged")]
    UnequalMixes,
    /// A take is still adding to the recording that a merge would delete.
    #[error("recording {} is being overdubbed; merge it when the take has ended", .0.0)]
    BeingOverdubbed(RecordingId),
    /// No section has this name.
    #[error("there is no section {0:?}")]
    NoSection(String),
    /// Another section has this name.
    #[error("there is already a section {0:?}")]
    SectionExists(String),
    /// The only section cannot be deleted.
    #[error("a song needs at least one section")]
    LastSection,
    /// No recording has this number.
    #[error("there is no recording {}; a take becomes one when it ends", .0.0)]
    NoRecording(RecordingId),
    /// Another recording has this number.
    #[error("there is already a recording {}", .0.0)]
    RecordingExists(RecordingId),
    /// The pad or button has been removed.
    #[error("there is no such pad or button")]
    NoSurface,
    /// A free take needs an empty section, because it changes the cycle's length.
    #[error("a free take sets the cycle's length, so the section that is playing must be empty")]
    SectionNotEmpty,
    /// The song would exceed one of the [`limits`](crate::limits).
    #[error("a song holds at most {limit} {what}")]
    TooMany {
        /// The kind of item that there are too many of.
        what: &'static str,
        /// The most that a song may hold.
        limit: usize,
    },
    /// Another player's music would take too much memory or time.
    #[error("a player can share at most {limit} {what}")]
    TooMuchToShare {
        /// The kind of item that there are too many of.
        what: &'static str,
        /// The most that can be shared.
        limit: usize,
    },
    /// The host of a shared song has not given this guest the right to change the thing named.
    #[error("the host does not let you change {0}")]
    NotAllowed(&'static str),
    /// An edit would leave the song with parts that contradict each other.
    #[error("a song cannot have {0}")]
    Inconsistent(&'static str),
}

impl Error {
    /// Refuses a value outside `min..=max`, NaN included. `what` names the quantity in words.
    pub fn check_range<T>(what: &'static str, value: T, min: T, max: T) -> Result<(), Self>
    where
        T: PartialOrd + Into<f64>,
    {
        if min <= value && value <= max {
            Ok(())
        } else {
            Err(Self::OutOfRange { what, value: value.into(), min: min.into(), max: max.into() })
        }
    }
}

/// Formats a number as the caller wrote it, so that the `f32` 1.2 is not shown as
/// 1.2000000476837158.
fn format_number(number: f64) -> String {
    let was_f32 = f64::from(number as f32) == number && number.fract() != 0.0;
    if was_f32 { (number as f32).to_string() } else { number.to_string() }
}
