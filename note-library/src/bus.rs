use serde::{Deserialize, Serialize};

/// A group of sounds with one volume.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, PartialEq, Eq, Hash)]
pub enum Bus {
    /// What all the others feed.
    Master,
    /// The loop machine and live notes.
    Instruments,
    /// Cues, unless they name another.
    Effects,
    /// A scheme's surroundings.
    Ambience,
    /// A scheme's music, and the soundtrack.
    Music,
}
