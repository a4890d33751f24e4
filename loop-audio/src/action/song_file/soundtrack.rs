use loop_core::{MusicalKey, Song};
use note_library::Preset;

use super::SongFile;
use crate::Error;

impl SongFile {
    /// Generates the [soundtrack](Song::soundtrack) for a seed, on the built-in instruments.
    ///
    /// ```
    /// use loop_audio::{MusicalKey, SongFile};
    ///
    /// let soundtrack = SongFile::soundtrack(7, MusicalKey::default())?;
    /// assert_eq!(soundtrack.song().sections().len(), 8);
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn soundtrack(seed: u64, key: MusicalKey) -> Result<Self, Error> {
        // The prefix keeps these names distinct from the player's own instruments, which may play
        // at the same time.
        let instruments = [
            ("soundtrack-drums", Preset::builtin("kit")?),
            ("soundtrack-bass", Preset::builtin("triangle")?),
            ("soundtrack-ostinato", Preset::builtin("pulse-25")?),
            ("soundtrack-stabs", Preset::builtin("pulse-50")?),
        ];
        Self::new(Song::soundtrack(seed, key)?, &instruments)
    }
}
