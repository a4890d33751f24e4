use serde::{Deserialize, Serialize};

/// A group of sounds with one volume.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, PartialEq, Eq, Hash)]
pub enum Bus {
    /// The final mix, which all the other buses feed.
    Master,
    /// The loop machine and live notes.
    Instruments,
    /// Cues, unless they name another bus.
    Effects,
    /// A scheme's background sounds.
    Ambience,
    /// A scheme's music, and the soundtrack.
    Music,
}
