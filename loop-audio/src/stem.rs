use std::sync::Arc;

use loop_core::RecordingId;

/// One part of a mix: what one recording, or the player, plays on one instrument.
///
/// All that sounds on emitters shares one stem. The stems of a render add up to it, limiter
/// included.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stem {
    /// The recording, or `None` for live notes and the metronome.
    pub recording: Option<RecordingId>,
    /// The instrument's name, or `None` for the metronome.
    pub instrument: Option<Arc<str>>,
    /// Whether this is the emitters' stem, which has neither a recording nor an instrument.
    pub emitters: bool,
    /// Interleaved stereo, as long as the mix that it comes with.
    pub audio: Vec<f32>,
}
