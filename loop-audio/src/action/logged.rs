use loop_core::RecordingId;
use serde::{Deserialize, Serialize};

/// Something that an engine does by itself, at a time that depends on its threads and its devices.
/// A performance log holds these, so that it replays to the same samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Logged {
    /// From now on, the engine does the other things only when it is told to.
    Begin,
    /// The engine does them by itself again.
    End,
    /// The stretched copies for these recordings take over.
    Stretched(Vec<RecordingId>),
    /// The input has this round trip, and waits this long for late frames. Both are in seconds.
    InputTiming(f64, f64),
}
