//! The loop machine as pure logic.

mod error;
mod note;
mod recording;
mod unit;

pub use error::Error;
pub use note::{InstrumentId, Key, NoteId, Velocity};
pub use recording::{Pan, RecordingId, Volume};
