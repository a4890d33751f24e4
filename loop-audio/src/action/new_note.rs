use std::sync::Arc;

use loop_core::{Curve, Expression, NoteKind, Ticks};
use serde::{Deserialize, Serialize};

use super::NoteRef;
use crate::Error;

/// A note to put in a recording. Its times are in quarter notes.
///
/// ```
/// use loop_audio::NewNote;
///
/// let kick = NewNote::new("kit", "kick", 0.0, 0.9);
/// let bass = NewNote { length: Some(1.5), chance: 0.5, ..NewNote::new("bass", "E2", 2.0, 0.8) };
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewNote {
    /// The name of the instrument that plays the note.
    pub instrument: Arc<str>,
    /// The note's key or drum.
    pub note: NoteRef,
    /// The time from the start of the recording.
    pub beat: f64,
    /// How hard the note is played, from 0 to 1.
    #[serde(default = "full")]
    pub velocity: f32,
    /// The time for which the note is held, or `None` for an impact note.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<f64>,
    /// The chance that the note sounds in each pass, from 0 to 1.
    #[serde(default = "full")]
    pub chance: f32,
}

fn full() -> f32 {
    1.0
}

impl NewNote {
    /// Returns an impact note that sounds in every pass.
    pub fn new(instrument: &str, note: impl Into<NoteRef>, beat: f64, velocity: f32) -> Self {
        let (instrument, note) = (instrument.into(), note.into());
        Self { instrument, note, beat, velocity, length: None, chance: 1.0 }
    }
}

/// Returns the kind of a note that is held for `length` quarter notes, or with `None` is struck.
pub(crate) fn kind_of(length: Option<f64>) -> Result<NoteKind, Error> {
    let length = length.map(|beats| Ticks::checked("a note's length", beats)).transpose()?;
    Ok(length.map_or(NoteKind::Impact, NoteKind::Sustained))
}

/// A curve as an action or a file gives it: an expression, and the beat and value of each point.
pub type NewCurve = (Expression, Vec<(f64, Option<f32>)>);

/// Converts a curve's beats to ticks, and checks it.
pub(crate) fn curve_of((expression, points): &NewCurve) -> Result<Curve, Error> {
    let point = |&(beat, value)| Ok((Ticks::checked("a point's beat", beat)?, value));
    let points = points.iter().map(point).collect::<Result<_, Error>>()?;
    let curve = Curve { expression: *expression, points };
    Ok(curve.check().map(|()| curve)?)
}

/// The time for which a note is [scheduled](crate::Instrument::schedule).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NoteTime {
    /// The next beat, or at once if the loop is not playing.
    NextBeat,
    /// The first beat of the next bar, or at once if the loop is not playing.
    NextBar,
    /// The start of the next cycle, or at once if the loop is not playing.
    NextCycle,
    /// The next time that the loop reaches this many quarter notes into its cycle.
    Beat(f64),
    /// This second of the output, counted from the start of the engine or of the script.
    Second(f64),
}
