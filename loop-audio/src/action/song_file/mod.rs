//! A song together with its instruments, as a file holds it. `formats` reads and writes it.

mod soundtrack;
mod warnings;

use std::{path::Path, sync::Arc};

use loop_core::Song;
use note_library::Preset;

pub(crate) use self::warnings::{count_notes, describe_lacking};
use crate::{Error, config::INSTRUMENTS};

/// Each name and preset, by id. One with no preset is left to the game.
pub(crate) type Instruments = Vec<(Arc<str>, Option<Preset>)>;

/// The names among those that stand for an earlier sound, each with the name of its instrument.
pub(crate) type EarlierSounds = Vec<(Arc<str>, Arc<str>)>;

/// A song with the instruments that its notes are played on.
#[derive(Clone, Debug, PartialEq)]
pub struct SongFile {
    song: Song,
    instruments: Instruments,
    earlier_sounds: EarlierSounds,
    /// A warning for each instrument that has no notes and whose preset is missing.
    pub(crate) left_out: Vec<String>,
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
