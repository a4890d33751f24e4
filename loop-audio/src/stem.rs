use std::sync::Arc;

use loop_core::RecordingId;
use note_library::Bus;

/// One part of a mix: what one recording, or the player, plays on one instrument.
///
/// All the notes on emitters share one stem, and each of a scene's buses has one. The stems of a render add up to it, limiter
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
    /// The bus, if this is one's own stem. The master's holds the reverb and the delay, and that of
    /// the master or the instruments also what its low-pass changes.
    pub bus: Option<Bus>,
    /// Interleaved stereo, as long as the mix that it comes with.
    pub audio: Vec<f32>,
}
