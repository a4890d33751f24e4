//! Reads and writes songs as RON that a person can read and edit.

mod audio;
mod mix;
mod read;
mod write;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use note_library::{Assets, Preset, Problem, RonFile, holds};

pub(super) use self::{
    audio::{AudioReader, audio_value, sampling_value},
    read::{is_sampled, read_instruments, read_preset, read_song},
    write::song_entry,
};
use super::{
    VERSION,
    audio_folder::AudioFolder,
    ron_output::{SaveFailure, text_for, write_file},
};
use crate::{Error, action::SongFile};

/// The prefix of the path of a preset that is among a game's assets.
const ASSET: &str = "asset:";

impl SongFile {
    /// Reads a song file, with the audio and the presets that it names, wherever they are. No sample
    /// of a preset is decoded yet.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_stored(&RonFile::read(path)?)
    }

    /// Reads an untrusted song like [`load`](Self::load). The song is refused if a preset or a
    /// sample is outside the song's folder, whether through `..`, an absolute path or a link.
    pub fn load_confined(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_stored(&RonFile::read_confined(path)?)
    }

    /// Reads a song like [`load`](Self::load), but takes the song and every file that it names from
    /// `assets`.
    pub fn load_from(assets: Arc<dyn Assets>, path: &str) -> Result<Self, Error> {
        Self::read(&RonFile::read_asset(assets, path)?)
    }

    /// Reads a song from text. `path` is the name that errors give it, and the song is
    /// [confined](Self::load_confined) to that path's folder.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&RonFile::confined(path, text))
    }

    /// Returns the demo song: eight bars of drums, bass, chords and melody, on the built-in
    /// instruments.
    pub fn demo() -> Result<Self, Error> {
        Self::parse(loopwood_presets::DEMO_SONG, "demo.ron")
    }

    /// Returns the second demo song, which has several sections for the built-in electric piano,
    /// bass, pad, pluck, marimba and kit.
    ///
    /// ```
    /// let band = loop_audio::SongFile::band_demo()?;
    /// assert!(band.song().section("chorus").is_ok());
    /// # Ok::<(), loop_audio::Error>(())
    /// ```
    pub fn band_demo() -> Result<Self, Error> {
        Self::parse(loopwood_presets::BAND_DEMO_SONG, "band-demo.ron")
    }

    /// Writes the song, with paths relative to the file. It refuses to replace one of the song's own
    /// presets or samples.
    ///
    /// The song's audio goes into a folder beside it, such as `song.audio` for `song.ron`. Audio that
    /// is there already is not written again. A failure or a crash leaves an existing song as it
    /// was, with its audio.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Ok(self.write(path.as_ref()).map_err(|failure| failure.problem)?)
    }

    pub(crate) fn write(&self, path: &Path) -> Result<(), SaveFailure> {
        if let Ok(replaced) = path.canonicalize() {
            let presets = self.instruments().filter_map(|(_, it)| it).flat_map(Preset::files);
            let mut files = presets.chain(self.audio_files.iter().map(|it| &**it));
            // Compare the names first, to avoid a disk access for every sample.
            let is_it = |file: &Path| {
                file.file_name() == replaced.file_name()
                    && file.canonicalize().is_ok_and(|it| it == replaced)
            };
            if files.any(is_it) {
                return Err(Problem::in_file(
                    path,
                    "the song plays this file; choose another name",
                )
                .into());
            }
        }
        write_file(path, RonFile::MAX_BYTES, |folder| Ok(song_entry(self, folder)))
    }

    /// Returns the text that [`save`](Self::save) would write to `path`. The text does not hold the
    /// song's audio, but only names its [files](Self::audio_paths).
    pub fn to_text(&self, path: impl AsRef<Path>) -> Result<String, Error> {
        Ok(text_for(path.as_ref(), RonFile::MAX_BYTES, |folder| Ok(song_entry(self, folder)))?.0)
    }

    /// Returns the audio files that the song has once it is saved to `path`.
    pub fn audio_paths(&self, path: impl AsRef<Path>) -> Vec<PathBuf> {
        let mut folder = AudioFolder::beside(path.as_ref());
        song_entry(self, &mut folder);
        folder.paths().collect()
    }

    /// Returns whether a song's file is exactly what saving its song would write. If it is not,
    /// saving over it would lose a person's comments or layout.
    pub fn is_as_saved(path: impl AsRef<Path>) -> bool {
        let text = Self::load(&path).and_then(|song| song.to_text(&path));
        text.is_ok_and(|text| holds(path.as_ref(), text.as_bytes()))
    }

    pub(crate) fn read_stored(file: &RonFile) -> Result<Self, Error> {
        let mut song = Self::read(file)?;
        song.path = Some(file.path().into());
        Ok(song)
    }

    /// Reads a song from a file that is already open. With [`RonFile::with_assets`], a song on the
    /// disk finds the presets that were among the game's assets when it was saved.
    pub fn read(file: &RonFile) -> Result<Self, Error> {
        file.check_version(VERSION)?;
        Ok(read_song(file, file.parse()?, &mut AudioReader::new(file))?)
    }
}
