//! Loading the samples that an action brings. The lock is free meanwhile, so other threads play on.

use std::sync::Arc;

use loop_core::Key;
use note_library::{Bank, Preset};

use super::Engine;
use crate::{Action, Error, SongFile, link::patch::Patch, scene::Table};

/// What an action brings, ready to send.
pub(super) enum Loaded {
    Instrument(LoadedInstrument),
    /// With a patch for each of its instruments that has a preset.
    Song(Arc<SongFile>, Vec<Option<Patch>>),
    /// With its instruments, and one patch for all its cues and lines.
    Bank(Bank, Vec<LoadedInstrument>, Patch),
    Soundtrack(Arc<SongFile>, Vec<LoadedInstrument>),
}

pub(super) struct LoadedInstrument {
    pub name: Arc<str>,
    pub preset: Preset,
    pub patch: Patch,
}

impl Engine {
    /// `None` for an action that brings no samples.
    pub(super) fn load(&self, action: &Action) -> Result<Option<Loaded>, Error> {
        Ok(Some(match action {
            Action::Instrument(name, preset) => {
                Loaded::Instrument(self.load_instrument(name, preset)?)
            }
            Action::Open(file) => {
                // Samples that the engine has already are shared, so only changed ones are read.
                let prepare = |preset: &Preset| self.samples().prepare(preset.zones());
                let patches = file.instruments().map(|(_, preset)| preset.map(prepare).transpose());
                Loaded::Song(Arc::clone(file), patches.collect::<Result<_, _>>()?)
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
