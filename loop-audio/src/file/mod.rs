//! Songs as RON that a person can read and edit.

mod read;
mod silent;
mod soundtrack;
mod write;

use std::{path::Path, sync::Arc};

use loop_core::Song;
use note_library::{Assets, Preset, Problem, RonFile, holds};
pub(crate) use read::{read_instruments, read_song};
pub(crate) use silent::{count_notes, describe_lacking};
pub(crate) use write::{ron_text, write_file, write_song, written_origin};

use crate::{Error, link::INSTRUMENTS};

/// The newest format of songs and of scripts.
pub(crate) const VERSION: u32 = 1;

/// Starts the path of a preset that is among a game's assets.
const ASSET: &str = "asset:";

/// Each name and preset, by id. One with no preset is left to the game.
pub(crate) type Instruments = Vec<(Arc<str>, Option<Preset>)>;

/// The names among those that stand for an earlier sound, each with the name of its instrument.
type EarlierSounds = Vec<(Arc<str>, Arc<str>)>;

/// A song with the instruments that its notes are played on.
#[derive(Clone, Debug)]
pub struct SongFile {
    song: Song,
    instruments: Instruments,
    earlier_sounds: EarlierSounds,
    /// A warning for each instrument that has no notes and whose preset is missing.
    left_out: Vec<String>,
    /// The file that it was loaded from.
    pub(crate) path: Option<Arc<Path>>,
}

impl SongFile {
    /// A song made in code. Each note's [`InstrumentId`](crate::InstrumentId) is an index into
    /// `instruments`, whose names must differ.
    pub fn new(song: Song, instruments: &[(&str, Preset)]) -> Result<Self, Error> {
        let notes = song.recordings().flat_map(|recording| recording.notes());
        if let Some(id) =
            notes.map(|note| usize::from(note.instrument.0)).find(|&id| id >= instruments.len())
        {
            return Err(Error::NoInstrument(format!("number {id}")));
        }
        if instruments.len() > INSTRUMENTS {
            return Err(Error::TOO_MANY_INSTRUMENTS);
        }
        for (index, (name, _)) in instruments.iter().enumerate() {
            if instruments[..index].iter().any(|(other, _)| other == name) {
                return Err(Error::InstrumentExists((*name).into()));
            }
        }
        let named = instruments.iter().map(|(name, preset)| ((*name).into(), Some(preset.clone())));
        Ok(Self::from_parts(song, named.collect()))
    }

    /// Reads a song file and the presets that it names, wherever they are. No sample is decoded
    /// yet.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_stored(&RonFile::read(path)?)
    }

    /// Like [`load`](Self::load), for a song from someone else. It is refused if a preset or a
    /// sample lies outside the song's folder, whether by `..`, an absolute path or a link.
    pub fn load_confined(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_stored(&RonFile::read_confined(path)?)
    }

    /// Like [`load`](Self::load), but reads the song and all that it names from `assets`.
    pub fn load_from(assets: Arc<dyn Assets>, path: &str) -> Result<Self, Error> {
        Self::read(&RonFile::read_asset(assets, path)?)
    }

    /// Reads a song from text. Errors call it `path`, and it is
    /// [confined](Self::load_confined) to the folder of that path.
    pub fn parse(text: &str, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&RonFile::confined(path, text))
    }

    /// Eight bars of drums, bass, chords and melody, on the built-in instruments.
    pub fn demo() -> Result<Self, Error> {
        Self::parse(loopwood_presets::DEMO_SONG, "demo.ron")
    }

    /// Writes the song, with paths relative to the file. A failure or a crash leaves an existing
    /// file as it was. It refuses to replace one of the song's own presets or samples.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        if let Ok(replaced) = path.as_ref().canonicalize() {
            let mut files = self.instruments().filter_map(|(_, it)| it).flat_map(Preset::files);
            // Only a file of the same name is worth a look at the disk.
            let is_it = |file: &Path| {
                file.file_name() == replaced.file_name()
                    && file.canonicalize().is_ok_and(|it| it == replaced)
            };
            if files.any(is_it) {
                return Err(Problem::in_file(
                    path.as_ref(),
                    "the song plays this file; choose another name",
                )
                .into());
            }
        }
        write_file(path.as_ref(), RonFile::MAX_BYTES, |dir| Ok(write_song(self, dir)))
    }

    /// The text that [`save`](Self::save) would write to `path`.
    pub fn to_text(&self, path: impl AsRef<Path>) -> Result<String, Error> {
        write::text_for(path.as_ref(), RonFile::MAX_BYTES, |dir| Ok(write_song(self, dir)))
    }

    /// Whether a song's file is exactly what saving its song would write. If not, saving over it
    /// would lose a person's comments or layout.
    pub fn is_as_saved(path: impl AsRef<Path>) -> bool {
        let text = Self::load(&path).and_then(|song| song.to_text(&path));
        text.is_ok_and(|text| holds(path.as_ref(), text.as_bytes()))
    }

    /// The music.
    pub fn song(&self) -> &Song {
        &self.song
    }

    /// Each instrument's name and preset, in the order of their ids. One that a game made in code
    /// is saved with no preset, and the game must add it before opening the song.
    pub fn instruments(&self) -> impl Iterator<Item = (&Arc<str>, Option<&Preset>)> {
        self.instruments.iter().map(|(name, preset)| (name, preset.as_ref()))
    }

    /// The instrument that the notes listed under `name` are played on. That is `name` itself,
    /// unless it stands for a sound that the player had picked for another instrument earlier.
    pub fn instrument_of<'a>(&'a self, name: &'a Arc<str>) -> &'a Arc<str> {
        self.earlier_sounds.iter().find(|(sound, _)| sound == name).map_or(name, |(_, it)| it)
    }

    pub(crate) fn read_stored(file: &RonFile) -> Result<Self, Error> {
        Ok(Self { path: Some(file.path().into()), ..Self::read(file)? })
    }

    fn read(file: &RonFile) -> Result<Self, Error> {
        file.check_version(VERSION)?;
        Ok(read_song(file, file.parse()?)?)
    }

    pub(crate) fn from_parts(song: Song, instruments: Instruments) -> Self {
        Self { song, instruments, earlier_sounds: vec![], left_out: vec![], path: None }
    }

    pub(crate) fn with_earlier_sounds(self, earlier_sounds: EarlierSounds) -> Self {
        Self { earlier_sounds, ..self }
    }

    /// Replaces the music and the instruments. The new list must begin with the old one.
    pub(crate) fn extended(&self, song: Song, instruments: Instruments) -> Self {
        Self::from_parts(song, instruments).with_earlier_sounds(self.earlier_sounds.clone())
    }

    /// Gives the instruments of these names these presets, for all their notes.
    pub(crate) fn with_presets(mut self, presets: &Instruments) -> Self {
        for index in 0..self.instruments.len() {
            let instrument = self.instrument_of(&self.instruments[index].0);
            if let Some((_, preset)) = presets.iter().find(|(name, _)| name == instrument) {
                self.instruments[index].1.clone_from(preset);
            }
        }
        self
    }

    pub(crate) fn song_mut(&mut self) -> &mut Song {
        &mut self.song
    }
}
