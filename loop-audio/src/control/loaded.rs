//! The slow part of an action: loading the samples that it brings, or going through a whole song's
//! notes. The lock is free meanwhile, so other threads play on.

use std::sync::Arc;

use loop_core::{InstrumentId, Key, Song};
use note_library::{Bank, Preset};

use super::{Engine, perform::retime};
use crate::{Action, Error, SongFile, link::patch::Patch, scene::Table};

/// What an action brings, ready to send.
pub(super) enum Loaded {
    Instrument(LoadedInstrument),
    /// With a patch for each of its instruments that has a preset.
    Song(Arc<SongFile>, Vec<Option<Patch>>, Renumbered),
    Edit(PreparedEdit),
    /// With its instruments, and one patch for all its cues and lines.
    Bank(Bank, Vec<LoadedInstrument>, Patch),
    Soundtrack(Arc<SongFile>, Vec<LoadedInstrument>),
}

/// A song whose notes have the ids that the engine was going to give its instruments.
pub(super) struct Renumbered {
    pub ids: Vec<InstrumentId>,
    pub song: Song,
    /// The engine's song at the time, if that was the same music.
    pub same_as: Option<Song>,
}

/// An edit that has been made on a copy of the song. It holds only if the song is still `before`.
pub(super) struct PreparedEdit {
    pub before: Song,
    pub after: Song,
}

impl Renumbered {
    pub fn new(file: &SongFile, ids: Vec<InstrumentId>) -> Self {
        let mut song = file.song().clone();
        song.forget_takes();
        song.map_instruments(|id| ids[usize::from(id.0)]);
        Self { ids, song, same_as: None }
    }
}

pub(super) struct LoadedInstrument {
    pub name: Arc<str>,
    pub preset: Preset,
    pub patch: Patch,
}

impl Engine {
    /// `None` for an action that has no slow part.
    pub(super) fn load(&self, action: &Action) -> Result<Option<Loaded>, Error> {
        Ok(Some(match action {
            Action::Instrument(name, preset) => {
                Loaded::Instrument(self.load_instrument(name, preset)?)
            }
            Action::Open(file) => {
                // Samples that the engine has already are shared, so only changed ones are read.
                let prepare = |preset: &Preset| self.samples().prepare(preset.zones());
                let patches = file.instruments().map(|(_, preset)| preset.map(prepare).transpose());
                let patches = patches.collect::<Result<_, _>>()?;
                let ids = self.control().plan_opening(file)?.ids;
                let mut renumbered = Renumbered::new(file, ids);
                renumbered.same_as = Some(self.looper().song()).filter(|it| *it == renumbered.song);
                Loaded::Song(Arc::clone(file), patches, renumbered)
            }
            Action::Meter(_) | Action::Bars(..) | Action::Double(_) | Action::Quantize(..) => {
                let before = self.looper().song();
                let mut after = before.clone();
                retime(action, &mut after)?;
                Loaded::Edit(PreparedEdit { before, after })
            }
            Action::Bank(bank) => {
                let named = bank.instruments().iter();
                let instruments = named.map(|(name, preset)| self.load_instrument(name, preset));
                let patch = self.samples().prepare(&Table::zones(bank, Key::new(0)?))?;
                Loaded::Bank(bank.clone(), instruments.collect::<Result<_, _>>()?, patch)
            }
            Action::Soundtrack(file) => {
                let instruments = file.instruments().map(|(name, preset)| {
                    let preset =
                        preset.cloned().or_else(|| self.preset_of(file.instrument_of(name)));
                    self.load_instrument(name, &preset.ok_or(Error::NoPreset(name.to_string()))?)
                });
                Loaded::Soundtrack(Arc::clone(file), instruments.collect::<Result<_, _>>()?)
            }
            _ => return Ok(None),
        }))
    }

    fn load_instrument(&self, name: &Arc<str>, preset: &Preset) -> Result<LoadedInstrument, Error> {
        let patch = self.samples().prepare(preset.zones())?;
        Ok(LoadedInstrument { name: name.clone(), preset: preset.clone(), patch })
    }

    fn preset_of(&self, name: &str) -> Option<Preset> {
        self.instrument(name).ok().map(|instrument| instrument.preset())
    }
}
