//! A song together with its instruments, as a file holds it. `formats` reads and writes it.

mod soundtrack;
mod warnings;

use std::{path::Path, sync::Arc};

use loop_core::{Bpm, Song, Target};
use note_library::{Preset, Problem};

pub(crate) use self::warnings::{count_notes, describe_lacking};
use crate::{Error, config::INSTRUMENTS};

/// The name and preset of each instrument, indexed by id. If an instrument has no preset, the game
/// must add that instrument.
pub(crate) type Instruments = Vec<(Arc<str>, Option<Preset>)>;

/// The entries of [`Instruments`] that hold a preset which an instrument played before its preset
/// was changed. Each pair is the entry's name and that instrument's name.
pub(crate) type EarlierSounds = Vec<(Arc<str>, Arc<str>)>;

/// A song together with the instruments that its notes are played on.
///
/// ```
/// use loop_audio::{Config, Offline, SongFile};
///
/// let song = SongFile::demo()?;
/// assert_eq!(song.instruments().count(), 5);
///
/// // Opening the song adds its instruments to the engine.
/// let mut offline = Offline::new(Config::default())?;
/// let looper = offline.engine().looper();
/// looper.open(song)?;
/// assert!(offline.engine().instrument("bass").is_ok());
///
/// looper.play()?;
/// assert!(offline.render(0.5)?.iter().any(|sample| sample.abs() > 0.01));
/// # Ok::<(), loop_audio::Error>(())
/// ```
///
/// [`load`](Self::load) and [`save`](Self::save) read and write the song as RON.
/// [`Looper::song_file`](crate::Looper::song_file) returns the song that an engine has open.
#[derive(Clone, Debug)]
pub struct SongFile {
    song: Song,
    instruments: Instruments,
    earlier_sounds: EarlierSounds,
    /// Whether the song says how its buses and its delay are set. If not, opening it leaves them as
    /// they are.
    pub(crate) sets_buses: bool,
    /// A warning for each instrument that has no notes and whose preset is missing.
    pub(crate) left_out: Vec<String>,
    /// The instruments whose presets are assets that were not found, each with its problem.
    pub(crate) missing_assets: Vec<(Arc<str>, Problem)>,
    /// The audio files that the song was loaded from.
    pub(crate) audio_files: Vec<Arc<Path>>,
    /// The file that the song was loaded from.
    pub(crate) path: Option<Arc<Path>>,
}

/// Songs with the same music and instruments are equal, whichever file they came from.
impl PartialEq for SongFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.song, &self.instruments, &self.earlier_sounds)
            == (&other.song, &other.instruments, &other.earlier_sounds)
    }
}

impl SongFile {
    /// Creates a song file from a song that was made in code. Each note's
    /// [`InstrumentId`](crate::InstrumentId) is an index into `instruments`, whose names must
    /// differ.
    pub fn new(song: Song, instruments: &[(&str, Preset)]) -> Result<Self, Error> {
        let used = (song.instruments() | song.instruments_with_settings()).iter();
        if let Some(id) = used.map(|id| usize::from(id.0)).find(|&id| id >= instruments.len()) {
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

    /// Returns the song itself: its tempo, sections and recordings.
    pub fn song(&self) -> &Song {
        &self.song
    }

    /// Sets the song's tempo.
    pub fn set_tempo(&mut self, tempo: Bpm) {
        self.song.tempo = tempo;
    }

    /// Returns each instrument's name and preset, in the order of their ids. A preset that a game
    /// made in code is not saved, so the game must add that instrument before opening the song.
    pub fn instruments(&self) -> impl Iterator<Item = (&Arc<str>, Option<&Preset>)> {
        self.instruments.iter().map(|(name, preset)| (name, preset.as_ref()))
    }

    /// Returns the name of the instrument that plays the notes listed under `name`.
    ///
    /// This is usually `name` itself. If the player changed an instrument's preset between
    /// recordings, the earlier preset is listed under a name of its own, and this returns the
    /// instrument's name.
    pub fn instrument_of<'a>(&'a self, name: &'a Arc<str>) -> &'a Arc<str> {
        self.earlier_sounds.iter().find(|(sound, _)| sound == name).map_or(name, |(_, it)| it)
    }

    pub(crate) fn from_parts(song: Song, instruments: Instruments) -> Self {
        let sets_buses = song.mix().iter().any(|it| !matches!(it.target(), Target::Instrument(_)));
        let (earlier_sounds, left_out, missing_assets, audio_files, path) = Default::default();
        Self {
            song,
            instruments,
            sets_buses,
            earlier_sounds,
            left_out,
            missing_assets,
            audio_files,
            path,
        }
    }

    /// Returns the error for an instrument that has no preset, and that the game has not added.
    pub(crate) fn no_preset(&self, name: &str) -> Error {
        let missing = self.missing_assets.iter().find(|(it, _)| **it == *name);
        missing.map_or_else(|| Error::NoPreset(name.into()), |(_, problem)| problem.clone().into())
    }

    pub(crate) fn with_earlier_sounds(self, earlier_sounds: EarlierSounds) -> Self {
        Self { earlier_sounds, ..self }
    }

    /// Returns a copy with another song and list of instruments. The new list must begin with the
    /// old one.
    pub(crate) fn extended(&self, song: Song, instruments: Instruments) -> Self {
        Self { song, instruments, left_out: vec![], path: None, ..self.clone() }
    }

    /// Replaces the preset of each instrument that `presets` names, and of its earlier sounds too.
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
